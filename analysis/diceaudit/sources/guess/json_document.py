"""Finds the table in a JSON document."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from diceaudit.rules.dice import MAX_DICE
from diceaudit.sources.column_names import key_of
from diceaudit.sources.contract import Source
from diceaudit.sources.guess.headers import may_hold_dice, role_of
from diceaudit.sources.guess.json_records import records
from diceaudit.sources.tables.json_text import load_document, table_of
from diceaudit.sources.tables.raw import RawTable, TextRow, cell_text

Table = tuple[list[str] | None, Iterable[Sequence[Any]]]


def open_table(source: Source) -> RawTable:
    document = load_document(source)
    table = _list_table(document) if isinstance(document, list) else _object_table(document)
    if table is not None:
        headers, cells = table
        rows = [TextRow(n, [cell_text(cell) for cell in row]) for n, row in enumerate(cells, 1)]
        return RawTable.of(source.label, "JSON", rows, headers)
    return table_of(source.label, "JSON", enumerate(records(document, source.name), 1))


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
