"""A document's tables as CSV that a spreadsheet opens without running anything."""

import csv
import io
from numbers import Integral, Real
from typing import Any

from diceaudit.report.characters import unique_slug, visible
from diceaudit.report.document import Document, Inline, Span, Table, plain_text, walk

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def safe_cell(value: Any) -> str:
    """Numbers stay numbers; text that would be taken for a formula gets a leading apostrophe."""
    if value is None:
        return ""
    if isinstance(value, Real):
        return str(value) if isinstance(value, Integral) else f"{float(value):.9g}"
    text = visible(plain_text(value) if isinstance(value, Inline | tuple | list) else str(value))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def to_csv(table: Table) -> str:
    headings: list[str] = []
    rows: list[list[Any]] = [[] for _ in table.rows]
    for index, column in enumerate(table.typed_columns):
        cells = [row[index] for row in table.rows]
        spans = any(isinstance(cell, Span) for cell in cells)
        heading = column.csv_heading or column.heading
        headings += [heading + end for end in ((": low", ": high") if spans else ("",))]
        for row, cell in zip(rows, cells, strict=True):
            row += cell if isinstance(cell, Span) else [cell] * (1 + spans)
    text = io.StringIO()
    # Quoting every cell keeps it whole where a spreadsheet also splits at semicolons or tabs.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows([safe_cell(cell) for cell in row] for row in [headings, *rows])
    return text.getvalue()


def to_csv_files(document: Document) -> dict[str, str]:
    """File name to content, for every table."""
    taken: set[str] = set()
    return {
        f"{unique_slug(block.name or block.title, taken)}.csv": to_csv(block)
        for block in walk(document.blocks)
        if isinstance(block, Table)
    }
