"""Fetches whole games from a database: all of them, or each one that has a changed row."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from diceaudit.config import Database
from diceaudit.errors import InputError
from diceaudit.sources.databases.address import address_of
from diceaudit.sources.databases.changes import ChangedColumn
from diceaudit.sources.databases.result import QueryResult
from diceaudit.sources.databases.snapshot import open_snapshot

MOST_GAMES = 250_000
"""If more have changed, their ids would make too long a query, and all are fetched."""
FEW_GAMES, CONTEXT_ROWS = 500, 50_000
"""So few games may not show how their table is kept, as whether its seats count from 0."""


@dataclass(frozen=True)
class Mark:
    """How far a fetch got."""

    place: str = ""
    """A digest of the URL, less its password."""
    question: str = ""
    """A digest of the query and its `changed`."""
    value: str | None = None
    """The highest of `changed`, as a number."""


@dataclass(frozen=True)
class Fetch:
    kind: str
    has_rows: bool
    whole: bool
    notes: tuple[str, ...]
    mark: Mark = Mark()


def label_of(name: str) -> str:
    return f"database {name}"


def fetch(
    name: str,
    database: Database,
    columns: Mapping[str, str],
    path: Path,
    last: Mark,
    reads_as_usual: Callable[[], bool] = lambda: True,
) -> Fetch:
    """Writes the rows to `path`, if there are any."""
    address = address_of(database.url, database.folder, label_of(name))
    place = _digest(address.identity)
    with open_snapshot(address, label_of(name)) as snapshot:
        result = QueryResult(snapshot, database, columns)
        if not (result.changed and result.game):
            return Fetch(address.kind, result.write(path), True, result.notes, Mark(place))
        changed = ChangedColumn(result, database.overlap)
        question = _digest(database.query, result.changed, changed.is_time)
        games = top = None
        if last.value and (last.place, last.question) == (place, question):
            since = changed.since(Decimal(last.value))
            # If no row reaches the mark, the database has gone back, as to a backup.
            if (top := changed.highest(Decimal(last.value))) is not None:
                games = _games(result, since)
        top = changed.highest(None) if top is None else top
        has_rows = result.write(path, games)
        if games and len(games) < FEW_GAMES and not reads_as_usual():
            games = _games(result, f"{since} OR {changed.among_latest(CONTEXT_ROWS)}")
            has_rows = result.write(path, games)
        mark = Mark(place, question, None if top is None else str(top))
        return Fetch(address.kind, has_rows, games is None, result.notes, mark)


def preview(
    name: str, database: Database, columns: Mapping[str, str], path: Path, games: int | None
) -> Fetch:
    """Writes all the games, or so many of them."""
    label = label_of(name)
    with open_snapshot(address_of(database.url, database.folder, label), label) as snapshot:
        result = QueryResult(snapshot, database, columns)
        if result.changed:
            ChangedColumn(result, database.overlap)  # It refuses what a run would.
        ids = result.games_where("1 = 1", games) if games and result.game else None
        if not result.write(path, ids):
            raise InputError(f"{label}: its query gives no rows. Check its WHERE and its joins.")
        return Fetch(snapshot.kind, True, ids is None, result.notes)


def _games(result: QueryResult, condition: str) -> list[str] | None:
    games = result.games_where(condition, MOST_GAMES + 1)
    return games if len(games) <= MOST_GAMES else None


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
