"""Tables that stand side by side under the same headers, one for each game."""

from diceaudit.sources.contract import Hints
from diceaudit.sources.guess.headers import may_hold_dice
from diceaudit.sources.guess.tidy import TidiedTable, tidied
from diceaudit.sources.tables.raw import RawTable, TextRow

_MOST_PANELS = 200


def panels(table: TidiedTable, hints: Hints) -> list[TidiedTable]:
    """Each such table that is filled in; or just the table, if it is one."""
    named = [column for column in table.columns if column.header]
    headers = [column.header for column in named]
    width = len(set(headers))
    count = len(headers) // max(width, 1)
    if (
        not (width > 1 and 1 < count <= _MOST_PANELS and headers == headers[:width] * count)
        or not any(map(may_hold_dice, headers))
        or not table.raw.complete
        or any(header.startswith("column ") for header in hints.columns.values())
    ):
        return [table]
    found = []
    for number in range(count):
        own = named[number * width : (number + 1) * width]
        if any(column.filled for column in own if may_hold_dice(column.header)):
            rows = [
                TextRow(row.line, [column.cells[at] for column in own])
                for at, row in enumerate(table.body)
            ]
            description = f"{table.raw.description}, in {count} tables side by side"
            raw = RawTable.of(table.raw.label, description, rows, headers[:width])
            found.append(tidied(raw, f"{table.name}/{number + 1}"))
    return found or [table]
