"""What every table parser gives: cells with their line numbers, and no meaning yet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.errors import InputError
from diceaudit.sources import limits

SAMPLE_ROWS = 5_000
ROWS_PER_PART = 100_000
_PROBED_ROWS = 256


class NoRollsError(InputError):
    """The table is readable, but is about something else."""


class TextRow(NamedTuple):
    line: int
    cells: list[str]
    """Trimmed."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Cells:
    """Rows as columns. Text is trimmed and never null; other types may be null."""

    lines: NDArray[np.int64]
    columns: list[pa.Array]
    overflow: NDArray[np.bool_]
    """Which rows had more cells than there are columns."""

    @classmethod
    def of(cls, rows: Sequence[TextRow], width: int) -> "Cells":
        padded = [
            cells if len(cells) == width else (cells + [""] * width)[:width] for _, cells in rows
        ]
        columns = zip(*padded, strict=True) if rows else [()] * width
        return cls(
            np.array([row.line for row in rows], np.int64),
            [pa.array(column, pa.string()) for column in columns],
            np.array([any(row.cells[width:]) for row in rows], np.bool_),
        )

    def where(self, keep: NDArray[np.bool_]) -> "Cells":
        if keep.all():
            return self
        mask = pa.array(keep)
        return Cells(self.lines[keep], [c.filter(mask) for c in self.columns], self.overflow[keep])

    def rows(self) -> list[TextRow]:
        texts = zip(*(as_text(column).to_pylist() for column in self.columns), strict=True)
        return [
            TextRow(n, list(cells)) for n, cells in zip(self.lines.tolist(), texts, strict=True)
        ]


Part = Callable[[], Cells]
"""Parsing that is put off, so that any thread can do it."""


@dataclass(frozen=True)
class RawTable:
    label: str
    description: str
    """Such as `comma-separated text`."""
    sample: list[TextRow]
    """The first rows, from which the table's layout is decided."""
    complete: bool
    """Whether the sample is the whole table."""
    parts: Callable[[int], Iterator[Part]]
    """Every row, from the top, cut or padded to the width asked for. May be called again."""
    size: int
    """Roughly how many rows there are."""
    headers: list[str] | None = None
    """Where the format keeps them apart from the rows."""
    separator: str = ""
    ragged_rows: Callable[[], Iterator[TextRow]] | None = None
    """Where rows may differ in length."""

    def rows(self) -> Iterator[TextRow]:
        if self.ragged_rows:
            return self.ragged_rows()
        return (row for part in self.parts(len(self.headers or ())) for row in part().rows())

    @classmethod
    def of(
        cls,
        label: str,
        description: str,
        rows: list[TextRow],
        headers: list[str] | None = None,
        separator: str = "",
    ) -> "RawTable":
        """A table that is already in memory."""
        check_width(label, max((len(row.cells) for row in rows), default=0), len(rows))

        def parts(width: int) -> Iterator[Part]:
            for start in range(0, len(rows), ROWS_PER_PART):
                yield partial(Cells.of, rows[start : start + ROWS_PER_PART], width)

        sample, complete = rows[:SAMPLE_ROWS], len(rows) <= SAMPLE_ROWS
        return cls(
            label,
            description,
            sample,
            complete,
            parts,
            len(rows),
            headers,
            separator,
            rows.__iter__,
        )


def check_width(label: str, width: int, height: int = 1) -> None:
    if width * height > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"{label} spans more than {limits.MAX_SHEET_CELLS:,} cells. Save it as CSV, with one "
            "row per roll."
        )


def as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp(column.type.unit))  # UTC, needing no zone database.
    text = column.cast(pa.string())
    return text.fill_null("") if text.null_count else text


def trimmed(column: pa.Array) -> pa.Array:
    """Text without surrounding space. Most columns hold no space, which is quick to see."""
    text = as_text(column)
    data = np.frombuffer(text.buffers()[2] or b"", np.int8)
    return pc.utf8_trim_whitespace(text) if data.min(initial=127) <= ord(" ") else text


def is_filled(column: pa.Array) -> NDArray[np.bool_]:
    if pa.types.is_string(column.type):
        return np.asarray(pc.binary_length(column).to_numpy() > 0)
    return flags(column.is_valid())


def flags(column: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(column.to_numpy(zero_copy_only=False), np.bool_)


def encoded(column: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    """Each cell's place among the distinct values, and those values as text, as they first come.

    Ids and rules keep one value for a whole game, and comparing is far quicker than hashing.
    """
    probe = column[:_PROBED_ROWS]
    if column.null_count or len(probe) < _PROBED_ROWS or len(run_starts(probe)) > len(probe) / 8:
        coded = pc.dictionary_encode(column, null_encoding="encode")
        return coded.indices.to_numpy(), as_text(coded.dictionary)
    starts = run_starts(column)
    coded = column.take(starts).dictionary_encode()
    lengths = np.diff(starts, append=len(column))
    return np.repeat(coded.indices.to_numpy(), lengths), as_text(coded.dictionary)


def run_starts(column: pa.Array) -> NDArray[np.intp]:
    """The first row, and each that differs from the one above."""
    return np.insert(np.flatnonzero(flags(pc.not_equal(column[1:], column[:-1]))) + 1, 0, 0)


def whole_column(table: pa.Table, name: str) -> pa.Array:
    """The column in one piece, without a copy where it already is."""
    column = table[name]
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
