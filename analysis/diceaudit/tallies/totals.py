"""Totals: pooled, by stage of the game and by place in the deck."""

import numpy as np
from numba import njit

from diceaudit.rules.base import Floats
from diceaudit.rules.replay import IMPOSSIBLE, UNSCORED
from diceaudit.stats.batch import Batch, Tallies, fits
from diceaudit.stats.sums import NO_CONTEXT, UNIT, Units, Whole

STAGE_STARTS = (1, 2, 5, 9, 25, 49, 73, 201)
"""By roll number. A share of the game's length is not known before the roll, so cannot be used."""
_HALF_BITS = UNIT.bit_length() // 2
_STAGE_OF = np.searchsorted(STAGE_STARTS, np.arange(STAGE_STARTS[-1] + 1), "right") - 1


def tally_volume(batch: Batch) -> Tallies:
    """How much was recorded, scored or not."""
    rolls, status = batch.rolls, batch.replay.status
    days = rolls.per_roll(batch.game_days)
    cells = batch.day_count * batch.width
    recorded = np.bincount(days * batch.width + batch.replay.outcomes, minlength=cells)
    return {
        "games": batch.per_day(np.ones(len(rolls.lengths), np.int64)),
        "completed_games": batch.per_day(rolls.per_game("completed")),
        "unordered_games": batch.per_day(~rolls.per_game("ordered")),
        "broken_games": batch.per_day(~rolls.whole & rolls.per_game("ordered")),
        "recorded": recorded.reshape(batch.day_count, batch.width),
        "unscored": np.bincount(days[status == UNSCORED], minlength=batch.day_count),
        "impossible": np.bincount(days[status == IMPOSSIBLE], minlength=batch.day_count),
    }


def tally_totals(batch: Batch) -> Tallies:
    rolls, deck = batch.rolls, batch.rule.deck
    numbered = rolls.per_roll(rolls.per_game("ordered") & ~rolls.per_game("starts_midway"))
    stages = np.where(numbered, _STAGE_OF[np.minimum(rolls.indexes, STAGE_STARTS[-1])], NO_CONTEXT)
    tallies = {
        "totals": batch.table(np.zeros(len(rolls), np.int64), 1),
        "stage": batch.table(stages, len(STAGE_STARTS)),
    }
    if deck and fits(deck.draw, batch.width):
        tallies["place"] = batch.table(batch.replay.places, deck.draw)
    if not batch.rule.memoryless:
        tallies["totals_products"] = forecast_products(batch, batch.units)
    return tallies


def forecast_products(batch: Batch, units: Units) -> Whole:
    """The sum of p·pᵀ by day, in `UNIT`s, which classical tests need for their covariance."""
    products = np.zeros((batch.day_count, units.shape[1], units.shape[1]), np.int64)
    coarse = _halve_bits(units, batch.roll_days)
    bounds = batch.day_bounds
    for day in range(batch.day_count):
        rows = coarse[bounds[day] : bounds[day + 1]]
        products[day] = rows.T @ rows
    return products


@njit(cache=True, nogil=True)
def _halve_bits(units: Units, days: Whole) -> Floats:
    """So that a floating-point product of two is an exact integer. Zero on unscored rolls."""
    flat, coarse = units.ravel(), np.empty(units.size)
    for cell in range(len(flat)):
        coarse[cell] = np.int32((flat[cell] + (1 << _HALF_BITS - 1)) >> _HALF_BITS)
    rows = coarse.reshape(units.shape)
    rows[days < 0] = 0
    return rows
