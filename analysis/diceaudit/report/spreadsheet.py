"""Tables as CSV that a spreadsheet opens without running anything."""

import csv
import io
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from diceaudit.report.characters import visible
from diceaudit.report.document import Inline, Span, Table, plain_text

if TYPE_CHECKING:
    from pandas import DataFrame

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


def frame_to_csv(frame: "DataFrame") -> str:
    texts = {name: frame[name].map(safe_cell, "ignore") for name in frame.select_dtypes("string")}
    return str(
        frame.assign(**texts).to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_ALL)
    )
