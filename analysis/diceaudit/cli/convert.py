"""`diceaudit convert`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from diceaudit.cli.record_options import (
    ColumnOption,
    ConfigOption,
    DateOrderOption,
    RuleOption,
    parse_columns,
)


def convert(
    records: Annotated[
        list[Path],
        typer.Argument(
            metavar="RECORDS...", help="Files or folders; - for standard input.", readable=False
        ),
    ],
    rule: RuleOption = None,
    column: ColumnOption = None,
    date_order: DateOrderOption = None,
    config: ConfigOption = None,
) -> None:
    """Print records of any format as the roll table, in CSV.

    How each file was understood, and what was left out, goes to standard error.
    """
    from diceaudit.config import load_settings
    from diceaudit.rules import parse_rule
    from diceaudit.sources.contract import Hints
    from diceaudit.sources.conversion import Conversion
    from diceaudit.sources.discover import find_files, printable

    settings = load_settings(config)
    named = rule or settings.rule
    hints = Hints(
        dice=parse_rule(named).dice if named else None,
        columns=settings.columns | parse_columns(column),
        date_order=date_order.value if date_order else settings.date_order,
        threads=min(os.cpu_count() or 1, 4),
    )
    conversion = Conversion(
        hints, settings.modes, named, lambda message: print(printable(message), file=sys.stderr)
    )
    for file in find_files(records):
        conversion.add(file)
    conversion.write(sys.stdout.buffer)
