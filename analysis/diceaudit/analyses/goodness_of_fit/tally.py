"""Totals, and pairs where two dice have their faces on record."""

import numpy as np
from numba import njit

from diceaudit.analyses.goodness_of_fit.evenness import tally_evenness
from diceaudit.rules.base import Floats
from diceaudit.stats.batch import Batch, Tallies
from diceaudit.stats.sums import UNIT, Units, Whole

_HALF_BITS = UNIT.bit_length() // 2


def tally_totals_and_pairs(batch: Batch) -> Tallies:
    everything = np.zeros(len(batch.rolls), np.int64)
    tallies = {"totals": batch.table(everything, 1), **tally_evenness(batch)}
    if not batch.rule.memoryless:
        tallies["totals_products"] = _forecast_products(batch, batch.units)
    if batch.pair_forecasts is not None:
        # Every scored roll has a place in its deck, so that table holds the pooled one.
        pairs = batch.pairs_by_place
        if pairs is None:
            ordered = batch.replay.ordered_pairs
            pairs = batch.table(everything, 1, ordered, batch.pair_forecasts.units)
        tallies["pairs"] = pairs.sum(axis=1, keepdims=True)
        if (unordered := batch.unordered_table(everything, 1)) is not None:
            tallies["unordered_pairs"] = unordered
            tallies["pairs"] += unordered
    return tallies


def _forecast_products(batch: Batch, units: Units) -> Whole:
    """The sum of p·pᵀ by day, in `UNIT`s, which classical tests need for their covariance."""
    products = np.zeros((batch.day_count, units.shape[1], units.shape[1]), np.int64)
    coarse = _halve_bits(units.ravel()).reshape(units.shape)
    coarse[np.flatnonzero(batch.roll_days < 0)] = 0
    bounds = batch.day_bounds
    for day in range(batch.day_count):
        rows = coarse[bounds[day] : bounds[day + 1]]
        products[day] = rows.T @ rows
    return products


@njit(cache=True, nogil=True)
def _halve_bits(units: Units) -> Floats:
    """So that a floating-point product of two is an exact integer."""
    coarse = np.empty(len(units))
    for cell in range(len(units)):
        coarse[cell] = np.int32((units[cell] + (1 << _HALF_BITS - 1)) >> _HALF_BITS)
    return coarse
