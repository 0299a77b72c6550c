"""Totals by who rolls, and how unevenly single games share their sevens."""

import numpy as np
from numba import njit

from diceaudit.rules import MAX_SEATS
from diceaudit.rules.engine import Integers
from diceaudit.stats.batch import SEVEN, Batch, Tallies
from diceaudit.stats.sevens import sevens_by_seat
from diceaudit.stats.sums import NO_CONTEXT, UNIT, Whole

SHARE_BINS = 10
FEW_CHOSEN = 0.15
LONGEST_SEAT_RUN = 8
SEVEN_HISTORIES = (
    "rolled the last seven",
    "did not roll the last seven",
    "has had more than their share of sevens",
    "has had less than their share of sevens",
)


def tally_seats(batch: Batch) -> Tallies:
    """Tables by table size have the context (players - 1) * MAX_SEATS + seat - 1."""
    rolls, outcomes = batch.rolls, batch.replay.outcomes
    if not (rolls.has("seats") & ~rolls.per_game("seatless")).any():
        return {}
    seats = batch.seats
    known_sizes = np.zeros(len(seats), np.int64)
    last_seven, seven_share = np.full((2, len(seats)), NO_CONTEXT, np.int64)
    _note_histories(
        known_sizes,
        last_seven,
        seven_share,
        rolls.offsets,
        rolls.per_game("players"),
        np.flatnonzero(rolls.per_game("ordered")),
        seats,
        outcomes,
    )
    tallies = {"seat": batch.table(seats, MAX_SEATS)}
    if doubles := batch.doubles:
        known = np.where(doubles.known, seats, NO_CONTEXT)
        tallies["seat_doubles"] = batch.event_table(known, MAX_SEATS, doubles.came, doubles.units)
    if batch.rule.dice.has_robber:
        units = batch.units[:, SEVEN].astype(np.int64)

        def sevens(contexts: Whole, count: int, chances: Whole = units) -> Whole:
            return batch.event_table(contexts, count, outcomes == SEVEN, chances)

        def by_size(sizes: Whole) -> Whole:
            return np.where((sizes > 0) & (seats >= 0), (sizes - 1) * MAX_SEATS + seats, NO_CONTEXT)

        # A game that stops in its first round looks like a smaller table, so checks count a roll
        # by table size only once that size is known. The report shows every roll.
        tallies["sevens_known_size"] = sevens(by_size(known_sizes), MAX_SEATS**2)
        shown = by_size(rolls.per_roll(rolls.table_sizes))
        tallies["sevens_by_size"] = sevens(shown, MAX_SEATS**2)
        tallies["sevens_by_size_squares"] = sevens(shown, MAX_SEATS**2, units * units // UNIT)
        histories = len(SEVEN_HISTORIES)
        tallies["seven_history"] = sevens(last_seven, histories) + sevens(seven_share, histories)
    return tallies


@njit(cache=True, nogil=True)
def _note_histories(
    known_sizes: Whole,
    last_seven: Whole,
    seven_share: Whole,
    offsets: Whole,
    stated_sizes: Integers,
    ordered_games: Whole,
    seats: Whole,
    outcomes: Integers,
) -> None:
    rolled, sevens = np.empty(MAX_SEATS, np.int64), np.empty(MAX_SEATS, np.int64)
    for game in ordered_games:
        rolled[:] = 0
        sevens[:] = 0
        size, highest, all_sevens, seven_seat = min(int(stated_sizes[game]), MAX_SEATS), 0, 0, -1
        for roll in range(offsets[game], offsets[game + 1]):
            seat = seats[roll]
            if seat < 0:
                continue
            highest = max(highest, seat + 1)
            if size or rolled[seat]:
                size = max(size, highest)
            known_sizes[roll] = size
            if all_sevens and highest > 1:
                last_seven[roll] = 0 if seven_seat == seat else 1
                surplus = sevens[seat] * highest - all_sevens
                if surplus:
                    seven_share[roll] = 2 if surplus > 0 else 3
            rolled[seat] = 1
            if outcomes[roll] == SEVEN:
                sevens[seat] += 1
                all_sevens, seven_seat = all_sevens + 1, seat


def tally_lopsided(batch: Batch) -> Tallies:
    """By table size. A share falls in bin `b` if it is over `b` tenths and at most one more."""
    if not batch.rule.dice.has_robber:
        return {}
    rolls, days = batch.rolls, batch.described_days
    counts, runs = sevens_by_seat(rolls.totals, rolls.seats, rolls.offsets)
    kept = (days >= 0) & (runs > 0) & (rolls.table_sizes > 1)
    if batch.as_played:  # The reference gives every seat the same number of random rolls.
        kept &= rolls.lengths >= (1 - FEW_CHOSEN) * batch.as_played.lengths
    most, sevens, runs = counts[kept].max(axis=1), counts[kept].sum(axis=1), runs[kept]
    where = days[kept], np.minimum(rolls.table_sizes[kept], MAX_SEATS)

    def add(values: Whole | int, *bins: Whole, size: tuple[int, ...] = ()) -> Whole:
        sums = np.zeros((batch.day_count, MAX_SEATS + 1, *size), np.int64)
        np.add.at(sums, (*where, *bins), values)
        return sums

    return {
        "top_share": add(most * UNIT // sevens),
        "top_share_bins": add(1, (most * SHARE_BINS - 1) // sevens, size=(SHARE_BINS,)),
        "seat_run": add(runs),
        "seat_run_bins": add(1, np.minimum(runs, LONGEST_SEAT_RUN) - 1, size=(LONGEST_SEAT_RUN,)),
    }
