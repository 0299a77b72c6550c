"""Rolls and counts as a person pastes them."""

import re
import unicodedata
from dataclasses import dataclass

from diceaudit.errors import InputError
from diceaudit.rolls.marks import CHOSEN
from diceaudit.rules import Dice
from diceaudit.rules.pairs import BackgammonDice
from diceaudit.rules.totals import result_in, results_phrase, total_named

MAX_ROLLS = 10_000
_SEPARATORS = re.compile(r"[\s,;|\[\]()]+")
_BACKGAMMON_ROLL = re.compile(r"[1-6][-+]?[1-6]")
_NUMBER = re.compile(r"[0-9]{1,9}")


@dataclass(frozen=True)
class Pasted:
    totals: list[int]
    pairs: list[tuple[int, int]] | None = None
    """Present only where two dice show their faces on every roll."""
    results: list[int] | None = None
    """Present only for rolls of dice that are not plain."""
    chosen: list[bool] | None = None


def parse_rolls(text: str, dice: Dice) -> Pasted:
    """Totals such as `6 8 7`, or faces such as `3+4`; `8 (chosen)` was not random."""
    if not dice.is_plain:
        return _parse_results(text, dice)
    items, chosen = list[str](), list[bool]()
    for item in _items(text):
        if items and re.fullmatch(CHOSEN, item, re.IGNORECASE):
            chosen[-1] = True
        else:
            items.append(item)
            chosen.append(False)
    _limit(len(items))
    if isinstance(dice, BackgammonDice) and all(map(_BACKGAMMON_ROLL.fullmatch, items)):
        items = [f"{item[0]}+{item[-1]}" for item in items]
    faces = [_faces(item, place, dice) for place, item in enumerate(items, 1)]
    paired = bool(faces) and all(len(roll) == 2 for roll in faces)
    pairs = [(roll[0], roll[1]) for roll in faces] if paired else None
    return Pasted([sum(roll) for roll in faces], pairs, chosen=chosen if any(chosen) else None)


def _parse_results(text: str, dice: Dice) -> Pasted:
    """A symbol may hold spaces, if something else parts the rolls."""
    parts = [part.strip() for part in re.split(r"[\n,;|]", _plain(text))]
    items = [
        item
        for part in parts
        for item in ([part] if result_in(part, dice) is not None else _SEPARATORS.split(part))
        if item
    ]
    _limit(len(items))
    totals, results = [], []
    for place, item in enumerate(items, 1):
        result, total = result_in(item, dice), total_named(dice, item)
        if result is None or total is None:
            raise _cannot_show(item, place, dice)
        totals.append(total)
        results.append(result)
    return Pasted(totals, results=results)


def parse_counts(text: str, dice: Dice) -> list[int]:
    """One count for each total, from the lowest up."""
    items = _items(text)
    form = (
        f"Give {len(dice.totals)} whole numbers: how often each total from {dice.names[0]} to "
        f"{dice.names[-1]} came, in that order, with 0 for any that never did."
    )
    for place, item in enumerate(items, 1):
        if not _NUMBER.fullmatch(item):
            raise InputError(f"Count {place} is {item[:40]!r}, which is not a count. {form}")
    if len(items) != len(dice.totals):
        given = "1 count was" if len(items) == 1 else f"{len(items)} counts were"
        raise InputError(f"{given} given. {form}")
    counts = [int(item) for item in items]
    if not any(counts):
        raise InputError(f"Every count is 0, so there are no rolls to look at. {form}")
    return counts


def rolls_form(dice: Dice) -> str:
    """The sentence that says how to write rolls of these dice."""
    form = f"Write totals {results_phrase(dice)}, with spaces or commas between"
    if dice.count <= 1:
        return f"{form}."
    example = "+".join(["1"] * (dice.count - 1) + [str(dice.sides)])
    return f"{form}, or faces from 1 to {dice.sides} joined by +, such as {example}."


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\ufeff", " ").replace("\u200b", " ")


def _items(text: str) -> list[str]:
    joined = "+".join(part.strip() for part in _plain(text).split("+"))
    return [item for item in _SEPARATORS.split(joined) if item]


def _faces(item: str, place: int, dice: Dice) -> list[int]:
    parts = item.split("+")
    if all(_NUMBER.fullmatch(part) for part in parts):
        values = [int(part) for part in parts]
        if len(values) == 1 and values[0] in dice.totals:
            return values
        if len(values) == dice.count and all(1 <= value <= dice.sides for value in values):
            return values
    raise _cannot_show(item, place, dice)


def _cannot_show(item: str, place: int, dice: Dice) -> InputError:
    return InputError(
        f"Roll {place} is {item[:40]!r}, which {dice} cannot show. {rolls_form(dice)} "
        "For other dice give a rule, such as independent:dice=d20."
    )


def _limit(rolls: int) -> None:
    if rolls > MAX_ROLLS:
        raise InputError(
            f"That is {rolls:,} rolls; the limit for one game is {MAX_ROLLS:,}. "
            "Give their counts, or put the games in a file for `diceaudit run`."
        )
