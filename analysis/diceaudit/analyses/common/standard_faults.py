"""The faults that an all-clear rules out, as each analysis states its own."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.stats.intervals import trials_to_exclude
from diceaudit.stats.tables import Counts


class Shift(NamedTuple):
    """An event, and the multiple of its forecast that a fault would make it."""

    counts: Counts
    ratio: float

    def growth_to_exclude(self, alpha: float) -> float:
        """How many times the trials so far."""
        hits, trials = float(self.counts.hits), float(self.counts.trials)
        chance = float(self.counts.expected) / trials
        return trials_to_exclude(hits, trials, chance, min(chance * self.ratio, 1), alpha) / trials


class StandardFault(NamedTuple):
    """It is excluded once each shift that it could make lies outside that event's interval."""

    subject: str
    size: float | None
    """How much rarer or commoner `subject` is. None where that names the whole fault."""
    shifts: list[Shift]


def rarer_or_commoner(
    data: CohortData, subject: str, check_ids: Iterable[str], *sizes: float
) -> Iterator[StandardFault]:
    checks = data.checks_by_id
    events = [checks[name].summary() for name in check_ids if name in checks]
    for size in sizes:
        shifts = [Shift(one, 1 + sign * size) for one in events if one.expected for sign in (-1, 1)]
        yield StandardFault(subject, size, shifts)
