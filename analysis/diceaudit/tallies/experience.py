"""The sums that describe completed games. Simulated references pass through the same function."""

import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import MAX_SEATS, Rule
from diceaudit.stats.batch import Tallies
from diceaudit.stats.droughts import drought_counts
from diceaudit.stats.histogram_error import window_errors
from diceaudit.stats.sevens import sevens_by_seat
from diceaudit.stats.sums import UNIT, Whole

SHARE_BINS = 10
LONGEST_SEAT_RUN = 8
LONGEST_DESCRIBED = 20_000
"""A longer series is checked like any other, but not described: its reference would be too slow."""


def described(rolls: Rolls) -> np.ndarray:
    """Which games the descriptions use."""
    sized = (rolls.lengths > 0) & (rolls.lengths <= LONGEST_DESCRIBED)
    return np.asarray(rolls.whole & rolls.per_game("completed") & sized)


def tally_experience(
    rule: Rule, rolls: Rolls, slots: Whole, slot_count: int, windows: tuple[int, ...]
) -> Tallies:
    """Game `g` adds to row `slots[g]` of each array."""
    slots = np.where(described(rolls), slots, -1)
    width, draw = len(rule.dice.totals), rule.shared_draw
    outcomes = rolls.totals.astype(np.int16) - np.int16(rule.dice.lowest)
    by_roll = rolls.per_roll(slots)
    cells = (by_roll * width + outcomes)[by_roll >= 0]
    tallies = {
        "described_games": np.bincount(slots[slots >= 0], minlength=slot_count),
        "described_totals": np.bincount(cells, minlength=slot_count * width).reshape(-1, width),
        "errors": window_errors(outcomes, rolls.offsets, slots, slot_count, rule.target, windows),
        "droughts": drought_counts(outcomes, rolls.offsets, slots, slot_count, width, draw),
    }
    if rule.dice.has_robber:
        tallies |= _tally_lopsided(rolls, slots, slot_count)
    return tallies


def _tally_lopsided(rolls: Rolls, slots: Whole, slot_count: int) -> Tallies:
    """By table size. A share falls in bin `b` if it is over `b` tenths and at most one more."""
    counts, runs = sevens_by_seat(rolls.totals, rolls.seats, rolls.offsets)
    kept = (slots >= 0) & (runs > 0) & (rolls.table_sizes > 1)
    most, sevens, runs = counts[kept].max(axis=1), counts[kept].sum(axis=1), runs[kept]
    where = slots[kept], np.minimum(rolls.table_sizes[kept], MAX_SEATS)

    def add(values: Whole | int, *bins: Whole, size: tuple[int, ...] = ()) -> Whole:
        sums = np.zeros((slot_count, MAX_SEATS + 1, *size), np.int64)
        np.add.at(sums, (*where, *bins), values)
        return sums

    return {
        "top_share": add(most * UNIT // sevens),
        "top_share_bins": add(1, (most * SHARE_BINS - 1) // sevens, size=(SHARE_BINS,)),
        "seat_run": add(runs),
        "seat_run_bins": add(1, np.minimum(runs, LONGEST_SEAT_RUN) - 1, size=(LONGEST_SEAT_RUN,)),
    }
