"""Reads the side table: facts by player or by game, with the times between which they held."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path

import pyarrow as pa

from diceaudit.errors import InputError
from diceaudit.rolls.arrays import SECONDS_PER_DAY
from diceaudit.rolls.schema import GROUP_PREFIX
from diceaudit.rolls.side_facts import ALWAYS_FROM, ALWAYS_TO, SideFacts
from diceaudit.rolls.values import NULLS
from diceaudit.sources.column_names import key_of
from diceaudit.sources.listing import listed_rows
from diceaudit.sources.tables.raw import TextRow

_KEYS, _SINCE, _UNTIL = ("player_id", "game_id"), "valid_from", "valid_to"
_ROWS = pa.schema(
    [(name, pa.string()) for name in ("key", "name", "value")]
    + [(name, pa.int64()) for name in ("since", "until", "line")]
)
_AT_ONCE = 100_000


def side_table_digest(file: str | None) -> str | None:
    if file is None:
        return None
    try:
        with Path(file).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"The side table {file} cannot be read: {error.strerror}.") from error


def read_side_table(file: str | None) -> SideFacts | None:
    if file is None:
        return None
    return _read(Path(file), side_table_digest(file))


@lru_cache(maxsize=1)
def _read(path: Path, _digest: str) -> SideFacts:
    lines = listed_rows(path, lambda cells: bool(set(_KEYS) & set(map(_name, cells))))
    line, written = next(lines, TextRow(1, []))
    headers = list(map(_name, written))
    key = _key(f"{path}, line {line}", headers)
    rows = pa.Table.from_batches(_batches(path, headers, key, lines), _ROWS)
    spans = rows.group_by(["key", "name", "since"]).aggregate(
        [("value", "count_distinct"), ("line", "max")]
    )
    clashes = spans["line_max"].to_numpy()[spans["value_count_distinct"].to_numpy() > 1]
    if len(clashes):
        raise InputError(
            f"{path}, line {clashes.min()}: an earlier line gives this {key} another value from "
            f"the same time. Remove one, or give each its own {_SINCE}."
        )
    return SideFacts(key == "player_id", rows.drop_columns("line"))


def _name(header: str) -> str:
    """`Valid To` and `validTo` must not pass for facts."""
    known = {key_of(name): name for name in (*_KEYS, _SINCE, _UNTIL)}
    return known.get(key_of(header)) or "_".join(header.lower().split())


def _key(place: str, headers: list[str]) -> str:
    headers = list(filter(None, headers))
    keys = [key for key in _KEYS if key in headers]
    if len(keys) != 1 or len(set(headers)) < len(headers) or not _facts(headers):
        raise InputError(
            f"{place}: a side table needs either player_id or game_id, and a column of its "
            "own for each fact, as in player_id,valid_from,paid."
        )
    if keys == ["player_id"] and _SINCE not in headers:
        raise InputError(
            f"{place}: add a {_SINCE} column, since someone who pays after a bad game was "
            "not a payer during it. Leave it blank for facts that have always held."
        )
    return keys[0]


def _facts(headers: list[str]) -> list[str]:
    return [header for header in headers if header not in (*_KEYS, _SINCE, _UNTIL, "")]


def _batches(
    path: Path, headers: list[str], key: str, lines: Iterator[TextRow]
) -> Iterator[pa.RecordBatch]:
    facts, rows, second = _facts(headers), [], cache(_second)
    for number, cells in lines:
        row = dict(zip(headers, ("" if cell in NULLS else cell for cell in cells), strict=False))
        try:
            if len(cells) != len(headers) or not row[key]:
                raise ValueError(f"Give each line {len(headers)} cells, with its {key}.")
            since, until = second(row.get(_SINCE), ALWAYS_FROM), second(row.get(_UNTIL), ALWAYS_TO)
            if until < since:
                raise ValueError(f"Its {_UNTIL} comes before its {_SINCE}.")
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        rows += [
            (row[key], fact.removeprefix(GROUP_PREFIX), row[fact], since, until, number)
            for fact in facts
            if row[fact]
        ]
        if len(rows) >= _AT_ONCE:
            yield pa.record_batch(list(zip(*rows, strict=True)), schema=_ROWS)
            rows = []
    if rows:
        yield pa.record_batch(list(zip(*rows, strict=True)), schema=_ROWS)


def _second(text: str | None, blank: int) -> int:
    """A bare date means the end of that day, since the change may have followed its games."""
    if not text:
        return blank
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"Write {text!r:.40} as 2026-03-01 or 2026-03-01T18:30:00Z.") from None
    seconds = int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    return seconds + SECONDS_PER_DAY * (len(text) <= len("2026-03-01"))
