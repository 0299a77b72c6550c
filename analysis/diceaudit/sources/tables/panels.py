"""Tables that stand side by side under the same headers, one for each game."""

from diceaudit.sources.contract import Hints
from diceaudit.sources.tables.frame import Frame, frame_of
from diceaudit.sources.tables.grid import Grid, Row
from diceaudit.sources.tables.headers import may_hold_dice

_MOST_PANELS = 200


def panels(frame: Frame, hints: Hints) -> list[Frame]:
    """Each such table that is filled in; or just the frame, if it is one table."""
    named = [column for column in frame.columns if column.header]
    headers = [column.header for column in named]
    width = len(set(headers))
    count = len(headers) // max(width, 1)
    if (
        not (width > 1 and 1 < count <= _MOST_PANELS and headers == headers[:width] * count)
        or not any(map(may_hold_dice, headers))
        or not frame.grid.complete
        or any(header.startswith("column ") for header in hints.columns.values())
    ):
        return [frame]
    found = []
    for number in range(count):
        own = named[number * width : (number + 1) * width]
        if any(column.filled for column in own if may_hold_dice(column.header)):
            rows = [
                Row(row.line, [column.cells[at] for column in own])
                for at, row in enumerate(frame.body)
            ]
            description = f"{frame.grid.description}, in {count} tables side by side"
            grid = Grid.of(frame.grid.label, description, rows, headers[:width])
            found.append(frame_of(grid, f"{frame.name}/{number + 1}"))
    return found or [frame]
