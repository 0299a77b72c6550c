"""How a total, or a pair, depends on those before it."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rolls.games import MAX_SPEAKERS
from diceaudit.rules.engine import Integers
from diceaudit.rules.totals import sides_of
from diceaudit.stats.batch import EXPECTED, OBSERVED, Batch, Tallies, fits, units_of
from diceaudit.stats.sums import NO_CONTEXT, UNIT, Units, Whole

LAGS = range(1, 7)
DISTANT_LAGS = (7, 8, 9, 10, 11, 12, 16, 18, 20, 24, 32, 36)
"""Only exact echoes are counted at these."""
LONGEST_RUN = 3
SWING_ROLLS = 3


def tally_order(batch: Batch) -> Tallies:
    outcomes, draw = batch.replay.outcomes, batch.rule.shared_draw
    last = batch.earlier(outcomes, 1)
    tallies = {}
    for lag in LAGS:
        earlier = batch.earlier(outcomes, lag) if lag > 1 else last
        if fits(batch.width, batch.width):
            tallies[f"lag{lag}"] = batch.table(earlier, batch.width)
        else:
            tallies[f"echo{lag}"] = batch.match_table(earlier)

    tallies["distant_echo"] = np.zeros((batch.day_count, len(DISTANT_LAGS), 2, 2), np.int64)
    _add_echoes(
        tallies["distant_echo"],
        batch.day_bounds,
        batch.roll_days,
        batch.depth,
        outcomes,
        batch.units,
    )

    repeat_units = units_of(batch.units, last)
    runs = np.minimum(_run_lengths(outcomes, batch.depth), LONGEST_RUN) - 1
    tallies["run"] = batch.event_table(runs, LONGEST_RUN, outcomes == last, repeat_units)

    # Context 0 follows several low totals running, and 1 several high ones.
    sides = sides_of(batch.rule.dice).astype(np.int16).take(outcomes)
    swing = np.roll(sides, 1) * (_run_lengths(sides, batch.depth) >= SWING_ROLLS)
    tallies["swing"] = batch.table((swing > 0) + NO_CONTEXT * (swing == 0), 2)

    if draw > 1:
        tallies["across"] = batch.match_table(np.where(batch.replay.places == 0, last, NO_CONTEXT))
        tallies["same_place"] = batch.match_table(batch.earlier(outcomes, draw))
    return tallies | _tally_own(batch) | _tally_pairs(batch)


def _tally_own(batch: Batch) -> Tallies:
    """At a table a stuck die shows at no fixed lag, as the others roll in between."""
    rolls = batch.rolls
    if not rolls.has("seats").any():
        return {}
    whose = rolls.offsets, rolls.per_game("ordered"), rolls.rollers.astype(np.int64) - 1
    last = _own_last(*whose, batch.replay.outcomes)
    tallies = {"own_last": batch.match_table(last)}
    if (seatless := rolls.per_game("seatless")).any():
        twice = rolls.per_roll(seatless) & (last == _own_last(*whose, last))
        tallies["own_run"] = batch.match_table(np.where(twice, last, NO_CONTEXT))
    return tallies


def _tally_pairs(batch: Batch) -> Tallies:
    due = batch.pair_forecasts
    if due is None:
        return {}
    pairs, count, units = batch.replay.pairs, batch.rule.dice.combinations, due.units
    tallies = {
        "recent_pair": batch.event_table(
            np.minimum(due.recent, 0), 1, due.recent > 0, due.recent_units
        ),
        "successor_pair": batch.match_table(due.successors, pairs, units),
    }
    if fits(count, count):
        last = batch.earlier(pairs, 1)
        tallies["last_pair"] = batch.table(last, count, pairs, units)
        if (unordered := batch.unordered_table(last, count)) is not None:
            tallies["unordered_last_pair"] = unordered
    if (draw := batch.rule.shared_draw) > 1:
        tallies["same_place_pair"] = batch.match_table(batch.earlier(pairs, draw), pairs, units)
        halves = np.where(due.returning >= 0, 2 * batch.replay.places // draw, NO_CONTEXT)
        came = due.returning > 0
        tallies["returning_pair"] = batch.event_table(halves, 2, came, due.returning_units)
    return tallies


@njit(cache=True, nogil=True)
def _own_last(
    offsets: Whole, ordered: NDArray[np.bool_], seats: Whole, outcomes: Integers
) -> Whole:
    """What each roll's roller rolled the time before."""
    own_last, latest = np.empty(len(seats), np.int64), np.empty(MAX_SPEAKERS, np.int64)
    own_last[:] = NO_CONTEXT
    for game in range(len(ordered)):
        latest[:] = NO_CONTEXT
        for roll in range(np.uint64(offsets[game]), np.uint64(offsets[game + 1])):
            if ordered[game] and seats[roll] >= 0:
                seat = np.uint64(seats[roll])
                own_last[roll], latest[seat] = latest[seat], outcomes[roll]
    return own_last


@njit(cache=True, nogil=True)
def _add_echoes(
    table: Whole, bounds: Whole, days: Whole, depth: Whole, outcomes: Integers, units: Units
) -> None:
    # A lag at a time, so that the sums stay in registers for a whole day.
    for day in range(len(table)):
        start, end = bounds[day], bounds[day + 1]
        for row, lag in enumerate(DISTANT_LAGS):
            trials = hits = due = 0
            for roll in range(np.uint64(max(start, lag)), np.uint64(max(end, lag))):
                counts = (days[roll] >= 0) & (depth[roll] >= lag)
                earlier = outcomes[roll - np.uint64(lag)]
                trials += counts
                hits += counts & (outcomes[roll] == earlier)
                due += counts * units[roll, np.uint64(earlier)]
            table[day, row, OBSERVED, 0], table[day, row, OBSERVED, 1] = trials - hits, hits
            table[day, row, EXPECTED, 0], table[day, row, EXPECTED, 1] = trials * UNIT - due, due


@njit(cache=True, nogil=True)
def _run_lengths(values: Integers, depth: Whole) -> Whole:
    """How many equal values running end on the roll before each one."""
    runs = np.empty(len(values), np.int64)
    runs[:1] = run = 0
    for roll in range(1, len(values)):
        # Arithmetic, as a branch on the dice cannot be foreseen.
        goes_on = (depth[roll] > 1) & (values[roll - 1] == values[max(roll - 2, 0)])
        runs[roll] = run = run * goes_on + (depth[roll] > 0)
    return runs
