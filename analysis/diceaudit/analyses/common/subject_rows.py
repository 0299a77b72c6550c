"""Reads a row table by subject, such as a player, a group or a game, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.stats.sums import Whole
from diceaudit.store.cohort import CohortGames

BYTES_AT_ONCE = 44_000_000
FEW_ROWS = 65_536
"""So many are read without first being counted."""


class SubjectDays(NamedTuple):
    """All the rows of some subjects, in order of subject and then day."""

    subjects: Whole
    """From 0, with none left out."""
    days: Whole
    """Rows on the cohort's day axis."""
    cells: NDArray[Any]
    """By [row, sum]."""

    @property
    def firsts(self) -> Whole:
        """Each subject's first row."""
        return np.flatnonzero(np.diff(self.subjects, prepend=-1))

    def by_day(self) -> "SubjectDays":
        """With one row for each day of a subject."""
        changes = np.diff(self.subjects, prepend=-1) | np.diff(self.days, prepend=-1)
        starts = np.flatnonzero(changes)
        cells = np.add.reduceat(self.cells, starts) if len(starts) < len(changes) else self.cells
        return SubjectDays(self.subjects[starts], self.days[starts], cells)

    def kept(self, rows: NDArray[np.bool_]) -> tuple[Whole, "SubjectDays"]:
        """The subjects that have any of these rows, and the rows, numbered afresh."""
        subjects = self.subjects[rows]
        new = np.diff(subjects, prepend=-1) > 0
        cells = self.cells if rows.all() else self.cells[rows]
        return subjects[new], SubjectDays(np.cumsum(new) - 1, self.days[rows], cells)


@dataclass(frozen=True)
class SubjectRows:
    table: str
    subject: str
    cells: str
    """SQL for a row's subject, and for its sums, as columns or lists."""
    kind: type[np.number] = np.int64
    by_game: bool = False
    """A day's rows are left apart, not added up."""
    order: str = ""
    """SQL for their order within a day, where that matters."""

    def parts(
        self,
        games: CohortGames,
        days: Whole,
        condition: str = "true",
        source: str = "",
        subject_bytes: int = 0,
    ) -> Iterator[tuple[pa.Array, SubjectDays]]:
        """Some subjects at a time, with their names. Each is to take `subject_bytes` more."""
        rows = f"FROM {source or self.table} WHERE {{cohort}} AND {condition}"
        select = f"SELECT {self.subject} AS subject, day, {self.cells} {rows}"
        order = f"ORDER BY {self.order}" * bool(self.order)
        first = games.query(f"{select} {order} LIMIT {FEW_ROWS + 1}").to_arrow_table()
        if len(first) <= FEW_ROWS:
            yield from self._sorted(first, days)
            return
        counted = games.query(f"SELECT count(*), approx_count_distinct({self.subject}) {rows}")
        ((count, subjects),) = counted.fetchall()
        parts = 1 + (count * first.nbytes // len(first) + subjects * subject_bytes) // BYTES_AT_ONCE
        for part in range(parts):
            sql = f"{select} AND hash({self.subject}) % {parts} = {part} {order}"
            yield from self._sorted(games.query(sql).to_arrow_table(), days)

    def of(
        self, data: CohortData, names: pa.Array, chosen: Whole
    ) -> Iterator[tuple[Whole, SubjectDays]]:
        """Some of the `chosen` at a time. Both they and what comes back are places in `names`."""
        if not len(chosen):
            return
        wanted, among = names.take(chosen), f"{self.subject} IN (FROM wanted)"
        with data.games.seeing(wanted=pa.table({"subject": wanted})):
            for found, rows in self.parts(data.games, data.sums.days, among):
                yield chosen[pc.index_in(found, wanted).to_numpy()], rows

    def cells_by_day(self, data: CohortData, names: pa.Array, size: int) -> Whole:
        """By [day, place in `names`, sum]."""
        cells = np.zeros((len(data.sums.days), len(names), size), np.int64)
        for places, rows in self.of(data, names, np.arange(len(names))):
            cells[rows.days, places[rows.subjects]] = rows.cells
        return cells

    def _sorted(self, found: pa.Table, axis: Whole) -> list[tuple[pa.Array, SubjectDays]]:
        """One part, or none. A generator would keep the table alive while the part is used."""
        # The rows of games that were taken back cancel, and may be all that a day had.
        day = found["day"].to_numpy()
        order = np.flatnonzero(np.isin(day, axis))
        if not len(order):
            return []
        encoded = found["subject"].combine_chunks().dictionary_encode()
        subjects, days = encoded.indices.to_numpy().astype(np.int64), np.searchsorted(axis, day)
        order = order[np.argsort((subjects * len(axis) + days)[order], kind="stable")]
        columns = [_as_columns(column) for column in found.columns[2:]]
        cells = np.concatenate(columns, axis=1, dtype=self.kind, casting="unsafe").take(order, 0)
        rows = SubjectDays(subjects[order], days[order], cells)
        live = np.ones(len(order), np.bool_)
        if not self.by_game:
            rows = rows.by_day()
            live = np.asarray(rows.cells.any(axis=1))
        left, rows = rows.kept(live)
        return [(encoded.dictionary.take(left), rows)] if len(left) else []


def _as_columns(column: pa.ChunkedArray) -> NDArray[Any]:
    flat = pc.list_flatten(column) if pa.types.is_list(column.type) else column
    return np.asarray(flat.to_numpy()).reshape(len(column), -1)
