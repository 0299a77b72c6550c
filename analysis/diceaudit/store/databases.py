"""A database is one source for good, which each fetch amends. Its mark is kept in `meta`."""

import json
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from diceaudit.rolls.event_die import IS_SERIES
from diceaudit.store.connection import view_parquet
from diceaudit.store.sources import StoredSource


def mark_key(name: str) -> str:
    return f"mark of {name}"


def database_of(source: StoredSource) -> str | None:
    """Its name in the config; None for a file."""
    name: str | None = json.loads(source.reading_key).get("database")
    return name


def clear_fetched_problems(
    connection: DuckDBPyConnection, source_ids: Sequence[int], files: Sequence[Path]
) -> None:
    """Of the games in these parts and lists of problems. Those of other games still stand."""
    for file in files:
        view_parquet(connection, "fetched", [file])
        connection.execute(
            """
            DELETE FROM problems USING fetched
            WHERE list_contains(?::INTEGER[], problems.source_id)
                AND problems.source_id = fetched.source_id AND problems.game_id = fetched.game_id
            """,
            [list(source_ids)],
        )


def recount(connection: DuckDBPyConnection, source_id: int) -> None:
    """From what is stored, so that it makes no difference how the fetches fell."""
    for statement in _RECOUNT:
        connection.execute(statement, [source_id])


_RECOUNT = (
    f"""
    UPDATE sources SET games = (
        SELECT count(*) FROM games WHERE source_id = $1 AND NOT {IS_SERIES}
    ) + (
        SELECT count(DISTINCT game_id) FROM problems WHERE source_id = $1 AND kind = 'rejected'
    ) WHERE source_id = $1
    """,
    "DELETE FROM inspections WHERE source_id = $1",
    """
    INSERT INTO inspections
    SELECT DISTINCT $1, check_name, (
        SELECT coalesce(sum(rolls), 0) FROM games WHERE source_id = $1
    ) FROM problems WHERE source_id = $1 AND kind = 'failed'
    """,
)
