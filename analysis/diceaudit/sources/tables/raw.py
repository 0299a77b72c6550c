"""What every table parser gives: cells with their line numbers, and no meaning yet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import orjson
import pyarrow as pa
from numpy.typing import NDArray

from diceaudit.errors import InputError
from diceaudit.rolls.columns import as_text
from diceaudit.sources import limits

SAMPLE_ROWS = 5_000
ROWS_PER_PART = 100_000


class NoRollsError(InputError):
    """The table is readable, but is about something else."""


class UntidyError(Exception):
    """The table is not in the documented form, so its layout must be guessed."""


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
    coded_parts: Callable[[int], Iterator[Part]] | None = None
    """As `parts`, but quicker, for a reader that takes coded text; see `rolls.columns`."""

    def rows(self) -> Iterator[TextRow]:
        if self.ragged_rows:
            return self.ragged_rows()
        return (row for part in self.parts(len(self.headers or ())) for row in part().rows())

    def ask(self, doubt: str, *answers: tuple[str, str]) -> InputError:
        """An error that offers each answer: a condition, and the options to add if it holds."""
        offers = " ".join(f"{condition}, add {options}." for condition, options in answers)
        return InputError(f"{self.label} is ambiguous: {doubt}. {offers}")

    def no_rolls(self, why: str) -> NoRollsError:
        return NoRollsError(f"{self.label} holds no rolls: {why}")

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


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        return orjson.dumps(value, default=str).decode()
    if isinstance(value, bytes):
        return value.hex()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
