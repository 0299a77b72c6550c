"""Catanova's SQLite journal, read a few rooms at a time."""

import multiprocessing
import sqlite3
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

from diceaudit.errors import InputError
from diceaudit.sources.contract import Hints, Reader, Reading, Source
from diceaudit.sources.formats import parsing
from diceaudit.sources.formats.catanova.database import Journal, steady_copy
from diceaudit.sources.formats.catanova.game import FORMAT
from diceaudit.sources.formats.catanova.rooms import read_rooms

ROOMS_AT_ONCE = 100
PARALLEL_FROM_BYTES = 128 << 20
"""A smaller journal is read before other processes would have started."""


def recognises(source: Source) -> bool:
    """Any SQLite file, so that another database is told how to give its rolls."""
    return source.head.startswith(b"SQLite format 3\0")


def read(source: Source, hints: Hints) -> Iterator[Reading]:
    try:
        with parsing.refusing_damage(source, "a Catanova journal"), steady_copy(source) as path:
            with Journal(path) as journal:
                _require_journal(source, journal, path)
                batches = list(journal.room_ranges(ROOMS_AT_ONCE))
            if hints.threads > 1 and path.stat().st_size >= PARALLEL_FROM_BYTES:
                yield from _in_parallel(path, batches, hints.threads)
            else:
                yield from (read_rooms(path, *batch) for batch in batches)
    except sqlite3.Error as error:
        raise InputError(
            f"{source.label} is an SQLite database that is cut short or damaged ({error}). "
            "Take a new backup."
        ) from error


def _require_journal(source: Source, journal: Journal, path: Path) -> None:
    if not journal.has("game_events", "room_id", "revision", "public_entry", "state_hash"):
        if journal.has("games", "room_id", "state"):
            raise InputError(
                f"{source.label} holds no rolls: it is from a Catanova that kept no journal."
            )
        from diceaudit.sources.databases.starter import starter  # Slow to import.

        # One that was packed or piped has no lasting path.
        own = source.label if Path(source.label) == source.path else "PATH"
        raise InputError(
            f"{source.label} is an SQLite database, but not a Catanova journal. "
            + starter(path, own)
        )
    if not next(journal.room_ranges(1), None):
        raise InputError(f"{source.label} holds no rolls: its journal is empty.")


def _in_parallel(path: Path, batches: list[tuple[str, str]], workers: int) -> Iterator[Reading]:
    """In order, with few batches in hand at once."""
    pending: deque[Future[Reading]] = deque()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        for batch in batches:
            pending.append(pool.submit(read_rooms, path, *batch))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


READER = Reader(FORMAT, recognises, read)
