"""Logs in which only some rows are rolls, though the others hold numbers too."""

import re

from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.values import by_value, is_missing, shown
from diceaudit.sources.column_names import key_of
from diceaudit.sources.guess.roles import Roles
from diceaudit.sources.guess.tidy import option
from diceaudit.sources.tables.raw import Cells

_A_ROLL = re.compile(r"(player)?(dice|(dice|die)?roll(ed|s)?(dice)?)(event|action)?")


def is_roll(cell: str) -> bool:
    return bool(_A_ROLL.fullmatch(key_of(cell)))


def refuse_other_events(roles: Roles) -> None:
    """It asks, since rows marked `robber` may be the sevens."""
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


def only_rolls(cells: Cells, roles: Roles, remarks: Remarks) -> Cells:
    if "event" not in roles.found:
        return cells
    rolls = by_value(cells.columns[roles.found["event"].position], is_roll, bool)
    remarks.add("Skipped as other events", cells.lines[~rolls])
    return cells.where(rolls)
