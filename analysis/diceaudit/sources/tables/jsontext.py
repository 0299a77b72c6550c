"""JSON documents and JSON Lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from diceaudit.errors import InputError
from diceaudit.rules.dice import MAX_DICE
from diceaudit.sources import limits
from diceaudit.sources.contract import Source
from diceaudit.sources.tables import text
from diceaudit.sources.tables.grid import SAMPLE_ROWS, Cells, Part, RawTable, TextRow, check_width
from diceaudit.sources.tables.headers import key_of, may_hold_dice, role_of
from diceaudit.sources.tables.jsonrows import Record, cell_text, records
from diceaudit.sources.tables.parquet import typed_cells

Table = tuple[list[str] | None, Iterable[Sequence[Any]]]

_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')
_ASIDE = re.compile(r"(?m)^[ \t]*(```|//).*")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STRING_OR_NAN = re.compile(_STRING.pattern + rb"|(NaN)")
_TYPES = {str: pa.string(), int: pa.int64(), bool: pa.bool_(), float: pa.float64()}


class LateKeysError(Exception):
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


def open_document(source: Source) -> RawTable:
    if source.path.stat().st_size > limits.MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{source.label} is larger than the limit of {limits.MAX_DOCUMENT_BYTES >> 20} MiB "
            "for one JSON document. Write JSON Lines, CSV or Parquet."
        )
    data = source.path.read_bytes().decode(text.encoding_of(source.head), "replace")
    document = _parse(source.label, _ASIDE.sub("", data.lstrip("\ufeff")).encode(), 1)
    table = _list_table(document) if isinstance(document, list) else _object_table(document)
    if table is not None:
        headers, cells = table
        rows = [TextRow(n, [cell_text(cell) for cell in row]) for n, row in enumerate(cells, 1)]
        return RawTable.of(source.label, "JSON", rows, headers)
    return _in_memory(source.label, "JSON", enumerate(records(document, source.name), 1))


def open_lines(source: Source, late_keys: Sequence[str] = ()) -> RawTable:
    blocks = text.blocks(source)
    line, first = next(blocks)
    sample = list(_line_records(source, line, first))
    if next(blocks, None) is None:
        return _in_memory(source.label, "JSON Lines", sample)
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
            yield partial(_cells, source, line, block, headers, schema)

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
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError as error:
        raise InputError(
            f"{label} is truncated or corrupt: line {line + error.lineno - 1} is not valid JSON "
            f"({error.msg}). Export it again."
        ) from error


def _list_table(items: list[Any]) -> Table | None:
    """Headers and rows, where the list is not one of records."""
    if any(isinstance(item, dict) for item in items):
        return None
    if not all(isinstance(item, list) for item in items):
        return ["roll"], (["null" if item is None else item] for item in items)
    first = items[0] if items else []
    if any(isinstance(cell, str) for cell in first):
        return None, items
    uneven = len({len(item) for item in items}) > 1 or len(first) > MAX_DICE
    if uneven or any(isinstance(cell, list) for cell in first):
        return ["rolls"], ([item] for item in items)
    return None, items


def _object_table(document: dict[str, Any]) -> Table | None:
    """Headers and rows, where the object holds columns, as data frames are written."""
    headers, rows = document.get("columns"), document.get("data", document.get("rows"))
    if isinstance(headers, list) and isinstance(rows, list):
        whole = all(isinstance(row, list) for row in rows)
        return ([cell_text(header) for header in headers], rows) if whole else None
    columns = list(document.values())
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        by_number = any(map(may_hold_dice, document)) and "0" in columns[0]
        return (
            (list(document), ([c[row] for c in columns] for row in columns[0]))
            if by_number
            else None
        )
    if any(key_of(key) in ("rolls", "games") or role_of(key) == "counts" for key in document):
        return None
    if all(isinstance(c, list) and not any(isinstance(i, dict) for i in c) for c in columns):
        return list(document), zip_longest(*columns)
    return None


def _holds_value(line: bytes) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith((b"```", b"//"))


def _line_records(source: Source, first: int, block: bytes) -> Iterator[tuple[int, Record]]:
    for line, item in enumerate(block.split(b"\n"), first):
        if _holds_value(item):
            value = _parse(source.label, item, line)
            yield from ((line, r) for r in records(value, source.name, f"{source.name}/{line}"))


def _in_memory(label: str, description: str, found: Iterable[tuple[int, Record]]) -> RawTable:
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
    source: Source, line: int, block: bytes, headers: list[str], schema: pa.Schema | None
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
    found = list(_line_records(source, line, block))
    new = {key for _, record in found for key in record}.difference(headers)
    if late := sorted(key for key in new if role_of(key) or may_hold_dice(key)):
        raise LateKeysError(late)
    check_width(source.label, len(headers), len(found))
    return Cells.of(_rows(found, headers), len(headers))
