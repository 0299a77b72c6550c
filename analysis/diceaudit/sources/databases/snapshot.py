"""One read-only transaction through an ADBC driver, whose errors come out without secrets."""

import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from adbc_driver_manager import Error, dbapi

from diceaudit.errors import InputError
from diceaudit.sources.databases.address import MALFORMED, POSTGRESQL, Address
from diceaudit.sources.discover import printable

Result = TypeVar("Result")
_OPENING = {
    "postgresql": (
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        "SET LOCAL DateStyle = ISO",
        "SET LOCAL lock_timeout = '5min'",  # Or a forgotten lock would hold up every later run.
    ),
    "sqlite": ("PRAGMA busy_timeout = 60000", "BEGIN"),
}
_CONNECT_SECONDS = 30
_SQLITE_BATCH_ROWS = 1 << 15
_FAILURES = (Error, OSError, pa.ArrowException, UnicodeError)
_UNPARSED = re.compile(r"\bURI\b|percent-encoded|invalid connection option")
_DRIVERS_WORDS = re.compile(
    r"^[A-Z_]+: |\[(libpq|SQLite)\] |Failed to (connect|prepare query|execute query): |ERROR: +"
    r"|(Is the server running|Query was|query:|LINE \d+:|SQLSTATE:|Vendor code:).*",
    re.DOTALL,
)
_CHECK_SERVER = "Check that the server is up, and the host, user and password in its url."
_CHECK_QUERY = "Check its query, which must be one SELECT that this user may run."


class DatabaseSnapshot:
    def __init__(self, address: Address, label: str) -> None:
        self.kind, self.label = address.kind, label
        self._address = address
        self._connection = self._connected(address)

    def begin(self) -> None:
        def execute() -> None:
            with self._connection.cursor() as cursor:
                for statement in _OPENING[self.kind]:
                    cursor.adbc_statement.set_sql_query(statement)
                    cursor.adbc_statement.execute_update()

        self._attempt(execute, _CHECK_SERVER)

    def close(self) -> None:
        with suppress(*_FAILURES):
            self._connection.close()

    def schema(self, query: str) -> pa.Schema:
        with self._reader(query) as reader:
            return reader.schema

    def column(self, query: str) -> list[Any]:
        return [value for batch in self.batches(query) for value in batch.column(0).to_pylist()]

    def batches(self, query: str) -> Generator[pa.RecordBatch, None, None]:
        advice = "It failed partway. Check its query and the server's log."
        with self._reader(query) as reader:
            while (batch := self._attempt(lambda: next(reader, None), advice)) is not None:
                if len(batch):
                    yield batch

    @contextmanager
    def _reader(self, query: str) -> Iterator[pa.RecordBatchReader]:
        def start() -> pa.RecordBatchReader:
            if self.kind != POSTGRESQL:
                rows = {"adbc.sqlite.query.batch_rows": str(_SQLITE_BATCH_ROWS)}
                cursor.adbc_statement.set_options(**rows)
            cursor.execute(query)
            return cursor.fetch_record_batch()

        cursor = self._connection.cursor()
        try:
            yield self._attempt(start, _CHECK_QUERY)
        finally:
            with suppress(*_FAILURES):
                cursor.close()

    def _connected(self, address: Address) -> dbapi.Connection:
        if address.kind == POSTGRESQL:
            from adbc_driver_postgresql import dbapi as postgresql  # type: ignore[import-untyped]

            url = address.target
            if "connect_timeout=" not in url and "PGCONNECT_TIMEOUT" not in os.environ:
                has_parameters = re.match(r"postgresql://(?:[^/@]*@)?+.*\?", url)  # Not pa?ss@.
                url += f"{'&' if has_parameters else '?'}connect_timeout={_CONNECT_SECONDS}"
            return self._attempt(lambda: postgresql.connect(url, autocommit=True), _CHECK_SERVER)
        from adbc_driver_sqlite import dbapi as sqlite

        if not os.path.isfile(address.target):  # noqa: PTH113 - unlike pathlib, it never raises
            raise InputError(
                f"{self.label}: there is no file {printable(address.target)}. Check its url: a "
                "path from the root takes four slashes, as in sqlite:////srv/game.db."
            )
        url = f"{Path(address.target).as_uri()}?mode=ro"
        return self._attempt(lambda: sqlite.connect(url, autocommit=True), "Check the file.")

    def _attempt(self, action: Callable[[], Result], advice: str) -> Result:
        try:
            return action()
        except MemoryError:
            raise
        except _FAILURES as error:
            said = str(error)
        # Raised out here, so that no traceback can show the driver's own error as its cause.
        if advice == _CHECK_SERVER and _UNPARSED.search(said):
            raise InputError(f"{self.label}: {MALFORMED}")
        words = " ".join(_DRIVERS_WORDS.sub("", self._address.redacted(said)).split())
        raise InputError(f"{self.label} cannot be read: {printable(words).rstrip('.?')}. {advice}")


@contextmanager
def open_snapshot(address: Address, label: str) -> Iterator[DatabaseSnapshot]:
    with closing(DatabaseSnapshot(address, label)) as snapshot:
        snapshot.begin()
        yield snapshot
