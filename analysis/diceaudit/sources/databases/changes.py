"""Which games have changed since a mark: the highest value of `changed` that a run has seen."""

import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pyarrow as pa

from diceaudit.errors import InputError
from diceaudit.sources.databases.address import SQLITE
from diceaudit.sources.databases.result import QueryResult, quoted

OVERLAP_SECONDS = 2 * 3600
"""A slow transaction, and a local clock that goes back an hour besides."""
OVERLAP_COUNTS = 10_000
_DAY_SECONDS = 86_400
_EPOCH_UNITS = (1, 10**3, 10**6, 10**9)
_YEAR_2001, _EPOCH = 10**9, datetime(1970, 1, 1, tzinfo=UTC)


class ChangedColumn:
    """Its values are handled as numbers: a time is its seconds since 1970."""

    def __init__(self, result: QueryResult, overlap: float | None) -> None:
        self._result, self._overlap = result, overlap
        self._value = column = quoted(result.changed)
        self._is_sqlite = result.snapshot.kind == SQLITE
        if self._is_sqlite:
            self.is_time = self._first(f"typeof({column})", f"{column} IS NOT NULL") == "text"
            if self.is_time:  # As text, times with a T or an offset would be out of order.
                self._value = f"CAST(strftime('%s', {column}) AS INTEGER)"
            return
        kind = result.schema.field(result.changed).type
        self.is_time = pa.types.is_timestamp(kind) or pa.types.is_date(kind)
        numbers = ("smallint", "integer", "bigint", "numeric", "real", "double precision", None)
        if not self.is_time and self._first(f"pg_typeof({column})::text", "1 = 1") not in numbers:
            raise InputError(
                f"{result.snapshot.label}: `changed` is {result.changed!r}, which holds neither "
                "times nor numbers. Cast it in the query, or name another column."
            )

    def highest(self, mark: Decimal | None) -> Decimal | None:
        """From `mark` up. A row dated in the future is passed over, or it would hide others."""
        floor = "1 = 1" if mark is None else f"{self._value} >= {self._literal(mark)}"
        now = Decimal(f"{time.time():.6f}")
        if self.is_time:
            return self._max(f"{floor} AND {self._value} <= {self._literal(now)}")
        # SQLite ranks text above every number, and PostgreSQL NaN.
        top = self._max(f"{floor} AND {self._value} < 1e30")
        for unit in _EPOCH_UNITS:
            if top is not None and now * unit < top < 100 * now * unit:
                past = f"{self._value} BETWEEN {_YEAR_2001 * unit} AND {int(now * unit)}"
                return self._max(f"{floor} AND {past}") or top
        return top

    def since(self, mark: Decimal) -> str:
        """The condition for a row that may be new. One with no value always may."""
        start = self._literal(mark - self._reach(mark))
        return f"({self._value} >= {start} OR {self._value} IS NULL)"

    def among_latest(self, rows: int) -> str:
        latest = (
            f"SELECT {self._value} AS at FROM {self._result.table} "
            f"WHERE {self._value} IS NOT NULL ORDER BY 1 DESC LIMIT {rows}"
        )
        return f"{self._value} >= (SELECT min(at) FROM ({latest}) AS latest)"

    def _reach(self, mark: Decimal) -> Decimal:
        if self._overlap is not None:
            return Decimal(
                str(self._overlap)
            ).normalize()  # 5.0 would not use an index of integers.
        if self.is_time:  # Midnight may stand for a date, and a late row then bears the one before.
            return Decimal(OVERLAP_SECONDS if mark % _DAY_SECONDS else _DAY_SECONDS)
        unit = max((each for each in _EPOCH_UNITS if mark >= _YEAR_2001 * each), default=0)
        return Decimal(max(OVERLAP_COUNTS, OVERLAP_SECONDS * unit))

    def _literal(self, value: Decimal) -> str:
        if self._is_sqlite or not self.is_time:
            return f"{value:f}"
        # A column without a zone ignores the offset, just as its epoch does.
        seconds = max(value, Decimal(0))
        return f"'{_EPOCH + timedelta(microseconds=int(seconds * 10**6))}'"

    def _max(self, condition: str) -> Decimal | None:
        top = f"max({self._value})"
        if self.is_time and not self._is_sqlite:
            top = f"extract(epoch FROM {top})"
        # SQLite's CAST may round a fraction up, to a mark that no row reaches.
        found = self._first(f"quote({top})" if self._is_sqlite else f"{top}::text", condition)
        return Decimal(found) if found and found != "NULL" and Decimal(found).is_finite() else None

    def _first(self, selected: str, condition: str) -> str | None:
        query = f"SELECT {selected} FROM {self._result.table} WHERE {condition} LIMIT 1"
        return next(iter(self._result.snapshot.column(query)), None)
