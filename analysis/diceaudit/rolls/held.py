"""Holds the rows of a game that is still going on, and joins them in little memory."""

import pickle
import tempfile
from collections import defaultdict
from typing import IO

import numpy as np
import pyarrow as pa

from diceaudit.rolls.columns import is_coded, whole_column

ROWS_IN_MEMORY = 500_000


class HeldRows:
    """Many rows wait in a scratch file, as joining them in memory would hold them twice."""

    def __init__(self) -> None:
        self._tables: list[pa.Table] = []
        self._count = 0
        self._spill: IO[bytes] | None = None
        self._places: dict[str, list[int]] = defaultdict(list)

    def __len__(self) -> int:
        return self._count

    @property
    def is_long(self) -> bool:
        return self._count > ROWS_IN_MEMORY

    def add(self, table: pa.Table) -> None:
        self._tables.append(table)
        self._count += len(table)
        if self.is_long:
            self._spill = self._spill or tempfile.TemporaryFile()  # noqa: SIM115 - see `close`
            for held in self._tables:
                for name in held.column_names:
                    self._places[name].append(self._spill.tell())
                    pickle.dump(whole_column(held, name), self._spill, pickle.HIGHEST_PROTOCOL)
            self._tables = []

    def take(self) -> pa.Table:
        """All the rows, which are then no longer held."""
        if spill := self._spill:
            rows = pa.table({name: _joined(spill, at) for name, at in self._places.items()})
        else:
            rows = pa.concat_tables(self._tables)
        self.close()
        return rows

    def close(self) -> None:
        if self._spill:
            self._spill.close()
        self._tables, self._count, self._spill = [], 0, None
        self._places.clear()


def _joined(spill: IO[bytes], places: list[int]) -> pa.Array:
    pieces = []
    for place in places:
        spill.seek(place)
        pieces.append(pickle.load(spill))
    # The system gives zeros no memory until they are written to.
    column = pa.chunked_array(pieces)
    size, kind = len(column), column.type
    if column.null_count == size:
        zeros = pa.py_buffer(np.zeros(size + 1, np.int64))
        return pa.Array.from_buffers(kind, size, [zeros] * kind.num_buffers, size)
    if is_coded(column):
        values = pa.concat_arrays(
            [piece.dictionary.take(piece.indices.unique()) for piece in pieces]
        )
        if len(values.unique()) == 1:
            return pa.DictionaryArray.from_arrays(np.zeros(size, np.int32), values[:1], safe=False)
    return pa.concat_arrays(pieces)
