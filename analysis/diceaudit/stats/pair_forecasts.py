"""Shares each total's chance among its pairs, for two dice whose faces are on record."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules import MAX_SEATS, Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.engine import Integers
from diceaudit.rules.pairs import ORDERED, pair_ways, total_ways
from diceaudit.rules.replay import Replay
from diceaudit.stats.sums import NO_CONTEXT, UNIT, Units, Whole

RECENT_ROLLS = 12


class PairForecasts(NamedTuple):
    """By roll. What came is `NO_CONTEXT` where the question does not arise."""

    units: Units
    ranks: Whole
    """The pair's place among those left, in order of id; of ordered pairs only."""
    rank_units: Units
    recent: Whole
    """Whether it came in the last `RECENT_ROLLS`."""
    recent_units: Whole
    returning: Whole
    """Whether the deck before this one dealt it."""
    returning_units: Whole
    successors: Whole
    """What followed the last pair, the last time that it came."""
    double_units: Whole


class Doubles(NamedTuple):
    """By roll; `known` is False without faces."""

    known: NDArray[np.bool_]
    came: NDArray[np.bool_]
    units: Whole


def forecast_pairs(
    rule: Rule, replay: Replay, seats: NDArray[np.uint8], days: Whole, depth: Whole
) -> PairForecasts:
    dice, deck = rule.dice, rule.deck
    rolls, count, width = len(days), len(dice.pair_outcomes), len(dice.totals)
    units, rank_units = (np.zeros((rolls, count), np.int32) for _ in range(2))
    ranks, recent, returning, successors = np.full((4, rolls), NO_CONTEXT, np.int64)
    recent_units, returning_units, double_units = np.zeros((3, rolls), np.int64)
    forecasts = PairForecasts(
        *(units, ranks, rank_units, recent, recent_units),
        *(returning, returning_units, successors, double_units),
    )
    _forecast_pairs(
        *forecasts,
        np.zeros((MAX_SEATS + 1, count), np.int32),
        np.zeros((MAX_SEATS + 1, width)),
        replay.pairs,
        replay.kinds,
        replay.chances,
        days,
        depth,
        replay.places,
        seats if deck and deck.per_seat else np.zeros_like(seats),
        dice.pair_outcomes,
        dice.sides,
        total_ways(dice),
        pair_ways(dice),
        deck.copies if deck else 1,
    )
    return forecasts


@njit(cache=True, nogil=True, error_model="numpy")
def _forecast_pairs(
    units: Units,
    ranks: Whole,
    rank_units: Units,
    recent: Whole,
    recent_units: Whole,
    returning: Whole,
    returning_units: Whole,
    successors: Whole,
    double_units: Whole,
    left: Units,
    alike: Floats,
    pairs: Integers,
    kinds: Integers,
    chances: Floats,
    days: Whole,
    depth: Whole,
    places: Integers,
    owners: Integers,
    pair_outcomes: Whole,
    sides: int,
    ways: Floats,
    ways_of_pairs: Integers,
    copies: int,
) -> None:
    """Fills a `PairForecasts`. `left` and `alike` count pairs and totals by deck."""
    rolls, count, width = len(pairs), len(pair_outcomes), ways.shape[1]
    seen_at, followed_by = np.empty(count, np.int32), np.empty(count, np.int64)
    dealt_before, each = np.empty(count, np.int32), np.empty(width, np.int32)
    begun, has_deck_before = np.empty(len(left), np.int32), False
    seen_at[:] = followed_by[:] = begun[:] = 0
    # Unsigned indexes spare the tests for negative ones.
    for roll in range(np.uint64(rolls)):
        pair, before, place, owner = pairs[roll], depth[roll], places[roll], owners[roll]
        if pair < 0:
            continue
        kind = np.uint64(kinds[roll])
        if before == 0:
            seen_at[:] = -RECENT_ROLLS - 1
            followed_by[:] = NO_CONTEXT
        if days[roll] >= 0:
            # A piece of a game may begin within a deck. Its unseen faces could have been any.
            if place <= 0 or not begun[owner]:
                begun[owner] = True
                has_deck_before = place == 0 and before > 0 and days[roll - 1] >= 0
                for other in range(count):
                    held = np.int32(copies * ways_of_pairs[kind, other])
                    dealt_before[other] = left[owner, other] < held
                    left[owner, other] = held
                for outcome in range(width):
                    alike[owner, outcome] = ways[kind, outcome] * copies
            for outcome in range(width):
                share = chances[roll, outcome] / max(alike[owner, outcome], 1.0)
                each[outcome] = np.int32(share * UNIT + 0.5)
            row, slot = roll, np.uint64(0)
            for other in range(count):
                unit = each[np.uint64(pair_outcomes[other])] * left[owner, other]
                units[row, other] = rank_units[row, slot] = unit
                slot += np.uint64(left[owner, other] > 0)
            rank = lately = again = np.int32(0)
            oldest, drawn = np.int32(before - RECENT_ROLLS), np.int32(pair)
            for other in range(count):
                unit = units[row, other]
                rank = np.int32(rank + ((np.int32(other) < drawn) & (left[owner, other] > 0)))
                lately = np.int32(lately + (unit if seen_at[other] >= oldest else np.int32(0)))
                again = np.int32(again + (unit & -dealt_before[other]))
            doubles = 0
            for face in range(sides):
                doubles += units[roll, np.uint64(face * (sides + 1))]
            double_units[roll] = doubles
            ranks[roll] = rank if kind == ORDERED else NO_CONTEXT
            if before:
                recent[roll], recent_units[roll] = before - seen_at[pair] <= RECENT_ROLLS, lately
                successors[roll] = followed_by[pairs[roll - 1]]
            if has_deck_before:
                returning[roll], returning_units[roll] = dealt_before[pair], again
            left[owner, pair] -= 1
            alike[owner, pair_outcomes[pair]] -= 1
        seen_at[pair] = before
        if before:
            followed_by[pairs[roll - 1]] = pair
