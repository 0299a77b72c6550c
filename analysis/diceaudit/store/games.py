"""Games as the store holds them: the games table, with each game's source and rule."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import GAMES
from diceaudit.store.connection import count_rows

ORIGIN = pa.schema([("source_id", pa.int32()), ("shared", pa.bool_()), ("given_rule", pa.string())])
ASSIGNED = pa.schema(
    [
        ("rule", pa.string()),
        ("rule_assumed", pa.bool_()),
        ("set_aside_by", pa.string()),
        ("set_aside_place", pa.string()),
        ("set_aside_reason", pa.string()),
    ]
)
STORED = pa.schema([*GAMES, ("day", pa.int32()), ("rolls", pa.int32()), *ORIGIN, *ASSIGNED])

BATCH_GAMES = 16_384


def as_stored(games: pa.Table, **columns: Any) -> pa.Table:
    """The games in the `STORED` shape, given whole columns or single values for the rest."""
    columns = {
        "day": Rolls(games).days.astype(np.int32),
        "rolls": pc.binary_length(games["totals"]),
        "shared": False,
        "rule_assumed": False,
        **{name: games[name] for name in games.column_names if name not in ("day", "rolls")},
        **columns,
    }
    arrays = []
    for column in STORED:
        value = columns.get(column.name)
        if isinstance(value, np.ndarray | list):
            value = pa.array(value, column.type)
        elif not isinstance(value, pa.Array | pa.ChunkedArray):
            value = pa.repeat(pa.scalar(value, column.type), len(games))
        arrays.append(value)
    return pa.Table.from_arrays(arrays, schema=STORED)


def insert_games(
    connection: DuckDBPyConnection, games: pa.Table, rule: str, assumed: bool = False
) -> None:
    """Adds games under a rule's canonical name, unscored and without looking for duplicates."""
    append_games(connection, as_stored(games, rule=rule, rule_assumed=assumed))


def append_games(connection: DuckDBPyConnection, stored: pa.Table) -> None:
    # By name, since migrations add their columns at the end.
    connection.from_arrow(stored).query("added", "INSERT INTO games BY NAME FROM added")


def fetch_games(connection: DuckDBPyConnection, ids: Iterable[str]) -> pa.Table:
    """Those of the games that are stored, by id: the `STORED` columns and their file, `source`."""
    found = connection.sql(
        """
        SELECT games.*, sources.label AS source
        FROM games LEFT JOIN sources USING (source_id)
        WHERE game_id IN (SELECT unnest(?::VARCHAR[])) ORDER BY game_id
        """,
        params=[list(ids)],
    ).to_arrow_table()
    schema = STORED.append(pa.field("source", pa.string()))
    return found.select(schema.names).cast(schema)


def stored_among(connection: DuckDBPyConnection, ids: str) -> str:
    """SQL for the games whose `game_id` is in the relation `ids`.

    It names their days, or DuckDB would unpack the rolls of every game before comparing ids.
    """
    among = f"FROM games SEMI JOIN {ids} USING (game_id)"
    days = [day for (day,) in connection.sql(f"SELECT DISTINCT day {among}").fetchall()]
    return f"{among} WHERE day IN {tuple(days)}" if days else "FROM games LIMIT 0"


def stream_games(
    connection: DuckDBPyConnection,
    query: str,
    parameters: Sequence[Any] = (),
    schema: pa.Schema = STORED,
) -> Iterator[pa.Table]:
    """A query's rows, a batch at a time. The connection is busy meanwhile."""
    columns = ", ".join(schema.names)
    result = connection.sql(f"SELECT {columns} FROM ({query})", params=list(parameters) or None)
    for batch in result.arrow(BATCH_GAMES):
        yield pa.Table.from_batches([batch]).cast(schema)


def count_games(connection: DuckDBPyConnection) -> int:
    """Including those that are set aside."""
    return count_rows(connection, "games")
