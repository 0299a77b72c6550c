"""`diceaudit convert`."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from diceaudit.cli.record_options import (
    ColumnOption,
    ConfigOption,
    ReplaceOption,
    RuleOption,
    parse_columns,
    with_read_options,
)
from diceaudit.errors import InputError, did_you_mean


@with_read_options
def convert(
    records: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[RECORDS]...",
            help="Files or folders; - for standard input; the config's databases by default.",
            readable=False,
        ),
    ] = None,
    rule: RuleOption = None,
    column: ColumnOption = None,
    config: ConfigOption = None,
    replace: ReplaceOption = False,
    database: Annotated[
        str | None, typer.Option("--database", metavar="NAME", help="Read this database only.")
    ] = None,
    games: Annotated[
        int | None,
        typer.Option("--games", metavar="N", min=1, help="Fetch only N games from a database."),
    ] = None,
    **reading: Any,
) -> None:
    """Print records of any format as the roll table, in CSV.

    How each file was understood, and what was left out, goes to standard error.
    """
    from diceaudit.config import load_settings
    from diceaudit.pipeline.conversion import Conversion
    from diceaudit.pipeline.inputs import read_options
    from diceaudit.rules.catalogue import knowing
    from diceaudit.sources.discover import find_files, printable

    settings = load_settings(config)
    if database is not None and database not in settings.databases:
        hint = did_you_mean(database, settings.databases) or " Add it under `databases:`."
        raise InputError(f"There is no database {database!r}.{hint}")
    databases = [database] if database else [] if records else list(settings.databases)
    if not (records or databases):
        raise InputError("Name the records to convert, or put a query under `databases:`.")
    with knowing(settings.own_rules), TemporaryDirectory(prefix="diceaudit-") as folder:
        options = read_options(rule, parse_columns(column), **reading).in_force(settings)
        conversion = Conversion(
            options,
            settings.modes,
            rule or settings.rule,
            lambda message: print(printable(message), file=sys.stderr),
            Path(folder),
            replace,
            threads=min(os.cpu_count() or 1, 4),
        )
        for file in find_files(records or []):
            conversion.add(file)
        for name in databases:
            conversion.add_database(name, settings.databases[name], games)
        conversion.write(sys.stdout.buffer)
