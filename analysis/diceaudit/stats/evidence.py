"""Weighs a cohort's checks into one e-value for each day's end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diceaudit.rules.base import Floats
from diceaudit.stats.checks import Checks
from diceaudit.stats.evalues import log_sum
from diceaudit.stats.tables import Counts


@dataclass(frozen=True)
class Weighed:
    """One check that has had something to score."""

    family: str
    checks: Checks
    index: int
    weight: float
    log_peak: float
    peak_day: int

    @property
    def id(self) -> str:
        return self.checks.names[self.index][0]

    @property
    def label(self) -> str:
        return self.checks.names[self.index][1]

    @property
    def subject(self) -> str | None:
        return self.checks.subjects[self.index] if self.checks.subjects else None

    @cached_property
    def strength(self) -> float:
        """The log of its weight times its highest e-value."""
        return float(np.log(self.weight)) + self.log_peak

    def summary(self, days: slice = slice(None)) -> Counts:
        return self.checks.summary(days)[self.index]


@dataclass(frozen=True)
class Evidence:
    checks: list[Weighed]
    """Strongest first."""
    family_paths: dict[str, Floats]
    """The log of each family's part of the evidence, by day."""

    @cached_property
    def log_path(self) -> Floats:
        return log_sum(np.stack(list(self.family_paths.values())), axis=0)

    @property
    def log_peak(self) -> float:
        return float(self.log_path.max())

    def alarm_day(self, alpha: float) -> int | None:
        """The first day-end at which the evidence reached 1/alpha."""
        reached = np.flatnonzero(self.log_path >= -np.log(alpha))
        return int(reached[0]) if len(reached) else None


def weigh(
    family_weights: Mapping[str, float], families: Mapping[str, Sequence[Checks]], days: int
) -> Evidence:
    """Weight that no check uses is kept back, as a bet that neither wins nor loses."""
    weighed: list[Weighed] = []
    paths = {}
    for family, weight in family_weights.items():
        groups = families.get(family, ())
        unused = 1 - sum(group.weights.sum() for group in groups)
        if unused < -1e-9:
            raise ValueError(f"The weights of the {family} checks sum to more than one")
        parts = [np.full(days, np.log(weight * max(unused, 1e-12)))]
        for group in groups:
            log_paths, weights = group.log_paths(), weight * group.weights
            counted = np.arange(days)[:, None] >= (0 if group.since is None else group.since)
            parts.append(log_sum(np.where(counted, log_paths + np.log(weights), -np.inf)))
            peaks, peak_days = log_paths.max(axis=0).tolist(), log_paths.argmax(axis=0).tolist()
            weighed += [
                Weighed(family, group, index, float(weights[index]), peaks[index], peak_days[index])
                for index in np.flatnonzero(group.summary().trials).tolist()
            ]
        paths[family] = log_sum(np.stack(parts), axis=0)
    return Evidence(sorted(weighed, key=lambda check: -check.strength), paths)


LOG_10 = float(np.log(10))
