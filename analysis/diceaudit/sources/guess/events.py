"""Logs in which only some rows are rolls, though the others hold numbers too."""

import re
from itertools import compress

from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.values import by_value, is_missing, shown
from diceaudit.sources.column_names import key_of
from diceaudit.sources.guess.roles import Roles
from diceaudit.sources.guess.tidy import option
from diceaudit.sources.tables.layout import blanks_are_gaps
from diceaudit.sources.tables.raw import Cells

_A_ROLL = re.compile(r"(player)?(dice|(dice|die)?roll(ed|s)?(dice)?)(event|action)?")


def is_roll(cell: str) -> bool:
    return bool(_A_ROLL.fullmatch(key_of(cell)))


def refuse_other_events(roles: Roles) -> None:
    """It asks, since rows marked `robber` may be the sevens."""
    _find_marked_rolls(roles)
    total = roles.found.get("total")
    if not total or "die1" in roles.found or not roles.is_open("event"):
        return
    for column in roles.spare:
        if column.is_numeric or column.is_sparse or not any(map(is_roll, set(column.filled[:500]))):
            continue
        for kind, value in zip(column.cells, total.cells, strict=True):
            if kind and not is_roll(kind) and not is_missing(value):
                raise roles.table.raw.ask(
                    f"{total} is also filled where {column} is {shown(kind)}",
                    ("If only the rows marked as rolls count", option("event", column)),
                    ("If every row is a roll", option("event", None)),
                )


def _find_marked_rolls(roles: Roles) -> None:
    """Where a column marks just the rows with dice as rolls, the others are no missed rolls."""
    dice = [roles.found[role].cells for role in ("die1", "total") if role in roles.found]
    if not (dice and roles.table.raw.complete and blanks_are_gaps(dice)):
        return
    rolled = [any(cells) for cells in zip(*dice, strict=True)]
    for column in roles.spare if not all(rolled) else ():
        marks = {kind: is_roll(kind) for kind in set(column.cells)}
        marked = [marks[kind] for kind in column.cells]
        if "" not in marks and not all(marked) and all(compress(marked, rolled)):
            roles.take("event", [column])


def only_rolls(cells: Cells, roles: Roles, remarks: Remarks) -> Cells:
    if "event" not in roles.found:
        return cells
    rolls = by_value(cells.columns[roles.found["event"].position], is_roll, bool)
    remarks.add("Skipped as other events", cells.lines[~rolls])
    return cells.where(rolls)
