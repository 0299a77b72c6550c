"""A set of dice, each on its own. Pooling could hide two dice that lean opposite ways."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diceaudit.rules.base import Floats
from diceaudit.stats.checks import Checks
from diceaudit.stats.evalues import omnibus_log_evidence
from diceaudit.stats.sums import Whole
from diceaudit.stats.tables import Counts

USUAL_SET = 20


@dataclass(frozen=True)
class EachDie(Checks):
    """One omnibus for each series, on a fixed sequence of weights in order of day and id."""

    ids: list[str]
    days: Whole
    """Each series' row among the cohort's days."""
    counts: Floats
    target: Floats
    day_count: int
    kind = "omnibus"

    @cached_property
    def expected(self) -> Floats:
        return np.outer(self.counts.sum(axis=1), self.target)

    @cached_property
    def log_evidence(self) -> Floats:
        return omnibus_log_evidence(self.counts, self.expected)

    @property
    def _unspent(self) -> Floats:
        return USUAL_SET / (USUAL_SET + np.arange(len(self.ids) + 1))

    @property
    def log_stakes(self) -> Floats:
        return np.log(-np.diff(self._unspent))

    def summary(self, days: slice = slice(None)) -> Counts:
        rows = np.isin(self.days, np.arange(self.day_count)[days])
        counts, expected = self.counts[rows], self.expected[rows]
        distance, freedom = ((counts - expected) ** 2 / expected).sum(), counts[:, 1:].size
        return Counts(*(np.array([value], float) for value in (distance, freedom, counts.sum())))

    def log_paths(self) -> Floats:
        won = np.logaddexp.accumulate([-np.inf, *(self.log_stakes + self.log_evidence)])
        so_far = np.searchsorted(self.days, np.arange(self.day_count), "right")
        return np.asarray(np.logaddexp(won, np.log(self._unspent))[so_far, None])
