"""Read-only access to a Catanova database of any generation."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

from diceaudit.errors import InputError
from diceaudit.sources.contract import Source
from diceaudit.sources.limits import MAX_DOCUMENT_BYTES


class EventRow(NamedTuple):
    """A row of `game_events`. Text comes as bytes, and a column that the file lacks as None."""

    room_id: bytes
    revision: int
    command_id: bytes | None
    actor: bytes | None
    action: bytes | None
    previous_hash: bytes | None
    state_hash: bytes | None
    state: bytes | None
    public_entry: bytes | None
    actor_kind: bytes | None
    participants: bytes | None
    state_z: bytes | None
    board_hash: bytes | None


@contextmanager
def steady_copy(source: Source) -> Iterator[Path]:
    """A file that holds the whole database and stays as it is while it is read."""
    path = source.path.resolve()
    log = path.with_name(f"{path.name}-wal")
    if not log.exists():
        before = path.stat()
        yield path
        after = path.stat()
        if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
            raise InputError(f"{source.label} changed while it was read. Audit a backup of it.")
        return
    with TemporaryDirectory(prefix="diceaudit-") as folder:
        copy = Path(folder, "journal.sqlite")
        if path.with_name(f"{path.name}-shm").exists():
            # A server may be writing. SQLite's backup takes one consistent snapshot.
            live = sqlite3.connect(f"{path.as_uri()}?mode=ro&readonly_shm=1", uri=True)
            with closing(live), closing(sqlite3.connect(copy)) as target:
                live.backup(target)
        else:
            # Opening it in place would leave an index of the log beside it.
            shutil.copyfile(path, copy)
            shutil.copyfile(log, f"{copy}-wal")
            with closing(sqlite3.connect(copy)) as target:
                target.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        yield copy


class Journal:
    def __init__(self, path: Path) -> None:
        # `immutable` takes no lock and makes no file, even for a database in WAL mode.
        self._connection = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_DOCUMENT_BYTES)
        self._connection.text_factory = bytes
        self._columns: dict[str, set[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def has(self, table: str, *columns: str) -> bool:
        if table not in self._columns:
            found = self._connection.execute(
                "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c "
                "WHERE t.type = 'table' AND t.name = ?",
                [table],
            )
            self._columns[table] = {name for (name,) in found}
        return all(column.encode() in self._columns[table] for column in columns)

    def room_ranges(self, size: int) -> Iterator[tuple[str, str]]:
        """The first and last id of each run of `size` rooms."""
        rooms = self._connection.execute("SELECT DISTINCT room_id FROM game_events ORDER BY 1")
        while batch := list(islice(rooms, size)):
            yield batch[0][0].decode(), batch[-1][0].decode()

    def events(self, first: str, last: str) -> Iterator[EventRow]:
        order = "ORDER BY room_id, revision"
        return map(
            EventRow._make, self._in_rooms("game_events", EventRow._fields, first, last, order)
        )

    def board(self, key: bytes | None) -> bytes | None:
        if not self.has("journal_boards", "hash", "board"):
            return None
        query = "SELECT CAST(board AS BLOB) FROM journal_boards WHERE hash = CAST(? AS TEXT)"
        found = self._connection.execute(query, [key]).fetchone()
        return found[0] if found else None

    def seats(self, first: str, last: str) -> Iterator[tuple[bytes, bytes | None, int | None]]:
        """Each seat's id, its account, and whether the host added it as a bot."""
        return self._in_rooms("seats", ("id", "user_id", "bot"), first, last)

    def current_states(self, first: str, last: str) -> Iterator[tuple[bytes, bytes]]:
        return self._in_rooms("games", ("room_id", "state"), first, last)

    def last_revisions(self, first: str, last: str) -> Iterator[tuple[bytes, int]]:
        """The room and last revision of each game that has a summary."""
        for table, room in (("match_records", "room_id"), ("archived_matches", "source_room_id")):
            yield from self._in_rooms(table, (room, "revision"), first, last, room=room)

    def _in_rooms(
        self,
        table: str,
        columns: tuple[str, ...],
        first: str,
        last: str,
        order: str = "",
        room: str = "room_id",
    ) -> Iterator[Any]:
        if not self.has(table, room):
            return iter(())
        # SQLite lets any column hold any type, so each is cast to the one expected.
        selected = ", ".join(
            f"CAST({column} AS {'INTEGER' if column in ('revision', 'bot') else 'BLOB'})"
            if self.has(table, column)
            else "NULL"
            for column in columns
        )
        query = f"SELECT {selected} FROM {table} WHERE {room} BETWEEN ? AND ? {order}"
        return self._connection.execute(query, [first, last])
