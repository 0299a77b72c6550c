"""Tells a clock that was set back from rows that are out of order."""

import numpy as np
from numpy.typing import NDArray

from diceaudit.rolls.conventions import SHORTEST_GAME, Setbacks, Signs
from diceaudit.rolls.dates import DAY, SECOND
from diceaudit.rolls.game_rows import GameRows, Mask
from diceaudit.rolls.repeats import OF_A_ROLL, alike

GAPS_TO_TELL = 3
"""The two gaps around a step back add up to two usual gaps; around swapped rows, to four."""

_MINUTE = 60 * SECOND
_HOUR = 60 * _MINUTE
_LONGEST_SETBACK = 2 * _HOUR
_BREAKS_OF_A_MOVE = 3


def set_back(batch: GameRows, timed: Mask, believed: Setbacks, signs: Signs) -> Mask:
    """Which of the timed games are in true order, although their times go back."""
    falls = batch.count_steps(np.diff(batch["moment"]) < 0) * timed
    few = (falls > 0) & (falls <= np.maximum(1, batch.lengths // 10))
    kept, plain, unclear = np.zeros((3, len(few)), np.bool_)
    if few.any():
        plain[few], unclear[few] = _causes(batch.only(few, "moment", *OF_A_ROLL), signs)
        kept = (plain & (believed >= Setbacks.PLAIN)) | (unclear & (believed >= Setbacks.ALL))
    signs.add(
        timed_games=timed.sum(),
        games_set_back=plain.sum(),
        games_unclear=unclear.sum(),
        games_out_of_order=((falls > 0) & ~plain & ~unclear).sum(),
    )
    return kept


def _causes(batch: GameRows, signs: Signs) -> tuple[Mask, Mask]:
    """Where the clock plainly went back, and where a few rows may as well have moved."""
    moment = batch["moment"]
    steps = np.where(batch.continues, np.diff(moment), 0)
    back = steps < 0
    falls, deepest = batch.count_steps(back), -batch.lowest(np.append(steps, 0))
    rising = np.add.reduceat(np.append(steps.clip(0), 0), batch.starts)
    usual = np.maximum(rising / np.maximum(batch.lengths - 1 - falls, 1), 1)
    at = np.flatnonzero(back)
    game = batch.game[at]
    summer = np.zeros(len(steps), np.bool_)
    summer[at] = _ends_summer(moment[at], moment[at + 1], usual[game])
    summer = batch.count_steps(summer) > 0

    # Sorting deals the rolls before and after a setback in among each other, but a moved block
    # stays whole. Rows that were sent again are dealt in too, each beside its double.
    order = batch.sorting(moment)
    broken = np.diff(order) != 1
    doubled = broken & (np.diff(moment[order]) == 0) & alike(batch, order[1:], order[:-1])
    breaks = batch.count_steps(broken)
    resent = batch.count_steps(doubled) * _BREAKS_OF_A_MOVE >= breaks
    # Rows that are sorted by player go back to the game's beginning.
    span = batch.highest(moment) - batch.lowest(moment)
    possible = ~summer & ~resent & (deepest <= np.minimum(_LONGEST_SETBACK, 0.7 * span))
    possible &= batch.lengths >= SHORTEST_GAME
    plain = possible & (breaks > _BREAKS_OF_A_MOVE * falls)
    unclear = possible & ~plain

    padded = np.pad(np.where(batch.continues, steps, np.nan), 1, constant_values=np.nan)
    around = np.nan_to_num(np.stack([padded[at], padded[at + 2]]) / usual[game], nan=1.5)
    gaps = np.minimum(around.sum(axis=0), 2 * GAPS_TO_TELL)
    gaps[-steps[at] > GAPS_TO_TELL * usual[game]] = 2 * GAPS_TO_TELL
    signs.see("tenths_of_gaps_around", np.round(10 * gaps[unclear[game]]).astype(np.int64))
    return (summer & ~resent) | plain, unclear


def _ends_summer(
    before: NDArray[np.int64], after: NDArray[np.int64], usual: NDArray[np.float64]
) -> Mask:
    """Whether an hour, or half of one, was taken off on the hour, as when summer time ends."""
    found = np.zeros(len(before), np.bool_)
    hour = (before // _HOUR + 1) * _HOUR
    at_night = hour % DAY <= 4 * _HOUR
    for shift in (_HOUR, _HOUR // 2):
        longest = np.minimum(np.where(at_night, 10, 2) * usual + _MINUTE, shift / 3)
        found |= (after + shift >= hour) & (after + shift - before <= longest)
    return found
