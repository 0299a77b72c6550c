"""Follows every player, for an omnibus over them all and the few who are worth a full test."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from diceaudit.analyses.common.subjects import EVENT_SUMS
from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import omnibus_log_evidence
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.stats.tables import Counts

MOST_OMNIBUS_CELLS = 1_000_000
"""Players times days. Past this, the omnibus is worked out on every so many days, and the last."""
_TRIALS, _HITS, _DUE = (slice(first, None, 3) for first in range(3))


class PlayerScan(NamedTuple):
    striking: list[int]
    """Places in `keys`, the most striking first."""
    log_omnibus: Floats
    """By [day, event], over all players; -inf on days that were passed over."""
    distances: Counts


def scan_players(keys: Whole, spans: Iterable[pa.Table], days: Whole, most: int) -> PlayerScan:
    """Each span is some whole days' rows of `key`, `day` and `EVENT_SUMS`."""
    order = np.argsort(keys)
    running, peaks = np.zeros((len(keys), len(EVENT_SUMS)), np.int64), np.zeros(len(keys))
    log_omnibus = np.full((len(days), 2), -np.inf)
    stride = 1 + len(keys) * len(days) // MOST_OMNIBUS_CELLS

    def cells() -> tuple[Floats, Floats]:
        return np.array(running[:, _HITS].T, float, order="C"), running[:, _DUE].T.copy() / UNIT

    for rows in spans:
        players = order[np.searchsorted(keys[order], rows["key"].to_numpy())]
        day_rows = np.searchsorted(days, rows["day"].to_numpy())
        sums = np.array([rows[name].to_numpy() for name in EVENT_SUMS])
        by_day = np.argsort(day_rows, kind="stable")
        present, starts = np.unique(day_rows[by_day], return_index=True)
        for day, todays in zip(present, np.split(by_day, starts[1:]), strict=False):
            _follow(todays, players, sums, running, peaks)
            if day % stride == 0:
                log_omnibus[day] = omnibus_log_evidence(*cells())
    hits, due = cells()
    log_omnibus[-1] = omnibus_log_evidence(hits, due)
    trials = running[:, _TRIALS].T * (due > 0)
    variances = due * (1 - due / np.maximum(trials, 1))
    squares = np.divide((hits - due) ** 2, variances, np.zeros_like(due), where=variances > 0)
    distances = Counts(squares.sum(1), (variances > 0).sum(1).astype(float), trials.sum(1))
    return PlayerScan(np.argsort(-peaks, kind="stable")[:most].tolist(), log_omnibus, distances)


@njit(cache=True, nogil=True)
def _follow(todays: Whole, players: Whole, sums: Whole, running: Whole, peaks: Floats) -> None:
    for row in todays:
        for cell in range(len(sums)):
            running[players[row], cell] += sums[cell, row]
    for row in todays:
        player = players[row]
        sevens = _surprise(running[player, 0], running[player, 1], running[player, 2])
        high = _surprise(running[player, 3], running[player, 4], running[player, 5])
        peaks[player] = max(peaks[player], sevens, high)


@njit(cache=True, nogil=True)
def _surprise(trials: int, hits: int, due_units: int) -> float:
    """About twice the log evidence of a count. Bernstein's term tames a short run."""
    due = due_units / UNIT
    gap = abs(hits - due)
    return gap * gap / (1 + due * (1 - due / max(trials, 1)) + gap / 3)
