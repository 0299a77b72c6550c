"""The omnibus over all players, at every day's end.

It is `stats.evalues`' gamma mixture with a cell for each player. A day changes only the cells of
those who played, so the work grows with the games and not with players times days.
"""

import math

import numpy as np
from numba import njit
from scipy.special import gammaln

from diceaudit.analyses.common.scan import SubjectDays
from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import log_sum
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.stats.tables import Counts

SHAPES = 2.0 * 4.0 ** np.arange(8)
_HITS = np.arange(1024)[:, None]
_RISING = gammaln(SHAPES + _HITS) - gammaln(SHAPES) - _HITS * np.log(SHAPES)


class PlayersOmnibus:
    """For sevens, then for high against low."""

    def __init__(self, days: int) -> None:
        self._steps = np.zeros((2, days, len(SHAPES)))
        self._distances = np.zeros((3, 2))

    def follow(self, rows: SubjectDays) -> None:
        """`rows` hold all the days of their players, with the `EVENT_SUMS` as cells."""
        firsts = np.flatnonzero(np.diff(rows.subjects, prepend=-1))
        for event, cells in enumerate(np.split(rows.cells, 2, axis=1)):
            _add_steps(self._steps[event], rows.subjects, rows.days, cells, SHAPES, _RISING)
            trials, hits, due = np.add.reduceat(cells, firsts).T / [[1], [1], [UNIT]]
            variances = due * (1 - due / np.maximum(trials, 1))
            live = variances > 0
            squares = (hits - due)[live] ** 2 / variances[live]
            self._distances[:, event] += squares.sum(), live.sum(), trials[due > 0].sum()

    @property
    def log_paths(self) -> Floats:
        """By [day, event]."""
        return log_sum(self._steps.cumsum(axis=1) - np.log(len(SHAPES))).T

    @property
    def distances(self) -> Counts:
        return Counts(*self._distances)


@njit(cache=True, nogil=True)
def _add_steps(
    steps: Floats, players: Whole, days: Whole, cells: Whole, shapes: Floats, rising: Floats
) -> None:
    hits, due, before = 0, 0.0, np.zeros(len(shapes))
    for row in range(len(players)):
        if row and players[row] != players[row - 1]:
            hits, due, before[:] = 0, 0.0, 0.0
        hits, due = hits + cells[row, 1], due + cells[row, 2] / UNIT
        for index, shape in enumerate(shapes):
            log_e = due - (shape + hits) * math.log(1 + due / shape)
            if hits < len(rising):
                log_e += rising[hits, index]
            else:
                log_e += math.lgamma(shape + hits) - math.lgamma(shape) - hits * math.log(shape)
            steps[days[row], index] += log_e - before[index]
            before[index] = log_e
