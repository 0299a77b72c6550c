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
        _BIN_OF.astype(np.uint64),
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
    # Flat arrays and unsigned indexes spare the tests for negative ones.
    width, longest = np.uint64(len(target)), np.uint64(len(bin_of) - 1)
    size, cells, chances = np.uint64(absence.shape[3]), absence.ravel(), units.ravel()
    bins = size // width
    seen_at, counts = np.empty(len(target), np.uint64), np.empty(len(target))
    seen_at[:] = counts[:] = 0
    for roll in range(np.uint64(len(days))):
        day, before, rolled = days[roll], np.uint64(depth[roll]), np.uint64(outcomes[roll])
        if before == 0:
            seen_at[:] = 0
            counts[:] = 0
        elif day >= 0:
            observed, forecast, rolls = np.uint64(2 * day) * size, roll * width, float(depth[roll])
            for outcome in range(width):
                away = bin_of[min(before - seen_at[outcome], longest)]
                cells[observed + size + outcome * bins + away] += chances[forecast + outcome]
            cells[observed + rolled * bins + bin_of[min(before - seen_at[rolled], longest)]] += 1
            behind = level = ahead = 0
            for outcome in range(width):
                unit, surplus = (
                    chances[forecast + outcome],
                    counts[outcome] - rolls * target[outcome],
                )
                behind += unit * (surplus <= -1)
                ahead += unit * (surplus >= 1)
                level += unit
            row = np.uint64(day)
            standing[row, 0, EXPECTED, BEHIND] += behind
            standing[row, 0, EXPECTED, LEVEL] += level - behind - ahead
            standing[row, 0, EXPECTED, AHEAD] += ahead
            surplus = counts[rolled] - rolls * target[rolled]
            standing[row, 0, OBSERVED, LEVEL + (surplus >= 1) - (surplus <= -1)] += 1
        seen_at[rolled] = before + np.uint64(1)
        counts[rolled] += 1
