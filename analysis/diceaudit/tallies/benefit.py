"""Whom the rolls benefit, in cards.

Before each roll, a *score* gives every total a value, such as the cards that it would pay the
leader less those it would pay the others. The rule's forecast gives the score's mean. Its sums
are its trials, its observed and expected values, and the squares of their differences.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rolls.positions import Positions
from diceaudit.rules.base import Floats
from diceaudit.stats.batch import Batch, Tallies
from diceaudit.stats.sums import NO_CONTEXT, Whole
from diceaudit.tallies.seats import SEVEN

SCORES = ("roller", "leader", "trailer", "discards")
TRIALS, OBSERVED, EXPECTED, SQUARES = range(4)
SCORE_SUMS = 4
CARD = 2**20
"""Cards are summed in these parts of one."""
BOUND = 8.0
"""A roll whose score could fall further from its mean is scaled down until it cannot."""
_YET_TO_ROLL = -2

Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def tally_benefit(batch: Batch, positions: Positions) -> Tallies:
    playing, points = positions.playing, positions.points
    seats = np.arange(1, playing.shape[1] + 1)
    sides = (
        batch.rolls.seats[:, None] == seats,
        points == (points * playing).max(axis=1, keepdims=True),
        points == np.where(playing, points, 255).min(axis=1, keepdims=True),
    )
    sums = np.zeros((len(SCORES), batch.day_count, SCORE_SUMS), np.int64)
    for own, side in zip(sums, sides, strict=False):
        _add_sides(own, batch, positions, playing, np.where(side, batch.roll_days[:, None], -1))
    tallies = {}
    if batch.rule.dice.has_robber:
        at_risk, outcomes = positions.at_risk.sum(axis=1, dtype=np.int64), batch.replay.outcomes
        _add_discards(sums[-1], batch.roll_days, at_risk, outcomes, batch.replay.chances)
        contexts = np.where(positions.known, at_risk > 0, NO_CONTEXT)
        sevens = outcomes == SEVEN, batch.units[:, SEVEN]
        tallies["sevens_by_hands"] = batch.event_table(contexts, 2, *sevens)
    days = batch.roll_days[positions.known & (batch.roll_days >= 0)]
    tallies["positioned"] = np.bincount(days, minlength=batch.day_count)
    return tallies | {"benefit": sums.transpose(1, 0, 2)}


def group_benefit(batch: Batch, positions: Positions, rows: Whole, count: int) -> Whole:
    """The scores of `count` groups. `rows` gives each roll's group, or -1 for none.

    A seat belongs to the group of its latest roll, which is known before the next.
    """
    rolls = batch.rolls
    sums = np.zeros((count, SCORE_SUMS), np.int64)
    latest = _latest_by_seat(rolls.offsets, rolls.seats, rows, positions.playing)
    _add_sides(sums, batch, positions, latest != _YET_TO_ROLL, latest)
    return sums


def _add_sides(sums: Whole, batch: Batch, at: Positions, counted: Flags, rows: Whole) -> None:
    scored = batch.roll_days >= 0
    _add_contrasts(
        sums, scored, counted, rows, at.paid, batch.replay.outcomes, batch.replay.chances
    )


@njit(cache=True, nogil=True)
def _latest_by_seat(offsets: Whole, seats: Bytes, rows: Whole, playing: Flags) -> Whole:
    latest = np.full(playing.shape, _YET_TO_ROLL, np.int64)
    now = np.empty(playing.shape[1], np.int64)
    for game in range(len(offsets) - 1):
        now[:] = _YET_TO_ROLL
        for roll in range(offsets[game], offsets[game + 1]):
            if 0 < seats[roll] <= len(now):
                now[seats[roll] - 1] = rows[roll]
            for seat in range(len(now)):
                if playing[roll, seat]:
                    latest[roll, seat] = now[seat]
    return latest


@njit(cache=True, nogil=True)
def _add_contrasts(
    sums: Whole,
    scored: Flags,
    counted: Flags,
    rows: Whole,
    paid: Bytes,
    outcomes: NDArray[np.int16],
    chances: Floats,
) -> None:
    """Seats that share a row are a side. It scores their mean cards less the other seats' mean."""
    _, seats, width = paid.shape
    values = np.empty(width)
    for roll in range(len(scored)):
        for first in range(seats if scored[roll] else 0):
            row = rows[roll, first]
            if row < 0 or not counted[roll, first]:
                continue
            inside = outside = earlier = 0
            for seat in range(seats):
                if counted[roll, seat]:
                    member = rows[roll, seat] == row
                    inside, outside = inside + member, outside + (not member)
                    earlier += member and seat < first
            if earlier or not outside:
                continue
            values[:] = 0.0
            for seat in range(seats):
                if counted[roll, seat]:
                    weight = 1 / inside if rows[roll, seat] == row else -1 / outside
                    for outcome in range(width):
                        values[outcome] += weight * paid[roll, seat, outcome]
            _add_score(sums, row, values, outcomes[roll], chances, roll)


@njit(cache=True, nogil=True)
def _add_discards(
    sums: Whole, days: Whole, at_risk: Whole, outcomes: NDArray[np.int16], chances: Floats
) -> None:
    values = np.zeros(chances.shape[1])
    for roll in range(len(days)):
        if days[roll] >= 0 and at_risk[roll]:
            values[SEVEN] = at_risk[roll]
            _add_score(sums, days[roll], values, outcomes[roll], chances, roll)


@njit(cache=True, nogil=True, inline="always")
def _add_score(
    sums: Whole, row: int, values: Floats, came: int, chances: Floats, roll: int
) -> None:
    mean, least, most = 0.0, values[0], values[0]
    for outcome in range(len(values)):
        mean += chances[roll, outcome] * values[outcome]
        least, most = min(least, values[outcome]), max(most, values[outcome])
    scale = BOUND / max(BOUND, most - mean, mean - least)
    observed, expected = scale * values[came], scale * mean
    sums[row, TRIALS] += 1
    sums[row, OBSERVED] += round(CARD * observed)
    sums[row, EXPECTED] += round(CARD * expected)
    sums[row, SQUARES] += round(CARD * (observed - expected) ** 2)
