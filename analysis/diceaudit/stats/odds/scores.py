"""A whole-number score added up over rolls, beside what the rule forecast for each of them.

Where the forecasts and the choice of rolls owe nothing to earlier dice, the sum's distribution is
exact. Otherwise it still has the right mean and variance, and the bets on it hold exactly.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import FINE, log_sum
from diceaudit.stats.odds.bounds import SMALLEST
from diceaudit.stats.sums import Whole

NORMAL_RANGE = (0.025, 0.975)
WIDEST_WORKED_OUT = 60
"""Beyond this standard deviation the normal curve is as good, and far quicker."""
NEGLIGIBLE = 1e-30


@dataclass(frozen=True)
class Spread:
    """The distribution of a sum, from its `lowest` value up."""

    lowest: int
    chances: Floats
    exact: bool = True

    @classmethod
    def of(cls, values: Whole, chances: Floats) -> Self:
        """Of independent terms, one to a row."""
        means = (values * chances).sum(axis=1)
        deviation = math.sqrt(((values - means[:, None]) ** 2 * chances).sum())
        if deviation <= WIDEST_WORKED_OUT:
            terms = np.ascontiguousarray(values, np.int64), np.ascontiguousarray(chances)
            return cls(*_convolved(*terms, NEGLIGIBLE))
        reach = math.ceil(-NormalDist().inv_cdf(NEGLIGIBLE) * deviation)
        sums = round(means.sum()) + np.arange(-reach, reach + 1)
        curve = np.exp(-0.5 * ((sums - means.sum()) / deviation) ** 2)
        return cls(int(sums[0]), curve / curve.sum(), exact=False)

    @cached_property
    def _tails(self) -> tuple[Floats, Floats]:
        return self.chances.cumsum(), self.chances[::-1].cumsum()[::-1]

    @property
    def mean(self) -> float:
        return self.lowest + float(self.chances @ np.arange(len(self.chances)))

    @property
    def normal(self) -> tuple[int, int]:
        low, high = self.lowest + np.searchsorted(self._tails[0], NORMAL_RANGE)
        return int(low), int(high)

    def tail(self, value: int, *, few: bool) -> float:
        """The chance of `value` or less, or of `value` or more. It is never given as zero."""
        place = min(max(value - self.lowest, 0), len(self.chances) - 1)
        return min(1.0, float(self._tails[not few][place]))

    def mid_p(self, value: int) -> float:
        """Two-sided, with the value itself counted as half. It is for combining with others.

        Whole tails of small counts are so cautious that their least would seldom look rare.
        """
        low, high = (self.tail(value, few=few) for few in (True, False))
        return min(1.0, max(min(low, high), 1 - abs(low - high)))

    def as_rare(self, tail: float) -> float:
        """The chance of a sum that far out, at either end."""
        far = np.minimum(*self._tails) <= tail * (1 + 1e-9)
        return min(1.0, max(tail, float(self.chances[far].sum())))


@dataclass(frozen=True)
class Scores:
    """By roll and outcome: what each outcome would score, and its chance."""

    values: Whole
    chances: Floats
    came: NDArray[Any]
    """By roll."""

    @classmethod
    def of(cls, values: NDArray[Any], chances: Floats, came: NDArray[Any]) -> Self:
        """`values` may be the same for every roll."""
        return cls(np.broadcast_to(np.asarray(values, np.int64), chances.shape), chances, came)

    @classmethod
    def of_event(cls, came: NDArray[np.bool_], chance: Floats) -> Self:
        chance = chance.clip(0, 1)
        return cls.of(np.arange(2), np.column_stack([1 - chance, chance]), came.astype(np.int64))

    def __len__(self) -> int:
        return len(self.came)

    def __getitem__(self, rolls: NDArray[np.bool_]) -> "Scores":
        return Scores(self.values[rolls], self.chances[rolls], self.came[rolls])

    def times(self, weights: Whole) -> "Scores":
        return Scores(self.values * weights[:, None], self.chances, self.came)

    @cached_property
    def observed(self) -> int:
        return int(self.values[np.arange(len(self)), self.came].sum())

    @cached_property
    def spread(self) -> Spread:
        return Spread.of(self.values, self.chances / self.chances.sum(axis=1, keepdims=True))

    @cached_property
    def log_factors(self) -> Floats:
        """By bet of `FINE`, the log e-value. On an event, the bets are on its log odds."""
        scale = 1 / max(1, int(np.ptp(self.values, axis=1).max(initial=1)))
        terms = np.ascontiguousarray(self.values), np.ascontiguousarray(self.chances)
        return _log_factors(*terms, self.came.astype(np.int64), FINE.thetas * scale)

    @property
    def limit(self) -> float:
        """Sound dice take this to x or below with chance at most x."""
        evidence = float(log_sum(self.log_factors + np.log(FINE.prior)))
        return max(SMALLEST, math.exp(min(0.0, -evidence)))


def normal_range(sound: Whole) -> Whole:
    """Low, then high, from simulated games down the first axis."""
    return np.quantile(sound, NORMAL_RANGE, axis=0, method="inverted_cdf").astype(np.int64)


def at_least_once(chance: float, tries: float) -> float:
    return 1.0 if chance >= 1 else -math.expm1(tries * math.log1p(-chance))


@njit(cache=True, nogil=True)
def _convolved(values: Whole, chances: Floats, negligible: float) -> tuple[int, Floats]:
    lowest, mass = 0, np.ones(1)
    for term in range(len(values)):
        least = most = values[term, 0]
        for value in values[term]:
            least, most = min(least, value), max(most, value)
        grown = np.zeros(len(mass) + most - least)
        for outcome in range(values.shape[1]):
            shifted, chance = grown[values[term, outcome] - least :], chances[term, outcome]
            for place in range(len(mass) if chance else 0):
                shifted[place] += chance * mass[place]
        first, end = 0, len(grown)
        while grown[first] < negligible:
            first += 1
        while grown[end - 1] < negligible:
            end -= 1
        lowest, mass = lowest + least + first, grown[first:end]
    return lowest, mass


@njit(cache=True, nogil=True)
def _log_factors(values: Whole, chances: Floats, came: Whole, thetas: Floats) -> Floats:
    factors, costs = np.zeros(len(thetas)), np.zeros(len(thetas))
    for roll in range(len(came)):
        alike = roll > 0  # Most rolls have the forecast of the one before.
        for outcome in range(values.shape[1] if alike else 0):
            alike &= values[roll, outcome] == values[roll - 1, outcome]
            alike &= chances[roll, outcome] == chances[roll - 1, outcome]
        for bet, theta in enumerate(thetas):
            if not alike:
                mean = whole = 0.0
                for outcome in range(values.shape[1]):
                    gain = values[roll, outcome] - values[roll, 0]
                    mean += chances[roll, outcome] * math.exp(theta * gain)
                    whole += chances[roll, outcome]
                costs[bet] = math.log(mean / whole)
            factors[bet] += theta * (values[roll, came[roll]] - values[roll, 0]) - costs[bet]
    return factors
