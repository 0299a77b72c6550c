"""Scores in cards: whom the rolls benefit, and the bets on that.

Before each roll, a *score* gives every total a value, such as the cards that it would pay the
leader less those it would pay the others. The rule's forecast gives the score's mean. Its sums
are its trials, its observed and expected values, and the squares of their differences.

Let d be a score less its forecast mean, so that |d| ≤ B. For |λ|B < 1, with
ψ = −(log(1 − |λ|B) + |λ|B) / B², exp(λd − ψd²) ≤ 1 + λd. Its mean is therefore at most one under
the rule, and at most exp(λδ) where d truly averages δ. The first gives an e-value, and the second
an interval for δ.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rolls.positions import Positions
from diceaudit.rules.base import Floats
from diceaudit.stats import evalues
from diceaudit.stats.batch import SEVEN, Batch
from diceaudit.stats.checks import Checks
from diceaudit.stats.sums import Whole
from diceaudit.stats.tables import Counts

TRIALS, SCORED_CARDS, DUE_CARDS, SQUARES = range(4)
SCORE_SUMS = 4
CARD = 2**20
"""Cards are summed in these parts of one."""
BOUND = 8.0
"""A roll whose score could fall further from its mean is scaled down until it cannot."""
Flags = NDArray[np.bool_]
_STAKES = np.geomspace(0.001, 0.9, 18)
BETS = np.concatenate([-_STAKES, _STAKES]) / BOUND
COSTS = np.tile(-(np.log1p(-_STAKES) + _STAKES), 2) / BOUND**2
_PRIOR = np.full(len(BETS), 1 / len(BETS))


@dataclass(frozen=True)
class CardScores(Checks):
    """Does a bounded score run above or below its forecast?"""

    sums: Whole
    """By [day, check, sum]."""
    kind = "score"

    def summary(self, days: slice = slice(None)) -> Counts:
        sums = self.sums[days].sum(axis=0, dtype=np.float64)
        return Counts(sums[:, SCORED_CARDS] / CARD, sums[:, DUE_CARDS] / CARD, sums[:, TRIALS])

    def log_paths(self) -> Floats:
        paths, live = np.zeros(self.sums.shape[:2]), self.sums.any(axis=(0, 2))
        factors = np.ascontiguousarray(_log_factors(self.sums[:, live]))
        paths[:, live] = evalues.mix_over_starts(factors, _PRIOR)
        return paths

    def log_windows(self, check: int, last_day: int) -> Floats:
        return evalues.log_windows(_log_factors(self.sums[: last_day + 1, check]), _PRIOR)


def excess_interval(sums: Whole, alpha: float) -> tuple[float, float, float]:
    """A score's mean excess over its forecast, then bounds on it that hold at every look."""
    from scipy.optimize import brentq  # Slow to import, and few records have boards.

    trials, factors = float(sums[TRIALS]), _log_factors(sums) + np.log(_PRIOR)
    estimate = float(sums[SCORED_CARDS] - sums[DUE_CARDS]) / CARD / trials

    def beyond(excess: float) -> float:
        return float(evalues.log_sum(factors - BETS * trials * excess) + np.log(alpha))

    low, high = (
        brentq(beyond, estimate, end, xtol=1e-13) if beyond(end) > 0 else end
        for end in (-BOUND, BOUND)
    )
    return estimate, low, high


def _log_factors(sums: Whole) -> Floats:
    excess = (sums[..., SCORED_CARDS] - sums[..., DUE_CARDS]) / CARD
    return np.asarray(excess[..., None] * BETS - sums[..., SQUARES, None] / CARD * COSTS)


def add_sides(sums: Whole, batch: Batch, at: Positions, counted: Flags, rows: Whole) -> None:
    scored = batch.roll_days >= 0
    _add_contrasts(
        sums, scored, counted, rows, at.paid, batch.replay.outcomes, batch.replay.chances
    )


@njit(cache=True, nogil=True)
def _add_contrasts(
    sums: Whole,
    scored: Flags,
    counted: Flags,
    rows: Whole,
    paid: NDArray[np.uint8],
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
def add_discards(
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
    sums[row, SCORED_CARDS] += round(CARD * observed)
    sums[row, DUE_CARDS] += round(CARD * expected)
    sums[row, SQUARES] += round(CARD * (observed - expected) ** 2)
