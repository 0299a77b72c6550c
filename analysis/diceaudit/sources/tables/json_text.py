"""Parses JSON documents and JSON Lines."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from diceaudit.errors import InputError
from diceaudit.sources import limits
from diceaudit.sources.contract import Source
from diceaudit.sources.tables import text
from diceaudit.sources.tables.parquet import typed_cells
from diceaudit.sources.tables.raw import (
    SAMPLE_ROWS,
    Cells,
    Part,
    RawTable,
    TextRow,
    UntidyError,
    cell_text,
    check_width,
)

Record = dict[str, str]
"""Header to cell."""
Flatten = Callable[[Any, str, str], Iterable[Record]]
"""The records in one line's value, given the file's name and an id for a game that has none."""

_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')
_ASIDE = re.compile(r"(?m)^[ \t]*(```|//).*")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STRING_OR_NAN = re.compile(_STRING.pattern + rb"|(NaN)")
_LONG_NUMBER = re.compile(rb"[0-9]{20}|-[0-9]{19}")
_STRING_OR_LONG = re.compile(
    _STRING.pattern + rb"|(?<![-+.eE0-9])([0-9]{20,}+|-[0-9]{19,}+)(?![.eE])"
)
_TYPES = {str: pa.string(), int: pa.int64(), bool: pa.bool_(), float: pa.float64()}


class LateKeysError(UntidyError):
    """Keys that matter first appear after the sample, so the file must be opened again."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys


def is_lines(source: Source) -> bool:
    start = _ASIDE.sub("", text.opening(source)).lstrip()
    return bool(re.match(r"\{[^\r\n]*\}[ \t]*[\r\n]\s*\{", start)) or (
        start.startswith("{") and bool(re.match(rb"[^\r\n]*\}[ \t]*[\r\n]+\{", source.head))
    )


def is_document(source: Source) -> bool:
    start = _ASIDE.sub("", text.opening(source)).lstrip()
    pairs_by_line = re.match(r"\[[^\[\]\r\n]*\][ \t]*[\r\n]\s*\S", start)
    return bool(re.match(r'\{\s*["}]|\[\s*[\[\]{"\dn]', start)) and not pairs_by_line


def load_document(source: Source) -> Any:
    if source.path.stat().st_size > limits.MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{source.label} is larger than the limit of {limits.MAX_DOCUMENT_BYTES >> 20} MiB "
            "for one JSON document. Write JSON Lines, CSV or Parquet."
        )
    data = source.path.read_bytes().decode(text.encoding_of(source.head), "replace")
    return _parse(source.label, _ASIDE.sub("", data.lstrip("\ufeff")).encode(), 1)


def _flat_record(value: Any, _name: str, _game: str) -> list[Record]:
    if not isinstance(value, dict) or any(isinstance(cell, dict | list) for cell in value.values()):
        raise UntidyError
    return [{key: cell_text(cell) for key, cell in value.items()}]


def open_lines(
    source: Source,
    flatten: Flatten = _flat_record,
    matters: Callable[[str], bool] = lambda _: True,
    late_keys: Sequence[str] = (),
) -> RawTable:
    """A key that `matters` and first comes after the sample raises `LateKeysError`."""
    blocks = text.blocks(source)
    line, first = next(blocks)
    sample = list(_line_records(source, line, first, flatten))
    if next(blocks, None) is None:
        return table_of(source.label, "JSON Lines", sample)
    headers = list(dict.fromkeys([*(key for _, record in sample for key in record), *late_keys]))
    check_width(source.label, len(headers), len(sample))
    kinds: dict[str, Any] = dict.fromkeys(headers, str)
    for item in first.split(b"\n")[:SAMPLE_ROWS]:
        value = _parse(source.label, item, line) if _holds_value(item) else {}
        if isinstance(value, dict):
            kinds |= {key: type(cell) for key, cell in value.items() if cell is not None}
    flat = list(kinds) == headers and all(kind in _TYPES for kind in kinds.values())
    schema = pa.schema({key: _TYPES[kind] for key, kind in kinds.items()}) if flat else None

    def parts(width: int) -> Iterator[Part]:
        for line, block in text.blocks(source):
            yield partial(_cells, source, line, block, headers, schema, flatten, matters)

    size = source.path.stat().st_size * len(sample) // len(first)
    rows = _rows(sample[:SAMPLE_ROWS], headers)
    return RawTable(source.label, "JSON Lines", rows, False, parts, size, headers)


def _parse(label: str, data: bytes, line: int) -> Any:
    if data.count(b"[") + data.count(b"{") > limits.MAX_NESTING:
        brackets = np.frombuffer(_STRING.sub(b"", data).translate(None, _NOT_BRACKETS), np.int8)
        steps = (brackets & 2) - 1  # That bit is set in [ and {, and clear in ] and }.
        if steps.cumsum(dtype=np.int32).max(initial=0) > limits.MAX_NESTING:
            raise InputError(
                f"{label} is nested deeper than the limit of {limits.MAX_NESTING} levels. "
                "Export one flat record per roll."
            )
    if b"NaN" in data:  # Python and pandas write it for a missing value.
        data = _STRING_OR_NAN.sub(lambda match: b"null" if match[1] else match[0], data)
    if _LONG_NUMBER.search(data):  # Past 64 bits, ids would be rounded into one another.
        data = _STRING_OR_LONG.sub(lambda m: b'"%s"' % m[1] if m[1] else m[0], data)
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as error:
        raise InputError(
            f"{label} is truncated or corrupt: line {line + error.lineno - 1} is not valid JSON "
            f"({error.msg}). Export it again."
        ) from error


def _holds_value(line: bytes) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith((b"```", b"//"))


def _line_records(
    source: Source, first: int, block: bytes, flatten: Flatten
) -> Iterator[tuple[int, Record]]:
    for line, item in enumerate(block.split(b"\n"), first):
        if _holds_value(item):
            value = _parse(source.label, item, line)
            yield from ((line, r) for r in flatten(value, source.name, f"{source.name}/{line}"))


def table_of(label: str, description: str, found: Iterable[tuple[int, Record]]) -> RawTable:
    positions: dict[str, int] = {}
    rows: list[TextRow] = []
    for line, record in found:
        for key in record:
            positions.setdefault(key, len(positions))
        check_width(label, len(positions), len(rows) + 1)
        rows.append(TextRow(line, [record.get(key, "") for key in positions]))
    return RawTable.of(label, description, rows, list(positions))


def _rows(found: Iterable[tuple[int, Record]], headers: list[str]) -> list[TextRow]:
    return [TextRow(line, [record.get(key, "") for key in headers]) for line, record in found]


def _cells(
    source: Source,
    line: int,
    block: bytes,
    headers: list[str],
    schema: pa.Schema | None,
    flatten: Flatten,
    matters: Callable[[str], bool],
) -> Cells:
    lines = block.count(b"\n") + (not block.endswith(b"\n"))
    if schema is not None and block.count(b"{") == lines and b"[" not in block:
        from pyarrow import json

        try:
            table = json.read_json(
                pa.BufferReader(block),
                json.ReadOptions(use_threads=False, block_size=len(block) + 1),
                json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
            )
            if len(table) == lines:
                return typed_cells(table, line)
        except pa.ArrowInvalid:
            pass  # A new key, a value of another type, or damage: each is dealt with below.
    found = list(_line_records(source, line, block, flatten))
    new = {key for _, record in found for key in record}.difference(headers)
    if late := sorted(filter(matters, new)):
        raise LateKeysError(late)
    check_width(source.label, len(headers), len(found))
    return Cells.of(_rows(found, headers), len(headers))
