"""The options that say how to read records, shared by `run` and `convert`."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated

import typer

from diceaudit.errors import InputError
from diceaudit.sources.options import ReadOptions

RuleOption = Annotated[
    str | None,
    typer.Option(
        "--rule", metavar="RULE", help="The rule for games that name none. See `diceaudit rules`."
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=HEADER",
        help="Say which header of a table holds a column, as in total=Score. Repeatable.",
    ),
]
ReplaceOption = Annotated[
    bool, typer.Option("--replace", help="Let records replace the games that they contradict.")
]
ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The settings, as YAML.")
]


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command a flag for each read option, which reaches it through its `**reading`."""
    *parameters, _ = signature(command).parameters.values()
    for option in (option for option in fields(ReadOptions) if option.metadata):
        name, takes_value = option.name.replace("_", "-"), option.metadata["metavar"]
        flag = typer.Option(
            f"--{name}" if takes_value else f"--{name}/--no-{name}",
            show_default=False,
            **option.metadata,
        )
        kind = Annotated[str | None, flag] if takes_value else Annotated[bool | None, flag]
        parameters.append(
            Parameter(option.name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        )
    command.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


def parse_columns(options: Sequence[str] | None) -> dict[str, str]:
    """`--column` options as a mapping, which takes precedence over the config's `columns`."""
    if not options:
        return {}
    from diceaudit.sources.column_names import checked_columns

    columns: dict[str, str] = {}
    for option in options:
        name, equals, header = option.partition("=")
        if not equals:
            raise InputError(f"--column {option} must be written NAME=HEADER, as in total=Score.")
        if columns.setdefault(name.strip(), header) != header:
            raise InputError(f"--column {name.strip()} is given twice. Keep one.")
    return checked_columns(columns)
