"""Tallied tables as numbers, and the events that can be read from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diceaudit.rules.base import Floats
from diceaudit.stats.batch import EXPECTED, OBSERVED
from diceaudit.stats.sums import UNIT, Sums

Mask = NDArray[Any]


@dataclass(frozen=True)
class Counts:
    """By [day, event]: how often it came, the sum of its forecasts, and how often it could have."""

    hits: Floats
    expected: Floats
    trials: Floats

    @classmethod
    def join(cls, parts: Sequence["Counts"]) -> "Counts":
        return cls(
            np.hstack([part.hits for part in parts]),
            np.hstack([part.expected for part in parts]),
            np.hstack([part.trials for part in parts]),
        )

    def __getitem__(self, key: Any) -> "Counts":
        return Counts(self.hits[key], self.expected[key], self.trials[key])

    def pooled(self) -> "Counts":
        """Summed over days, leaving one axis."""
        return Counts(self.hits.sum(axis=0), self.expected.sum(axis=0), self.trials.sum(axis=0))


@dataclass(frozen=True)
class CellTable:
    """By [day, context, outcome]; see `stats.batch`."""

    observed: Floats
    expected: Floats

    @classmethod
    def of(cls, sums: Sums, name: str, contexts: int, outcomes: int) -> "CellTable":
        """The shape is given so that a table with nothing in it keeps its checks' weights."""
        if name not in sums.arrays:
            empty = np.zeros((len(sums.days), contexts, outcomes))
            return cls(empty, empty)
        array = sums[name].reshape(len(sums.days), contexts, 2, outcomes)
        return cls(array[:, :, OBSERVED].astype(np.float64), array[:, :, EXPECTED] / UNIT)

    def contexts(self, groups: Mask) -> "CellTable":
        """A context for each row of `groups`, which marks the contexts that it pools."""
        return CellTable(groups.astype(float) @ self.observed, groups.astype(float) @ self.expected)

    def outcomes(self, groups: Mask) -> "CellTable":
        """An outcome for each row of `groups`, which must not overlap and must cover them all."""
        return CellTable(
            self.observed @ groups.T.astype(float), self.expected @ groups.T.astype(float)
        )

    def cells(self) -> Counts:
        """Every outcome in every context, context by context."""
        trials = np.broadcast_to(self.observed.sum(axis=2, keepdims=True), self.observed.shape)
        size = self.observed.shape[1] * self.observed.shape[2]
        flat = (array.reshape(-1, size) for array in (self.observed, self.expected, trials))
        return Counts(*flat)

    def events(self, *masks: Mask) -> Counts:
        """One event for each mask of cells. Contexts that it never marks are not its trials."""
        days, *shape = self.observed.shape
        cells = np.stack([np.broadcast_to(mask, shape) for mask in masks]).astype(float)
        flat = cells.reshape(len(masks), -1).T
        return Counts(
            self.observed.reshape(days, len(flat)) @ flat,
            self.expected.reshape(days, len(flat)) @ flat,
            self.observed.sum(axis=2) @ cells.max(axis=2).T,
        )


def event_counts(sums: Sums, name: str, contexts: int = 1) -> Counts:
    """The hits of a table of misses and hits, by context."""
    return CellTable.of(sums, name, contexts, 2).cells()[:, 1::2]


def grouping(keys: Mask) -> Mask:
    """The `groups` that pool equal keys, in rising order of key."""
    return np.asarray(np.unique(keys)[:, None] == keys)
