"""Games on their way between jobs, as Parquet files small enough to hold in memory."""

from collections.abc import Iterable
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from diceaudit.pipeline.run_folder import Part

PART_BYTES = 24 << 20
PARTS_PER_SHARD = 100_000
_RECORDS_PER_PART = 1 << 24
_TABLES_BEFORE_JOINING = 256


class PartWriter:
    """Writes `STORED` games with `sign`, for scoring, and `part` and `record`, for merging."""

    def __init__(
        self, stem: Path, sign: int = 1, shard: int = 0, background: Executor | None = None
    ) -> None:
        """With `background`, each part is written while the next is gathered."""
        self._background = background
        self._writing: Future[int] | None = None
        self._stem, self._sign, self._first = stem, sign, shard * PARTS_PER_SHARD
        self._parts: list[Part] = []
        self._waiting: list[pa.Table] = []
        self._bytes = 0

    def add(self, games: pa.Table) -> None:
        if not len(games):
            return
        row_bytes = games.nbytes / len(games)
        while len(games):
            fitting = games.slice(0, int((PART_BYTES - self._bytes) / row_bytes) + 1)
            games = games.slice(len(fitting))
            self._waiting.append(fitting)
            self._bytes += int(row_bytes * len(fitting))
            if self._bytes >= PART_BYTES:
                self._write()
        # A tiny table costs far more than its data.
        if len(self._waiting) >= _TABLES_BEFORE_JOINING:
            self._waiting = [pa.concat_tables(self._waiting).combine_chunks()]

    def finish(self) -> list[Part]:
        if self._waiting:
            self._write()
        self._wait()
        return self._parts

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self) -> None:
        games, number = pa.concat_tables(self._waiting), self._first + len(self._parts)
        self._waiting, self._bytes = [], 0
        for name, values in [
            ("sign", np.full(len(games), self._sign, np.int8)),
            ("part", np.full(len(games), number, np.int32)),
            ("record", number * _RECORDS_PER_PART + np.arange(len(games))),
        ]:
            games = games.append_column(name, pa.array(values))
        path = f"{self._stem}-{number}.parquet"
        self._wait()
        if self._background:
            self._writing = self._background.submit(
                write_batches, Path(path), games.schema, [games]
            )
        else:
            write_batches(Path(path), games.schema, [games])
        self._parts.append(Part(path, number, len(games), pc.sum(games["rolls"]).as_py()))


def write_batches(
    path: Path, schema: pa.Schema, batches: Iterable[pa.Table | pa.RecordBatch]
) -> int:
    """Returns the number of rows. The files live for one run, so speed matters and size little."""
    repetitive = [name for name in ("format", "mode", "rule", "given_rule") if name in schema.names]
    rows = 0
    with pq.ParquetWriter(
        path, schema, compression="snappy", use_dictionary=repetitive, write_statistics=False
    ) as writer:
        for batch in batches:
            writer.write(batch)
            rows += len(batch)
    return rows
