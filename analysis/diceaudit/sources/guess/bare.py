"""Bare rolls, run together on lines of any length, perhaps after a label."""

import re
from collections.abc import Iterator

from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.values import BAD, faces_in, items_in, rolled, whole
from diceaudit.rules import Dice
from diceaudit.sources.guess import divisions, series
from diceaudit.sources.guess.roles import Roles
from diceaudit.sources.tables.layout import TableLayout
from diceaudit.sources.tables.raw import TextRow

_LABEL = re.compile(r"([^:=+]{1,80}?) ?[:=]\s*(.*)|(\d+[.)])\s+(.*)")
_REMARK = re.compile(r"\s(#|//).*")
_ASIDE = re.compile(r"(\d) ?\([^\W\d][^\d()]{0,100}\)(?! ?[:=])")
_OF_TURNS = re.compile(r"(?i)(round|turn|roll|rolls|dice|totals?)\b|[\d.)]+$")
_SHORTEST_DIGITS = 8
_SUMMARIES = {
    "": "bare rolls, line by line",
    "game_id": "bare rolls, each list after its game's name",
    "player_name": "bare rolls, each after its player's name",
}

Line = tuple[str, list[str]]
"""A label, which may be empty, and the items after it."""


def layout(roles: Roles) -> TableLayout:
    table, dice = roles.table, roles.dice
    lines = [_split(row, table.raw.separator) for row in table.body]
    items = [item for _, items in lines for item in items[:500]]
    pairs = sum(bool(faces_in(item)) for item in items)
    numbers = sum(item.isdecimal() or rolled(item) != BAD for item in items)
    if not items or pairs + numbers < 0.7 * len(items):
        raise table.raw.no_rolls(
            "it is neither a table with a header such as die1,die2 or total, nor a list of numbers."
        )
    digits, role = is_digits(items), _role_of_labels(lines, dice)
    one_roll_a_line = "rolls" not in roles.for_every_column and _are_faces(lines, dice)

    def rows(remarks: Remarks) -> Iterator[series.GameRow]:
        game = table.name
        for row in table.lines(remarks):
            label, rolls = _split(row, table.raw.separator)
            if digits:
                rolls = [roll for item in rolls for roll in _undigited(item, dice)]
            game = label or game
            about = {role: game if role == "game_id" else label} if role else {}
            yield row.line, about, ["+".join(rolls)] if one_roll_a_line else rolls

    breaks, notes = ([], []) if role == "game_id" else _breaks(roles, lines, one_roll_a_line)
    return TableLayout(
        lambda remarks: series.parts_of(rows(remarks)),
        _SUMMARIES[role],
        [*roles.notes, *notes],
        breaks=breaks,
        pairs=pairs > numbers,
        dice=roles.hints.dice,
    )


def _breaks(roles: Roles, lines: list[Line], one_roll_a_line: bool) -> tuple[list[int], list[str]]:
    sizes = [1 if one_roll_a_line else len(items) for _, items in lines]
    listed = roles.table.raw.description == "JSON" and min(sizes) >= divisions.SHORTEST_GAME
    if listed and "game_id" not in roles.given:  # Nobody wraps JSON into lists to fit a page.
        roles.at_breaks = True
    return divisions.breaks(roles, sum(sizes))


def is_digits(items: list[str]) -> bool:
    """Whether rolls are typed with nothing between them, as in 3516242."""
    long = sum(len(item) for item in items if len(item) >= _SHORTEST_DIGITS and item.isdecimal())
    return long > sum(map(len, items)) / 2


def _split(row: TextRow, separator: str) -> Line:
    cells = row.filled
    glue = {"": " ", " ": " ", ",": ","}.get(separator, f"{separator} ")
    text = _REMARK.sub("", glue.join(cells)).rstrip(".")
    text = _ASIDE.sub(lambda aside: aside[1] + "?" * (rolled(aside[0]) == BAD), text)
    if match := _LABEL.fullmatch(text):
        return match[1] or match[3], items_in(match[2] or match[4] or "")
    worded = re.search(r"[^\W\d]", cells[0]) and whole(cells[0]) == BAD
    if worded and len(cells) > 2 and separator != " ":
        return cells[0], items_in(text[len(cells[0]) + 1 :].strip())
    return "", items_in(text)


def _role_of_labels(lines: list[Line], dice: Dice) -> str:
    sizes = [len(items) for label, items in lines if label and not _OF_TURNS.match(label)]
    if sum(sizes) > max(dice.count, 2) * len(sizes):
        return "game_id"
    return "player_name" if len(sizes) > len(lines) / 2 else ""


def _are_faces(lines: list[Line], dice: Dice) -> bool:
    """Whether lines such as `Ann: 3 4` each hold the dice of one roll."""
    rolls = sum(
        len(items) == dice.count and all(1 <= whole(item) <= dice.sides for item in items)
        for _, items in lines
    )
    return dice.count > 1 and len(lines) > 2 and rolls >= 0.8 * len(lines)


def _undigited(item: str, dice: Dice) -> list[str]:
    """Split where only one reading exists: with two dice, a 1 can only begin 10, 11 or 12."""
    if dice.highest < 10:
        return list(item)
    return re.findall("1?.", item) if dice.lowest > 1 and dice.highest < 20 else [item]
