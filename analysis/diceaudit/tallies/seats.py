"""Totals by who rolls."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules import MAX_SEATS
from diceaudit.rules.engine import Integers
from diceaudit.stats.batch import Batch, Tallies
from diceaudit.stats.sums import NO_CONTEXT, UNIT, Whole

SEVEN = 5
"""Its outcome, on two six-sided dice."""
SEVEN_HISTORIES = (
    "rolled the last seven",
    "did not roll the last seven",
    "has had more than their share of sevens",
    "has had less than their share of sevens",
)


def tally_seats(batch: Batch) -> Tallies:
    """Tables by table size have the context (players - 1) * MAX_SEATS + seat - 1."""
    rolls, outcomes = batch.rolls, batch.replay.outcomes
    if not rolls.has("seats").any():
        return {}
    seats = rolls.seats.astype(np.int64) - 1
    own_last, known_sizes, last_seven, seven_share = _histories(
        rolls.offsets, rolls.per_game("players"), rolls.per_game("ordered"), seats, outcomes
    )
    tallies = {"seat": batch.table(seats, MAX_SEATS), "own_last": batch.match_table(own_last)}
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
def _histories(
    offsets: Whole,
    stated_sizes: Integers,
    ordered: NDArray[np.bool_],
    seats: Whole,
    outcomes: Integers,
) -> tuple[Whole, Whole, Whole, Whole]:
    own_last = np.full(len(seats), NO_CONTEXT, np.int64)
    known_sizes = np.zeros(len(seats), np.int64)
    last_seven, seven_share = own_last.copy(), own_last.copy()
    latest, sevens = np.zeros(MAX_SEATS, np.int64), np.zeros(MAX_SEATS, np.int64)
    for game in np.flatnonzero(ordered):
        latest[:] = NO_CONTEXT
        sevens[:] = 0
        size, highest, all_sevens, seven_seat = min(int(stated_sizes[game]), MAX_SEATS), 0, 0, -1
        for roll in range(offsets[game], offsets[game + 1]):
            seat = seats[roll]
            if seat < 0:
                continue
            highest = max(highest, seat + 1)
            if size or latest[seat] >= 0:
                size = max(size, highest)
            known_sizes[roll], own_last[roll] = size, latest[seat]
            if all_sevens and highest > 1:
                last_seven[roll] = 0 if seven_seat == seat else 1
                surplus = sevens[seat] * highest - all_sevens
                if surplus:
                    seven_share[roll] = 2 if surplus > 0 else 3
            latest[seat] = outcomes[roll]
            if outcomes[roll] == SEVEN:
                sevens[seat] += 1
                all_sevens, seven_seat = all_sevens + 1, seat
    return own_last, known_sizes, last_seven, seven_share
