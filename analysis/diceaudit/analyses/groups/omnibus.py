"""The omnibus over all players, at every day's end.

It is `stats.evalues`' gamma mixture with a cell for each player. A day changes only the cells of
those who played, so the work grows with the games and not with players times days.
"""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.special import gammaln

from diceaudit.analyses.common.subject_rows import SubjectDays
from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import log_sum
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.stats.tables import Counts

SHAPES = 2.0 * 4.0 ** np.arange(8)
_HITS = np.arange(1024)[:, None]
_RISING = gammaln(SHAPES + _HITS) - gammaln(SHAPES) - _HITS * np.log(SHAPES)
_STEP_UNIT = 2**26
"""Steps are whole numbers of these parts of one, so that they add and subtract exactly."""
_SUMS = len(SHAPES) + 3
"""For each event: log e under each shape, then the chi-square, its freedom and the trials."""
STEPS = 2 * _SUMS


@dataclass(frozen=True)
class PlayersOmnibus:
    """For sevens, then for high against low."""

    steps: Whole

    @property
    def _sums(self) -> Floats:
        return np.asarray(self.steps.cumsum(axis=0).reshape(-1, 2, _SUMS) / _STEP_UNIT)

    @property
    def log_paths(self) -> Floats:
        """By [day, event]."""
        return log_sum(self._sums[:, :, : len(SHAPES)] - np.log(len(SHAPES)))

    @property
    def distances(self) -> Counts:
        return Counts(*self._sums[-1, :, len(SHAPES) :].T)


def omnibus_steps(rows: SubjectDays, totals: Floats, days: int) -> Whole:
    """What each day adds. The cells are the `EVENT_SUMS`, which are added to players' `totals`."""
    steps = np.zeros((days, STEPS), np.int64)
    _add_steps(steps, totals, rows.subjects, rows.days, rows.cells, SHAPES, _RISING)
    return steps


@njit(cache=True, nogil=True, error_model="numpy")
def _add_steps(
    steps: Whole,
    totals: Floats,
    players: Whole,
    days: Whole,
    cells: Whole,
    shapes: Floats,
    rising: Floats,
) -> None:
    now, before = np.empty(_SUMS), np.empty(steps.shape[1], np.int64)
    for row in range(len(players)):
        own, is_first = totals[players[row]], row == 0 or players[row] != players[row - 1]
        # A player's first row is worked out twice: without its rolls, for what they add to.
        for adding in range(0 if is_first else 1, 2):
            for event in range(2):
                for cell in range(3 * event, 3 * event + 3):
                    own[cell] += cells[row, cell] * adding
                trials, hits, due = own[3 * event], own[3 * event + 1], own[3 * event + 2] / UNIT
                for index, shape in enumerate(shapes):
                    log_e = due - (shape + hits) * math.log(1 + due / shape)
                    if hits < len(rising):
                        log_e += rising[int(hits), index]
                    else:
                        log_e += math.lgamma(shape + hits) - math.lgamma(shape)
                        log_e -= hits * math.log(shape)
                    now[index] = log_e
                variance = due * (1 - due / max(trials, 1.0))
                now[-3] = (hits - due) ** 2 / variance if variance > 0 else 0.0
                now[-2], now[-1] = variance > 0, trials * (due > 0)
                for index in range(_SUMS):
                    place, value = event * _SUMS + index, math.floor(now[index] * _STEP_UNIT + 0.5)
                    steps[days[row], place] += (value - before[place]) * adding
                    before[place] = value
