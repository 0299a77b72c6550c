"""Ranks one game among sound games on many features at once.

A *feature* is one measure, such as the longest drought of sixes. Features of one kind form a
family. A family's chance is that of its rarest feature being as rare, and the overall chance that
of the rarest family being as rare. Every step ranks the game among the same simulated games, so
the result is calibrated however the features overlap.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from diceaudit.stats.sums import Whole

Family = Literal["drought", "streak", "count", "sevens", "shape", "repeat"]

RESOLVED = 5
"""A simulated chance that rests on fewer games than this only says that the event is rarer."""


@dataclass(frozen=True)
class Ranking:
    """Row 0 is the game in question. It counts among the games, so no chance is ever zero."""

    features: dict[Family, Whole]
    """By game and feature, larger being more striking."""

    @cached_property
    def ranks(self) -> dict[Family, Whole]:
        """By game and feature: how many games are at least as striking in that feature."""
        return {
            family: np.array([_at_least(column) for column in values.T.copy()]).T
            for family, values in self.features.items()
        }

    @cached_property
    def _rarest(self) -> dict[Family, Whole]:
        return {family: ranks.min(axis=1) for family, ranks in self.ranks.items()}

    def most_striking(self, family: Family, among: NDArray[np.bool_] | None = None) -> int:
        """The game's rarest feature of a family. Distance from the usual settles a tie."""
        values, ranks = self.features[family], self.ranks[family][0]
        distance = (values[0] - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
        order = np.lexsort((-distance, ranks))
        return int(order[0] if among is None else order[among[order]][0])

    def as_striking(self, family: Family, feature: int) -> int:
        """How many games hold any feature of the family that is as rare as this one."""
        return int((self._rarest[family] <= self.ranks[family][0, feature]).sum())

    @cached_property
    def overall(self) -> Whole:
        """For each game, how many hold something at least as striking."""
        ranks = np.array([_at_least(-rarest) for rarest in self._rarest.values()]).T
        # Many games tie on their rarest family; the other families order them.
        rest = np.rint(np.log(ranks).sum(axis=1) * 1e6).astype(np.int64)
        least = ranks.min(axis=1)
        return np.maximum(least, _at_least(-(least * 10**9 + rest)))

    @property
    def off_the_scale(self) -> bool:
        """Whether some feature is rarer than this many simulated games can measure."""
        return any(rarest[0] < RESOLVED for rarest in self._rarest.values())


def _at_least(values: Whole) -> Whole:
    """For each value, how many of them all are at least as large."""
    codes = values - values.min()
    if codes.max() > len(codes):
        codes = np.unique(codes, return_inverse=True)[1]
    return np.cumsum(np.bincount(codes)[::-1])[::-1][codes]
