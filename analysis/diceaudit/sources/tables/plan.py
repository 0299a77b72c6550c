"""What every layout comes down to: the columns of the roll table, still as cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from diceaudit.rules import Dice


class Remarks:
    """What was met along the way, each with how often and where first. Threads share one."""

    def __init__(self, unit: str = "line") -> None:
        self.unit = unit
        self._seen: dict[str, tuple[int, int]] = {}
        self._lock = Lock()

    def add(self, remark: str, lines: Sequence[int] | NDArray[np.integer]) -> None:
        if len(lines):
            first = int(np.min(lines))
            with self._lock:
                count, earliest = self._seen.get(remark, (0, first))
                self._seen[remark] = (count + len(lines), min(earliest, first))

    def sentences(self) -> list[str]:
        return [
            f"{remark}: {self.unit} {line}{f' and {count - 1:,} more' * (count > 1)}."
            for remark, (count, line) in sorted(self._seen.items())
        ]


@dataclass(frozen=True)
class RollCells:
    lines: NDArray[np.int64]
    columns: dict[str, pa.Array]
    """By role. Beside the roll table's own, `fault` says what is already known to be wrong."""

    @classmethod
    def of(cls, lines: Sequence[int], columns: dict[str, list[str]]) -> "RollCells":
        arrays = {role: pa.array(cells, pa.string()) for role, cells in columns.items()}
        return cls(np.array(lines, np.int64), arrays)


RollParts = Iterator[Callable[[], RollCells]]


@dataclass(frozen=True)
class TableLayout:
    """How to read one table."""

    parts: Callable[[Remarks], RollParts]
    """May be called again, to start from the top."""
    summary: str
    """Completes `Read as comma-separated text, with ...`."""
    notes: Sequence[str] = ()
    named_after_file: bool = True
    breaks: Sequence[int] = ()
    """The lines on which a new game begins, where no column says so."""
    counts_only: bool = False
    rolls_per_row: int = 1
    index_from: int = 1
    seats_from: int = 1
    index_runs_on: bool = False
    """The index counts through the file, so it orders rolls but does not number them."""
    pairs: bool = False
    """A cell such as 3,4 is two dice, and not a decimal."""
    fills_down: bool = False
    """A game's id stands on its first row only."""
    blanks_are_gaps: bool = True
    """A row without dice is a roll that was missed, and not some other event."""
    dice: Dice | None = None
    """From the rule that was given."""
