"""Histogram error: half the summed distances between observed and target shares of the totals."""

import numpy as np
from numba import njit

from diceaudit.rules.base import Floats
from diceaudit.rules.engine import Integers
from diceaudit.stats.sums import UNIT, Whole

LAST_ROLL = 150
"""Errors are kept by position up to this roll. Later windows count in the overall mean only."""
COUNT, SUM = 0, 1
OVERALL = 0


def histogram_error(counts: Integers | Floats, target: Floats) -> Floats:
    """The error of each histogram along the last axis, none of which may be empty."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return np.asarray(np.abs(shares - target).sum(axis=-1) / 2)


def window_errors(
    outcomes: Integers,
    offsets: Whole,
    slots: Whole,
    slot_count: int,
    target: Floats,
    windows: tuple[int, ...],
) -> Whole:
    """Sums of shape [slot, window, last roll, (COUNT, SUM)], the `SUM` in `UNIT`s.

    Game `g` adds to `slots[g]`, unless that is -1. One more window, the last, holds all rolls so
    far. Position `OVERALL` pools every position of a window, and the end of the game for the last.
    """
    sums = np.zeros((slot_count, len(windows) + 1, LAST_ROLL + 1, 2), np.int64)
    shares = np.rint(target * UNIT).astype(np.int64)
    _add_errors(sums, outcomes, offsets, slots, shares, np.array(windows, np.int64))
    return sums


@njit(cache=True, nogil=True)
def _add_errors(
    sums: Whole, outcomes: Integers, offsets: Whole, slots: Whole, shares: Whole, windows: Whole
) -> None:
    surplus = np.empty(len(shares), np.int64)
    for game in range(len(slots)):
        if slots[game] < 0:
            continue
        # Unsigned indexes spare the tests for negative ones.
        slot, own = np.uint64(slots[game]), outcomes[offsets[game] : offsets[game + 1]]
        length = len(own)
        for row in range(len(windows)):
            window = windows[row]
            if window > length:
                continue
            distance, overall, scale = 0, 0, 0.5 / window
            for outcome in range(len(shares)):
                surplus[outcome] = -window * shares[outcome]
                distance += window * shares[outcome]
            for roll in range(length):
                came = np.uint64(own[roll])
                distance += abs(surplus[came] + UNIT) - abs(surplus[came])
                surplus[came] += UNIT
                if roll >= window:
                    went = np.uint64(own[np.uint64(roll - window)])
                    distance += abs(surplus[went] - UNIT) - abs(surplus[went])
                    surplus[went] -= UNIT
                if roll + 1 >= window:
                    error = int(distance * scale)
                    overall += error
                    if roll < LAST_ROLL:
                        sums[slot, row, roll + 1, COUNT] += 1
                        sums[slot, row, roll + 1, SUM] += error
            sums[slot, row, OVERALL, COUNT] += length - window + 1
            sums[slot, row, OVERALL, SUM] += overall

        surplus[:] = 0
        for roll in range(length):
            surplus[np.uint64(own[roll])] += UNIT
            if roll < LAST_ROLL or roll + 1 == length:
                distance = 0
                for outcome in range(len(shares)):
                    distance += abs(surplus[outcome] - (roll + 1) * shares[outcome])
                error = int(distance * 0.5 / (roll + 1))
                if roll < LAST_ROLL:
                    sums[slot, -1, roll + 1, COUNT] += 1
                    sums[slot, -1, roll + 1, SUM] += error
                if roll + 1 == length:
                    sums[slot, -1, OVERALL, COUNT] += 1
                    sums[slot, -1, OVERALL, SUM] += error
