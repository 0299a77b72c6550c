"""The kinds of bet that checks are made of.

A family is a function from a rule and its sums to a list of `Checks`. Their shares may depend on
the rule, but never on the sums: weights are fixed before any roll is seen.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from diceaudit.rules.base import Floats
from diceaudit.stats import evalues
from diceaudit.stats.sums import Whole
from diceaudit.stats.tables import CellTable, Counts, Mask

Kind = Literal["rate", "score", "omnibus", "rival", "twins"]
Name = tuple[str, str]
"""A check's id, which is permanent, and its label: a plural noun phrase for what it counts."""

MANY_CELLS = 60
_CHECK_DAYS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Checks(ABC):
    """Checks that are worked out together."""

    share: float
    """Of the family's weight."""
    names: Sequence[Name]
    emphasis: Floats | None = field(default=None, kw_only=True)
    """How the share is split; equally if None."""

    subjects: Sequence[str] | None = field(default=None, kw_only=True)
    """The group or player that each check is about, if any."""
    since: Whole | None = field(default=None, kw_only=True)
    """The day's row from which each check adds to the evidence; the first if None."""
    kind: ClassVar[Kind]

    @property
    def weights(self) -> Floats:
        emphasis = np.ones(len(self.names)) if self.emphasis is None else self.emphasis
        return self.share * emphasis / emphasis.sum()

    @abstractmethod
    def summary(self, days: slice = slice(None)) -> Counts:
        """What to show for each check over those days. No trials means nothing was scored."""

    @abstractmethod
    def log_paths(self) -> Floats:
        """Log e by [day, check]."""

    def log_windows(self, check: int, last_day: int) -> Floats | None:
        """Log e from each start day to `last_day`, where the check can date a fault."""
        return None


@dataclass(frozen=True)
class Rates(Checks):
    """Does an event come more or less often than forecast?"""

    counts: Counts
    grid: evalues.Grid | None = field(default=None, kw_only=True)
    """If None it goes by the number of checks, so give it wherever the records decide that."""
    kind = "rate"

    @classmethod
    def of_events(cls, share: float, table: CellTable, events: Mapping[Name, Mask]) -> "Rates":
        return cls(share, list(events), table.events(*events.values()))

    @property
    def _grid(self) -> evalues.Grid:
        return self.grid or (evalues.COARSE if len(self.names) > MANY_CELLS else evalues.FINE)

    def _log_factors(self, counts: Counts) -> Floats:
        chance = np.minimum(counts.expected / np.maximum(counts.trials, 1), 1)
        return evalues.rate_log_factors(counts.hits, chance, counts.trials, self._grid.thetas)

    def summary(self, days: slice = slice(None)) -> Counts:
        return self.counts[days].pooled()

    def log_paths(self) -> Floats:
        paths = np.zeros(self.counts.hits.shape)
        live = np.flatnonzero(self.counts.trials.any(axis=0))
        at_once = 1 + _CHECK_DAYS_AT_ONCE // max(len(paths), 1)
        for first in range(0, len(live), at_once):
            some = live[first : first + at_once]
            factors = np.ascontiguousarray(self._log_factors(self.counts[:, some]))
            paths[:, some] = evalues.mix_over_starts(factors, self._grid.prior)
        return paths

    def log_windows(self, check: int, last_day: int) -> Floats:
        factors = self._log_factors(self.counts[: last_day + 1, check])
        return evalues.log_windows(factors, self._grid.prior)


@dataclass(frozen=True)
class Omnibus(Checks):
    """Are many cells of a table each a little off?"""

    table: CellTable
    kind = "omnibus"

    def summary(self, days: slice = slice(None)) -> Counts:
        observed, expected = self.table.observed[days].sum(0), self.table.expected[days].sum(0)
        live = expected > 0
        distance = ((observed - expected)[live] ** 2 / expected[live]).sum()
        freedom = live.sum() - live.any(axis=1).sum()
        return Counts(*(np.array([value], float) for value in (distance, freedom, observed.sum())))

    def log_paths(self) -> Floats:
        cells = self.table.cells()
        if not cells.hits.any():
            return np.zeros((len(cells.hits), 1))
        return evalues.omnibus_path(cells.hits, cells.expected)[:, None]

    def log_windows(self, check: int, last_day: int) -> Floats:
        cells = self.table.cells()[last_day::-1]
        backwards = evalues.omnibus_log_evidence(cells.hits.cumsum(0), cells.expected.cumsum(0))
        return backwards[::-1]


@dataclass(frozen=True)
class Tilt(Checks):
    """The likelihood ratio of a rival that multiplies each cell's chance by `factors`."""

    table: CellTable
    factors: Floats
    rival: str
    """A noun phrase."""
    kind = "rival"

    @cached_property
    def daily_log_ratios(self) -> Floats:
        observed, expected = self.table.observed, self.table.expected
        trials, due = observed.sum(axis=2), expected.sum(axis=2)
        tilted = (expected * self.factors).sum(axis=2)
        norms = np.divide(tilted, due, out=np.ones_like(due), where=due > 0)
        gains = (observed * np.log(self.factors)).sum(axis=2) - trials * np.log(norms)
        return np.asarray(gains.sum(axis=1))

    @property
    def _shunned(self) -> Mask:
        """The cells that the rival makes rarer."""
        factors = np.broadcast_to(self.factors, self.table.observed.shape[1:])
        return np.asarray(factors < factors.mean(axis=1, keepdims=True) - 1e-9)

    def summary(self, days: slice = slice(None)) -> Counts:
        return self.table.events(self._shunned)[days].pooled()

    def expected_under_rival(self) -> float:
        """What `summary().expected` would be if the rival were true."""
        expected = self.table.expected.sum(axis=0)
        tilted = expected * self.factors
        scale = expected.sum(axis=1) / np.maximum(tilted.sum(axis=1), 1e-300)
        return float((tilted * scale[:, None])[self._shunned].sum())

    def log_paths(self) -> Floats:
        return evalues.mix_over_starts(self.daily_log_ratios.reshape(-1, 1, 1), np.ones(1))

    def log_windows(self, check: int, last_day: int) -> Floats:
        return evalues.log_windows(self.daily_log_ratios[: last_day + 1, None], np.ones(1))


@dataclass(frozen=True)
class Precomputed(Checks):
    """Omnibus checks whose evidence was worked out elsewhere."""

    paths: Floats
    distances: Counts
    kind = "omnibus"

    def summary(self, days: slice = slice(None)) -> Counts:
        return self.distances

    def log_paths(self) -> Floats:
        return self.paths


def filling_the_family(checks: Sequence[Checks], room: float = 1.0) -> list[Checks]:
    """The same checks, with their shares scaled to sum to `room`."""
    total = sum(group.share for group in checks) / room
    return [replace(group, share=group.share / total) for group in checks]
