"""The options that say how to read records, shared by `run` and `convert`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from diceaudit.errors import InputError


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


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
DateOrderOption = Annotated[
    DateOrder | None, typer.Option("--date-order", help="How to read dates such as 03/04/2025.")
]
ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The settings, as YAML.")
]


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
