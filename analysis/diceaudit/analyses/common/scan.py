"""Follows every group or player cheaply, and notes the day on which each first stands out.

A subject's bets add to the evidence from that day's end on, for good. The choice may look at the
rolls, because weights go by rank and whoever is left out counts for less than it has really won.
It never looks at a later day.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.rules.base import Floats
from diceaudit.stats.sums import Whole

LOG_STANDS_OUT = 5.0
"""For a subject's weight times its lead. An alarm takes over a hundred times as much."""
MOST_STANDING_OUT = 100
"""Sound dice fill hardly any of these places, however many subjects there are."""
CELLS_AT_ONCE = 8_000_000


class SubjectDays(NamedTuple):
    """A row for each day of each of some subjects, in order of subject and then day."""

    subjects: Whole
    days: Whole
    """Rows on the cohort's day axis."""
    cells: Whole
    """By [row, sum]. The first sum counts its rolls."""


def subject_days(
    data: CohortData, keys: Whole, table: str, key: str, cells: str, size: int
) -> Iterator[SubjectDays]:
    """Every subject of a row table, some at a time. Subjects are places in `keys`.

    `key` is the SQL for a row's key, and `cells` for its `size` sums, as columns or as one list.
    """
    ((rows,),) = data.games.query(f"SELECT count(*) FROM {table} WHERE {{cohort}}").fetchall()
    parts, days = 1 + rows * size // CELLS_AT_ONCE, data.sums.days
    subjects = pa.array(keys)
    for part in range(parts if len(keys) else 0):
        found = data.games.query(
            f"SELECT {key} AS key, day, {cells} FROM {table} "
            "WHERE {cohort} AND key % $parts = $part",
            parts=parts,
            part=part,
        ).to_arrow_table()
        if not len(found):
            continue
        sums = np.column_stack([_as_columns(column) for column in found.columns[2:]])
        subject = pc.index_in(found["key"], subjects).fill_null(-1).to_numpy().astype(np.int64)
        day = found["day"].to_numpy()
        # Left out are refused facts, and the rows of games that were taken back, which cancel.
        kept = np.flatnonzero((subject >= 0) & np.isin(day, days))
        places = subject * len(days) + np.searchsorted(days, day)
        places, sums = _add_alike(places, sums, kept[np.argsort(places[kept])])
        yield SubjectDays(places // len(days), places % len(days), sums)


def _as_columns(column: pa.ChunkedArray) -> Whole:
    flat = pc.list_flatten(column) if pa.types.is_list(column.type) else column
    return np.asarray(flat.to_numpy()).reshape(len(column), -1)


@njit(cache=True, nogil=True)
def _add_alike(places: Whole, cells: Whole, order: Whole) -> tuple[Whole, Whole]:
    distinct, sums = np.empty_like(order), np.zeros((len(order), cells.shape[1]), np.int64)
    last = -1
    for row in order:
        if last < 0 or places[row] != distinct[last]:
            last += 1
            distinct[last] = places[row]
        for cell in range(cells.shape[1]):
            sums[last, cell] += cells[row, cell]
    return distinct[: last + 1], sums[: last + 1]


class SubjectScan:
    """What has been seen of subjects with these `weights`, over so many `days`."""

    def __init__(self, weights: Floats, days: int) -> None:
        self._log_weights, self._days = np.log(weights), days
        self._since, self._margins = np.full(len(weights), days), np.zeros(len(weights))
        self.peaks = np.full(len(weights), -np.inf)
        """Each one's highest lead."""
        self.first_row = days

    def follow(self, rows: SubjectDays, leads: Floats) -> None:
        """`rows` hold all the days of their subjects; see `stats.standing_out` for `leads`."""
        self.first_row = int(rows.days[rows.cells[:, 0] > 0].min(initial=self.first_row))
        np.maximum.at(self.peaks, rows.subjects, leads)
        margins = leads + self._log_weights[rows.subjects] - LOG_STANDS_OUT
        out = np.flatnonzero(margins >= 0)
        subjects, firsts = np.unique(rows.subjects[out], return_index=True)
        self._since[subjects], self._margins[subjects] = (
            rows.days[out[firsts]],
            margins[out[firsts]],
        )

    def counted(self, shown: Whole) -> tuple[Whole, Whole]:
        """Those who stood out or are `shown` anyway, and the day's row from which each counts."""
        out = np.flatnonzero(self._since < self._days)
        out = out[np.lexsort((-self._margins[out], self._since[out]))[:MOST_STANDING_OUT]]
        chosen = np.union1d(out, shown)
        return chosen, np.where(np.isin(chosen, out), self._since[chosen], self._days)
