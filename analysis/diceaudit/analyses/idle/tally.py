"""Totals, repeats and doubles by the wait before the roll."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rolls.games import UNKNOWN_SECOND
from diceaudit.rules.engine import Integers
from diceaudit.stats.batch import Batch, Tallies, units_of
from diceaudit.stats.sums import NO_CONTEXT, Whole

WAITS = (0, 2, 5, 15, 30, 60, 120, 300, 900, 3600, 86_400)
"""The seconds at which each band of waits begins."""
UNKNOWN_WAIT = len(WAITS)
"""The context of a timed game's other rolls. No check reads it."""
CONTEXTS = UNKNOWN_WAIT + 1
_BANDS = np.repeat(np.arange(len(WAITS), dtype=np.int8), [*np.diff(WAITS), 1])


def tally_idle(batch: Batch) -> Tallies:
    rolls, timed = batch.rolls, batch.rolls.has("seconds")
    if not timed.any():
        return {}
    seconds = rolls.seconds.astype(np.int64)
    bands = _bands(rolls.offsets, timed, seconds, batch.depth, _BANDS, UNKNOWN_SECOND)
    outcomes = batch.replay.outcomes
    last = batch.earlier(outcomes, 1)
    events = {"idle_repeats": (last >= 0, outcomes == last, units_of(batch.units, last))}
    if batch.doubles is not None:
        events["idle_doubles"] = batch.doubles
    return {"idle": batch.table(bands, CONTEXTS)} | {
        name: batch.event_table(np.where(known, bands, NO_CONTEXT), CONTEXTS, came, units)
        for name, (known, came, units) in events.items()
    }


@njit(cache=True, nogil=True)
def _bands(
    offsets: Whole,
    timed: NDArray[np.bool_],
    seconds: Whole,
    depth: Whole,
    band_of: Integers,
    unknown: int,
) -> Whole:
    bands = np.full(len(seconds), NO_CONTEXT, np.int64)
    for game in range(len(timed)):
        if not timed[game]:
            continue
        # A game whose rolls all share a time is stored without times. So waits count only once
        # the clock has moved, or else the game's future would choose which of them are bet on.
        opened, moved = -1, False
        for roll in range(offsets[game], offsets[game + 1]):
            bands[roll], now = UNKNOWN_WAIT, seconds[roll]
            if now == unknown:
                continue
            opened = now if opened < 0 else opened
            moved |= now != opened
            # An unknown time before this one is the greatest of all, and so is passed over too.
            if moved and depth[roll] and now >= seconds[roll - 1]:
                bands[roll] = band_of[min(now - seconds[roll - 1], len(band_of) - 1)]
    return bands
