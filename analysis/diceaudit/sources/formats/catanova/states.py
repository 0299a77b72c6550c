"""Decodes a journal row's state, and holds it to its hash."""

import json
import zlib
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import orjson

from diceaudit.sources.formats.catanova.database import EventRow, Journal
from diceaudit.sources.limits import MAX_LINE_BYTES

_MAX_STATE_BYTES = 4 * MAX_LINE_BYTES
_NO_BOARD = b'"board":null'


def digest(data: bytes) -> bytes:
    return sha256(data).hexdigest().encode()


def parse(data: bytes | None) -> Any:
    """JSON's value, or None if it is not JSON."""
    try:
        return orjson.loads(data or b"")
    except ValueError:
        pass
    try:
        return json.loads(data or b"")  # JavaScript can write half an emoji; orjson refuses it.
    except (ValueError, RecursionError):
        return None


@dataclass(frozen=True)
class State:
    """A state that matches its hash. Most are never needed, so parsing waits."""

    data: bytes
    stored_board: bytes | None = None

    @cached_property
    def fields(self) -> dict[str, Any]:
        fields = parse(self.data)
        if not isinstance(fields, dict):
            raise ValueError("a state is not a JSON object")
        return fields

    @property
    def board(self) -> Any:
        return parse(self.stored_board) if self.stored_board else self.fields.get("board")


class StateDecoder:
    """Rows in a run share a board, so it is fetched and hashed once for the run."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._key: bytes | None = None
        self._board: bytes | None = None
        self._opening: bytes | None = None
        self._hashed = sha256()

    def board_intact(self, key: bytes) -> bool:
        self._fetch(key)
        return self._board is not None and digest(self._board) == key

    def verified(self, row: EventRow) -> State | None:
        """None if the state is damaged."""
        if row.state and row.state != b"{}":
            return State(row.state) if digest(row.state) == row.state_hash else None
        inflater = zlib.decompressobj(-15)
        try:
            data = inflater.decompress(row.state_z or b"", _MAX_STATE_BYTES)
        except zlib.error:
            return None
        self._fetch(row.board_hash)
        opening, found, rest = data.partition(_NO_BOARD)
        if not (inflater.eof and found and self._board):
            return State(data) if digest(data) == row.state_hash else None
        if opening != self._opening:
            self._opening, self._hashed = opening, sha256(opening + b'"board":' + self._board)
        hashed = self._hashed.copy()
        hashed.update(rest)
        return State(data, self._board) if hashed.hexdigest().encode() == row.state_hash else None

    def _fetch(self, key: bytes | None) -> None:
        if key != self._key:
            self._key, self._board, self._opening = key, self._journal.board(key), None
