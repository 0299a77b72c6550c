"""Ranks one game among sound games on many features at once.

A *feature* is one measure, such as the longest drought of sixes, and droughts are one *kind* of
feature. A kind's chance is that of its rarest feature being as rare, and the overall chance that of
the rarest kind being as rare. Every step ranks the game among the same simulated games, so the
result is calibrated however the features overlap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diceaudit.stats.sums import Whole

RESOLVED = 5
"""A simulated chance that rests on fewer games than this only says that the event is rarer."""


@dataclass(frozen=True)
class FeatureRanks:
    """Row 0 is the game in question. It counts among the games, so no chance is ever zero."""

    values: Whole
    """By game and feature of one kind, larger being more striking."""
    families: Whole | None = None
    """By feature. Those of a family are alike under the rule, and so are ranked as one.

    Apart, noise would make one face's absence seem rarer than another's.
    """

    @cached_property
    def ranks(self) -> Whole:
        """By game and feature: how many games are at least as striking in that feature."""
        by_feature = self.values.T.copy()
        families = np.arange(len(by_feature)) if self.families is None else self.families
        for family in np.unique(families):
            alike = by_feature[families == family]
            by_feature[families == family] = -(-_at_least(alike.ravel()) // len(alike)).reshape(
                alike.shape
            )
        return by_feature.T

    @cached_property
    def rarest(self) -> Whole:
        """By game, the rank of its rarest feature."""
        return self.ranks.min(axis=1)

    def most_striking(self, among: NDArray[np.bool_] | None = None) -> int:
        """The game's rarest feature. Distance from the usual settles a tie."""
        values = self.values
        distance = (values[0] - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
        order = np.lexsort((-distance, self.ranks[0]))
        return int(order[0] if among is None else order[among[order]][0])

    def as_striking(self, feature: int) -> int:
        """How many games hold any feature that is as rare as this one."""
        return int((self.rarest <= self.ranks[0, feature]).sum())


def overall_ranks(kinds: Sequence[FeatureRanks]) -> Whole:
    """For each game, how many hold something at least as striking."""
    ranks = np.array([_at_least(-kind.rarest) for kind in kinds]).T
    # Many games tie on their rarest kind; the other kinds order them.
    rest = np.rint(np.log(ranks).sum(axis=1) * 1e6).astype(np.int64)
    least = ranks.min(axis=1)
    return np.maximum(least, _at_least(-(least * 10**9 + rest)))


def _at_least(values: Whole) -> Whole:
    """For each value, how many of them all are at least as large."""
    codes = values - values.min()
    if codes.max() > len(codes):
        codes = np.unique(codes, return_inverse=True)[1]
    return np.cumsum(np.bincount(codes)[::-1])[::-1][codes]
