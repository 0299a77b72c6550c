"""The tables that scoring fills. They hold nothing that cannot be rebuilt from `games`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from diceaudit.stats.sums import Sums
from diceaudit.store.connection import view_parquet
from diceaudit.tallies.groups import EVENT_SUMS

SUMS = pa.schema(
    [
        ("rule", pa.string()),
        ("name", pa.string()),
        ("day", pa.int32()),
        ("shape", pa.list_(pa.int32())),
        ("cells", pa.binary()),
    ]
)
_CODEC = pa.Codec("lz4_raw")

BY_GAME = {
    "faults": "day INTEGER, kind VARCHAR, roll BIGINT, reason VARCHAR",
    "stretch_keys": "day INTEGER, keys BIGINT[]",
    "player_sums": "day INTEGER, player VARCHAR, " + ", ".join(f"{n} BIGINT" for n in EVENT_SUMS),
}
"""Tables with rows that belong to one game, and their columns after `rule` and `game_id`."""
GROUP_SUMS = "group_sums"
"""Only ever added to: a game that is taken back out adds negative rows."""


@dataclass(frozen=True)
class ShardFiles:
    """What one scoring job leaves in its folder."""

    folder: Path

    @property
    def sums(self) -> Path:
        return self.folder / "sums.parquet"

    @property
    def retracted(self) -> Path:
        """The ids of games whose stored rows no longer hold."""
        return self.folder / "retracted.parquet"

    def rows(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"


def reset_scores(connection: DuckDBPyConnection) -> None:
    connection.execute(
        "CREATE OR REPLACE TABLE day_sums"
        " (rule VARCHAR, name VARCHAR, day INTEGER, shape INTEGER[], cells BLOB)"
    )
    connection.execute(
        f"CREATE OR REPLACE TABLE {GROUP_SUMS}"
        " (rule VARCHAR, fact VARCHAR, value VARCHAR, day INTEGER, trials BIGINT, cells BIGINT[])"
    )
    for table, columns in BY_GAME.items():
        connection.execute(
            f"CREATE OR REPLACE TABLE {table} (rule VARCHAR, game_id VARCHAR, {columns})"
        )


def add_scores(connection: DuckDBPyConnection, folders: Iterable[Path]) -> None:
    """Applies scored shards. Every retraction goes before any addition."""
    shards = [ShardFiles(folder) for folder in folders]
    if retracted := [shard.retracted for shard in shards if shard.retracted.exists()]:
        view_parquet(connection, "retracted", retracted)
        for table in BY_GAME:
            connection.execute(f"DELETE FROM {table} WHERE game_id IN (FROM retracted)")
    for table in (*BY_GAME, GROUP_SUMS):
        if files := [shard.rows(table) for shard in shards if shard.rows(table).exists()]:
            view_parquet(connection, "scored", files)
            connection.execute(f"INSERT INTO {table} FROM scored")
    rows = pa.concat_tables([SUMS.empty_table(), *(pq.read_table(shard.sums) for shard in shards)])
    for rule in rows["rule"].unique().to_pylist():
        _add_sum_rows(connection, rule, rows.filter(pc.field("rule") == rule))


def add_rows(connection: DuckDBPyConnection, table: str, rows: pa.Table) -> None:
    connection.from_arrow(rows).insert_into(table)


def with_rule(rule: str, rows: pa.Table) -> pa.Table:
    return rows.add_column(0, "rule", pa.repeat(pa.scalar(rule), len(rows)))


def read_sums(connection: DuckDBPyConnection, rule: str) -> Sums:
    """Only days that still have games."""
    sums = from_rows(connection.sql("FROM day_sums WHERE rule = ?", params=[rule]).to_arrow_table())
    return sums.on(sums["games"] > 0) if len(sums.days) else sums


def _add_sum_rows(connection: DuckDBPyConnection, rule: str, rows: pa.Table) -> None:
    touched = "rule = ? AND day IN (SELECT unnest(?::INTEGER[]))"
    parameters = [rule, rows["day"].unique().to_pylist()]
    stored = connection.sql(f"FROM day_sums WHERE {touched}", params=parameters).to_arrow_table()
    total = from_rows(pa.concat_tables([stored.cast(SUMS), rows]))
    connection.execute(f"DELETE FROM day_sums WHERE {touched}", parameters)
    add_rows(connection, "day_sums", to_rows({rule: total}))


def to_rows(sums_by_rule: Mapping[str, Sums]) -> pa.Table:
    """A row for each name and day. A day of zeros needs none."""
    rows = [
        (rule, name, int(sums.days[row]), array.shape[1:], _packed(array[row]))
        for rule, sums in sums_by_rule.items()
        for name, array in sums.arrays.items()
        for row in np.flatnonzero(array.reshape(len(array), -1).any(axis=1))
    ]
    return pa.table([list(column) for column in zip(*rows, strict=True)] or [[]] * 5, schema=SUMS)


def from_rows(rows: pa.Table) -> Sums:
    """The total of one rule's rows."""
    days, slots = np.unique(rows["day"].to_numpy().astype(np.int64), return_inverse=True)
    arrays: dict[str, np.ndarray] = {}
    columns = (rows[name].to_pylist() for name in ("name", "shape", "cells"))
    for slot, name, shape, cells in zip(slots.tolist(), *columns, strict=True):
        if name not in arrays:
            arrays[name] = np.zeros((len(days), *shape), np.int64)
        plain = _CODEC.decompress(cells, arrays[name][slot].nbytes)
        arrays[name][slot] += np.frombuffer(plain, "<i8").reshape(shape)
    return Sums(days, dict(sorted(arrays.items())))


def _packed(cells: np.ndarray) -> bytes:
    return bytes(_CODEC.compress(np.ascontiguousarray(cells, "<i8").data, asbytes=True))
