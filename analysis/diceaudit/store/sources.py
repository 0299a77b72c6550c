"""The files that were read: one source for each distinct content, wherever it has been seen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class StoredSource:
    """A row of `sources`."""

    source_id: int
    label: str
    sha256: str
    bytes: int
    name: str
    options: str
    reading_key: str
    format: str = ""
    games: int = 0
    notes: tuple[str, ...] = ()
    problem: str | None = None
    skipped: tuple[str, ...] = ()
    counts_from_zero: bool = False
    openings: tuple[int, ...] = ()


class StoredFile(NamedTuple):
    path: str
    stamp: str
    source_id: int


PROBLEMS = pa.schema(
    [("source_id", pa.int32())]
    + [(name, pa.string()) for name in ("kind", "check_name", "game_id", "place", "reason")]
)


WAITING = "waiting"
"""The `check_name` of a conflict that a file yet to come may settle."""


class Problem(NamedTuple):
    """A row of `problems`."""

    source_id: int
    kind: str
    check_name: str | None
    game_id: str
    place: str
    reason: str


class Examined(NamedTuple):
    """A row of `inspections`."""

    source_id: int
    check_name: str
    examined: int


def problem_table(problems: Iterable[Problem]) -> pa.Table:
    return pa.Table.from_pylist([problem._asdict() for problem in problems], PROBLEMS)


def read_sources(connection: DuckDBPyConnection) -> dict[int, StoredSource]:
    names = ", ".join(column.name for column in fields(StoredSource))
    rows = connection.sql(f"SELECT {names} FROM sources").fetchall()
    return {
        row[0]: StoredSource(*(tuple(cell) if isinstance(cell, list) else cell for cell in row))  # type: ignore[arg-type]
        for row in rows
    }


def read_files(connection: DuckDBPyConnection) -> dict[str, StoredFile]:
    return {row[0]: StoredFile(*row) for row in connection.sql("FROM files").fetchall()}


def sources_with(connection: DuckDBPyConnection, kind: str) -> set[int]:
    """The sources that have a problem of this kind."""
    rows = connection.execute("SELECT DISTINCT source_id FROM problems WHERE kind = ?", [kind])
    return {source_id for (source_id,) in rows.fetchall()}


def sources_waiting(connection: DuckDBPyConnection) -> set[int]:
    rows = connection.execute(
        "SELECT DISTINCT source_id FROM problems WHERE kind = 'conflict' AND check_name = ?",
        [WAITING],
    )
    return {source_id for (source_id,) in rows.fetchall()}


def sources_sharing(connection: DuckDBPyConnection) -> set[int]:
    """The sources of games that other sources have shown too."""
    rows = connection.sql("SELECT DISTINCT source_id FROM games WHERE shared")
    return {source_id for (source_id,) in rows.fetchall()}


def put_sources(connection: DuckDBPyConnection, sources: Sequence[StoredSource]) -> None:
    delete_for(connection, "sources", [source.source_id for source in sources])
    _insert(connection, "sources", [vars(source) for source in sources])


def put_files(
    connection: DuckDBPyConnection, files: Sequence[StoredFile], moved: Sequence[str]
) -> None:
    paths = [*moved, *(file.path for file in files)]
    connection.register("paths", pa.table({"path": pa.array(paths, pa.string())}))
    connection.execute("DELETE FROM files WHERE path IN (FROM paths)")
    _insert(connection, "files", [file._asdict() for file in files])


def put_inspections(connection: DuckDBPyConnection, inspections: Sequence[Examined]) -> None:
    _insert(connection, "inspections", [inspection._asdict() for inspection in inspections])


def clear_problems_of(connection: DuckDBPyConnection, source_ids: Sequence[int]) -> None:
    for table in ("problems", "inspections"):
        delete_for(connection, table, source_ids)


def retire(connection: DuckDBPyConnection, gone: Sequence[int]) -> None:
    """Forgets what no longer matters about files that were mended, replaced or removed."""
    spent = connection.sql(
        """
        SELECT source_id FROM sources ANTI JOIN games USING (source_id)
        WHERE source_id NOT IN (SELECT source_id FROM files)
            OR problem IS NOT NULL AND list_contains(?::INTEGER[], source_id)
        """,
        params=[list(gone)],
    ).fetchall()
    for table in ("sources", "files", "problems", "inspections"):
        delete_for(connection, table, [source_id for (source_id,) in spent])
    connection.execute(
        """
        DELETE FROM problems
        WHERE (list_contains(?::INTEGER[], source_id) OR source_id NOT IN (
            SELECT source_id FROM files
        )) AND (kind = 'conflict' OR kind = 'rejected' AND game_id IN (SELECT game_id FROM games))
        """,
        [list(gone)],
    )


def delete_for(connection: DuckDBPyConnection, table: str, source_ids: Sequence[int]) -> None:
    if source_ids:
        connection.register("ids", pa.table({"source_id": pa.array(source_ids, pa.int32())}))
        connection.execute(f"DELETE FROM {table} WHERE source_id IN (FROM ids)")


def _insert(connection: DuckDBPyConnection, table: str, rows: list[dict[str, object]]) -> None:
    if rows:
        connection.register("new_rows", pa.Table.from_pylist(rows))
        connection.execute(f"INSERT INTO {table} BY NAME FROM new_rows")
