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
class Fetch:
    kind: str
    has_rows: bool
    whole: bool
    mark: str = ""
    """For the next fetch: what was asked, and how far `changed` had got."""
    notes: tuple[str, ...] = ()


def label_of(name: str) -> str:
    return f"database {name}"


def fetch(
    name: str,
    database: Database,
    columns: Mapping[str, str],
    path: Path,
    last_mark: str = "",
    reads_as_usual: Callable[[], bool] = lambda: True,
) -> Fetch:
    address = address_of(database.url, database.folder, label_of(name))
    with open_snapshot(address, label_of(name)) as snapshot:
        result = QueryResult(snapshot, database, columns)
        if not (result.changed and result.game):
            return Fetch(address.kind, result.write(path), True, "", result.notes)
        changed = ChangedColumn(result, database.overlap)
        asked = [address.identity, database.query, result.changed, changed.is_time]
        key = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
        last_key, _, last_value = last_mark.partition(" ")
        mark = Decimal(last_value) if last_key == key else None
        games, top = None, changed.highest(mark)
        if mark is not None and top is None:  # It has gone back, as when a backup is restored.
            top = changed.highest(None)
        elif mark is not None:
            games = _games(result, changed.since(mark))
        has_rows = result.write(path, games)
        if mark is not None and games and len(games) < FEW_GAMES and not reads_as_usual():
            games = _games(result, f"{changed.since(mark)} OR {changed.among_latest(CONTEXT_ROWS)}")
            has_rows = result.write(path, games)
        new_mark = "" if top is None else f"{key} {top}"
        return Fetch(address.kind, has_rows, games is None, new_mark, result.notes)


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
        return Fetch(snapshot.kind, True, ids is None, notes=result.notes)


def _games(result: QueryResult, condition: str) -> list[str] | None:
    games = result.games_where(condition, MOST_GAMES + 1)
    return games if len(games) <= MOST_GAMES else None
