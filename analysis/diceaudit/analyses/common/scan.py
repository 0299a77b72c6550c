"""Follows every group or player cheaply, and notes the day on which each first stands out.

A subject's bets add to the evidence from that day's end on, for good. The choice may look at the
rolls, because weights go by rank and whoever is left out counts for less than it has really won.
It never looks at a later day.
"""

import numpy as np

from diceaudit.analyses.common.subject_rows import SubjectDays
from diceaudit.rules.base import Floats
from diceaudit.stats.sums import Whole

LOG_STANDS_OUT = 5.0
"""For a subject's weight times its lead. An alarm takes over a hundred times as much."""
MOST_STANDING_OUT = 100
"""Sound dice fill hardly any of these places, however many subjects there are."""


def raise_peaks(peaks: Floats, rows: SubjectDays, leads: Floats) -> None:
    """`peaks` are by subject, and `leads` by row; see `stats.standing_out`."""
    np.maximum(peaks, np.maximum.reduceat(leads, rows.firsts), out=peaks)


class SubjectScan:
    """Of subjects with these `weights` and highest leads, over so many `days`."""

    def __init__(self, weights: Floats, peaks: Floats, days: int) -> None:
        self._needed, self._days = LOG_STANDS_OUT - np.log(weights), days
        self._since, self._margins = np.full(len(weights), days), np.zeros(len(weights))
        self.stood_out = np.flatnonzero(peaks >= self._needed)
        """Each of these must be followed, to find the day."""

    def follow(self, subjects: Whole, rows: SubjectDays, leads: Floats) -> None:
        """`subjects` says who those of the rows are."""
        by_row = subjects[rows.subjects]
        margins = leads - self._needed[by_row]
        out = np.flatnonzero(margins >= 0)
        found, firsts = np.unique(by_row[out], return_index=True)
        self._since[found], self._margins[found] = rows.days[out[firsts]], margins[out[firsts]]

    def counted(self, shown: Whole) -> tuple[Whole, Whole]:
        """Those who stood out or are `shown` anyway, and the day's row from which each counts."""
        out = np.flatnonzero(self._since < self._days)
        out = out[np.lexsort((-self._margins[out], self._since[out]))[:MOST_STANDING_OUT]]
        chosen = np.union1d(out, shown)
        return chosen, np.where(np.isin(chosen, out), self._since[chosen], self._days)
