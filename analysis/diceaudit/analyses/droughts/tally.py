"""Each total by how long it has stayed away, and the droughts of completed games."""

import numpy as np
from numba import njit

from diceaudit.rules.base import Floats
from diceaudit.rules.engine import Integers
from diceaudit.stats.batch import EXPECTED, OBSERVED, Batch, Tallies
from diceaudit.stats.droughts import drought_counts
from diceaudit.stats.sums import Units, Whole

ABSENCE_STARTS = (0, 3, 5, 8, 12, 16, 20, 25, 30, 40, 60, 100)
_BIN_OF = np.searchsorted(ABSENCE_STARTS, np.arange(ABSENCE_STARTS[-1] + 1), "right") - 1
BEHIND, LEVEL, AHEAD = 0, 1, 2


def tally_absence(batch: Batch) -> Tallies:
    """`absence` has one outcome for each total and length of absence, so a roll hits one cell."""
    absence = np.zeros((batch.day_count, 1, 2, batch.width * len(ABSENCE_STARTS)), np.int64)
    standing = np.zeros((batch.day_count, 1, 2, 3), np.int64)
    _add_absences(
        absence,
        standing,
        batch.roll_days,
        batch.depth,
        batch.replay.outcomes,
        batch.units,
        batch.rule.target,
        _BIN_OF,
    )
    return {"absence": absence, "standing": standing}


def tally_droughts(batch: Batch) -> Tallies:
    games = batch.outcomes, batch.rolls.offsets, batch.described_days
    return {
        "droughts": drought_counts(*games, batch.day_count, batch.width, batch.rule.shared_draw)
    }


@njit(cache=True, nogil=True)
def _add_absences(
    absence: Whole,
    standing: Whole,
    days: Whole,
    depth: Whole,
    outcomes: Integers,
    units: Units,
    target: Floats,
    bin_of: Integers,
) -> None:
    width, longest = len(target), len(bin_of) - 1
    bins = absence.shape[3] // width
    seen_at, counts = np.zeros(width, np.int64), np.zeros(width)
    for roll in range(len(days)):
        day, before, rolled = days[roll], depth[roll], outcomes[roll]
        if before == 0:
            seen_at[:] = 0
            counts[:] = 0
        elif day >= 0:
            behind = level = ahead = 0
            for outcome in range(width):
                away = np.uint64(min(before - seen_at[outcome], longest))
                unit = units[np.uint64(roll), outcome]
                absence[np.uint64(day), 0, EXPECTED, np.uint64(outcome * bins + bin_of[away])] += (
                    unit
                )
                surplus = counts[outcome] - before * target[outcome]
                behind += unit * (surplus <= -1)
                ahead += unit * (surplus >= 1)
                level += unit
            standing[day, 0, EXPECTED, BEHIND] += behind
            standing[day, 0, EXPECTED, LEVEL] += level - behind - ahead
            standing[day, 0, EXPECTED, AHEAD] += ahead
            cell = rolled * bins + bin_of[min(before - seen_at[rolled], longest)]
            absence[day, 0, OBSERVED, cell] += 1
            surplus = counts[rolled] - before * target[rolled]
            standing[day, 0, OBSERVED, LEVEL + (surplus >= 1) - (surplus <= -1)] += 1
        seen_at[rolled] = before + 1
        counts[rolled] += 1
