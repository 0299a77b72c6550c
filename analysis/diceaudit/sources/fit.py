"""Finds games that hold values which their dice cannot show."""

import numpy as np
import pyarrow as pa

from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import Dice
from diceaudit.sources.contract import SetAside, line_word

USUAL_SIDES = (4, 6, 8, 10, 12, 20, 30, 100)
_ROLLS_TO_TELL = 20


def misfits(games: pa.Table, dice: Dice) -> list[SetAside]:
    """One entry, at its first such roll, for each game that does not fit `dice`."""
    return list(misfit_rows(games, dice).values())


def misfit_rows(games: pa.Table, dice: Dice) -> dict[int, SetAside]:
    """The same, by row of `games`."""
    rolls = Rolls(games)
    bad = (rolls.totals < dice.lowest) | (rolls.totals > dice.highest)
    if rolls.has("die1").any():
        faces = np.maximum(rolls.die1, rolls.die2)
        bad |= faces > (dice.sides if dice.count == 2 else 0)
    at = np.flatnonzero(bad)
    rows, firsts = np.unique(np.searchsorted(rolls.offsets, at, "right") - 1, return_index=True)
    return {
        row: _misfit(Rolls(games.slice(row, 1)), int(roll - rolls.offsets[row]), dice)
        for row, roll in zip(rows.tolist(), at[firsts], strict=True)
    }


def usual_sides(highest: int) -> int | None:
    """The smallest usual die that has this face."""
    return next((sides for sides in USUAL_SIDES if sides >= highest), None)


def likely_dice(lowest: int, highest: int, mean: float) -> Dice | None:
    """The usual dice that can show totals in this range, and whose mean is nearest."""
    options = [Dice(count, sides) for count in (1, 2, 3, 4) for sides in USUAL_SIDES]
    fitting = [dice for dice in options if dice.lowest <= lowest and highest <= dice.highest <= 255]
    return min(
        fitting,
        # Between dice with much the same mean, such as d20 and 3d6, prefer the closer range.
        key=lambda dice: (
            abs((dice.lowest + dice.highest) / 2 - mean)
            + (dice.highest - highest + lowest - dice.lowest) / 4
            + dice.count / 4
        ),
        default=None,
    )


def _misfit(game: Rolls, roll: int, dice: Dice) -> SetAside:
    line = game.lines[roll]
    place = (
        f"{line_word(game.games['format'][0].as_py())} {line}"
        if line
        else f"roll {game.indexes[roll]}"
    )
    if game.has("die1")[0]:
        top = int(max(game.die1.max(), game.die2.max()))
        sides = usual_sides(max(top, 6))
        likely = Dice(2, sides) if sides else None
        face = max(game.die1[roll], game.die2[roll])
        fault = f"A die shows {face}" if dice.count == 2 else "Two dice were rolled"
    else:
        likely = likely_dice(int(game.totals.min()), int(game.totals.max()), game.totals.mean())
        fault = f"The roll is {game.totals[roll]}"
    remedy = "Correct the record"
    outside = (
        (game.totals < dice.lowest)
        | (game.totals > dice.highest)
        | (game.die1 > dice.sides)
        | (game.die2 > dice.sides)
    )
    # One stray value among many that suit the dice is a slip of the hand, not other dice.
    usual = np.abs(np.median(game.totals) - (dice.lowest + dice.highest) / 2) <= 1
    slip = outside.sum() == 1 and len(game) >= _ROLLS_TO_TELL and usual
    if likely and likely != dice and not slip:
        rule = f"independent:dice={likely}"
        how = f"name the rule {rule}" if game.has("mode")[0] else f"add --rule {rule}"
        remedy += f" or, if the dice are {likely}, {how}"
    reason = f"{fault}, which {dice} cannot show. {remedy}."
    return SetAside(game.games["game_id"][0].as_py(), place, reason)
