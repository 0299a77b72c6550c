"""Sums by day. They are integers, so they add and subtract exactly, in any order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

UNIT = 2**30
"""Chances and other fractions are summed in these parts of one."""

NO_CONTEXT = -1

Whole = NDArray[np.int64]
Units = NDArray[np.int32]


@dataclass(frozen=True)
class Sums:
    """Named arrays whose first axis is `days`. A name that is absent sums to zero."""

    days: Whole
    arrays: Mapping[str, Whole]

    def __getitem__(self, name: str) -> Whole:
        """An absent name reads as one zero a day, which suits plain counts; see `Table.of`."""
        return self.arrays[name] if name in self.arrays else np.zeros(len(self.days), np.int64)

    def __contains__(self, name: str) -> bool:
        return name in self.arrays and bool(self.arrays[name].any())

    def __neg__(self) -> "Sums":
        return Sums(self.days, {name: -array for name, array in self.arrays.items()})

    def on(self, chosen: NDArray[np.bool_] | slice) -> "Sums":
        """The sums of some days only."""
        return Sums(self.days[chosen], {name: array[chosen] for name, array in self.arrays.items()})

    def pooled(self) -> "Sums":
        """All days as one."""
        return Sums(
            self.days[:1],
            {name: array.sum(axis=0, keepdims=True) for name, array in self.arrays.items()},
        )


def add_sums(parts: Iterable[Sums], days: Whole) -> Sums:
    """The total of `parts`, whose days are all among the sorted `days`."""
    arrays: dict[str, Whole] = {}
    for part in parts:
        rows = np.searchsorted(days, part.days)
        for name, array in part.arrays.items():
            if name not in arrays:
                arrays[name] = np.zeros((len(days), *array.shape[1:]), np.int64)
            arrays[name][rows] += array
    return Sums(days, arrays)
