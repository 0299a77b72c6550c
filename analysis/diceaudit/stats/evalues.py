"""E-values from daily sums, in logarithms. docs/reference/method.md derives them."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from diceaudit.rules.base import Floats

FIRST_DAY_WEIGHT = 0.8
LATER_DAYS_SCALE = 100


class Grid(NamedTuple):
    """The log odds ratios that a check bets on, and the share of its stake on each."""

    thetas: Floats
    prior: Floats


def _grid(smallest: float, points: int) -> Grid:
    sizes = np.geomspace(smallest, 4, points)
    thetas = np.concatenate([-sizes[::-1], sizes])
    prior = np.where((abs(thetas) > 0.02) & (abs(thetas) < 1), 3.0, 1.0)
    return Grid(thetas, prior / prior.sum())


FINE = _grid(0.001, 22)
COARSE = _grid(0.02, 9)
"""For tables of many cells, where the omnibus looks after small effects."""

CONCENTRATIONS = 2.0 ** np.arange(-1, 23)
_CONCENTRATION_PRIOR = np.where((CONCENTRATIONS >= 8) & (CONCENTRATIONS <= 2048), 3.0, 1.0)
_CONCENTRATION_PRIOR /= _CONCENTRATION_PRIOR.sum()
_OMNIBUS_STRIDES = (4, 32)


def unspent_weights(days: int) -> Floats:
    """The weight that is left for faults that start after each of the first `days` days."""
    return (1 - FIRST_DAY_WEIGHT) * LATER_DAYS_SCALE / (LATER_DAYS_SCALE + np.arange(days))


def start_weights(days: int) -> Floats:
    """The weight of a fault that starts on each day: a fixed sequence that sums to one."""
    return -np.diff(unspent_weights(days), prepend=1.0)


def rank_weights(ranks: Floats) -> Floats:
    """Weights for a set that keeps growing, ranked from 1. They fall slowly, and sum to one."""
    return np.asarray(1 / np.log2(ranks + 1.0) - 1 / np.log2(ranks + 2.0))


def log_sum(terms: Floats, axis: int = -1) -> Floats:
    """log Σ exp, where -inf stands for zero."""
    return np.asarray(np.logaddexp.reduce(terms, axis=axis))


def rate_log_factors(hits: Floats, chance: Floats, trials: Floats, thetas: Floats) -> Floats:
    """The log e-value of each θ, along a new last axis, where `chance` is the mean forecast."""
    hits, chance, trials = (np.asarray(array)[..., None] for array in (hits, chance, trials))
    return np.asarray(thetas * hits - trials * np.log1p(np.expm1(thetas) * chance))


def rate_log_evidence(hits: Floats, chance: Floats, trials: Floats, grid: Grid = FINE) -> Floats:
    terms = rate_log_factors(hits, chance, trials, grid.thetas) + np.log(grid.prior)
    # Every term is finite, which allows a sum several times as fast as `log_sum`.
    top = terms.max(axis=-1)
    return np.asarray(top + np.log(np.exp(np.maximum(terms - top[..., None], -60)).sum(axis=-1)))


def mix_over_starts(log_factors: Floats, prior: Floats) -> Floats:
    """Log e by [day, check], from daily log factors by [day, check, bet].

    Each bet's stake joins on every start day, so a late fault is not diluted by the days before.
    """
    days, checks, bets = log_factors.shape
    log_wealth, stakes = np.empty((days, checks)), np.zeros((checks, bets))
    _mix(log_wealth, stakes, np.zeros(checks), log_factors, prior, start_weights(days))
    return np.logaddexp(log_wealth, np.log(unspent_weights(days))[:, None])


def log_windows(log_factors: Floats, prior: Floats) -> Floats:
    """Log e of one check from each start day to the last, from daily factors by [day, bet]."""
    return log_sum(np.cumsum(log_factors[::-1], axis=0)[::-1] + np.log(prior))


@njit(cache=True, nogil=True)
def _mix(
    paths: Floats,
    stakes: Floats,
    scales: Floats,
    log_factors: Floats,
    prior: Floats,
    starts: Floats,
) -> None:
    """A check's wealth is exp(scale) times its stakes, which are kept near one."""
    days, checks, bets = log_factors.shape
    for day in range(days):
        for check in range(checks):
            joining = starts[day] * math.exp(-scales[check])
            top, wealth = -np.inf, 0.0
            for bet in range(bets):
                stakes[check, bet] += joining * prior[bet]
                if stakes[check, bet] > 1e-290:
                    top = max(top, log_factors[day, check, bet])
            for bet in range(bets):
                # A stake too small to hold is lost, which can only lower the evidence.
                live = stakes[check, bet] > 1e-290
                stakes[check, bet] *= math.exp(log_factors[day, check, bet] - top) if live else 0.0
                wealth += stakes[check, bet]
            log_wealth = scales[check] + top + math.log(wealth)
            keep = 1 / wealth if log_wealth > -600 else 0.0
            for bet in range(bets):
                stakes[check, bet] *= keep
            scales[check] = log_wealth if keep else 0.0
            paths[day, check] = log_wealth


def omnibus_log_evidence(observed: Floats, expected: Floats) -> Floats:
    """Log e of each row of cells, each cell's rate mixed over a gamma prior of mean one."""
    evidence = np.zeros(len(observed))
    _omnibus(evidence, observed, expected, CONCENTRATIONS, np.log(_CONCENTRATION_PRIOR))
    return evidence


def omnibus_path(observed: Floats, expected: Floats) -> Floats:
    """Log e by day, from daily cells.

    Its factors do not multiply, so each day tries the first start and two recent ones. Leaving
    the others out can only lower the evidence.
    """
    days = np.arange(len(observed))
    observed, expected = (
        np.cumsum(np.pad(cells, ((1, 0), (0, 0))), axis=0) for cells in (observed, expected)
    )
    log_starts = np.log(start_weights(len(days)))
    path = log_starts[0] + omnibus_log_evidence(observed[1:], expected[1:])
    path = np.logaddexp(path, np.log(unspent_weights(len(days))))
    for stride in _OMNIBUS_STRIDES:
        ends = days[2 * stride :]
        starts = (ends // stride - 1) * stride
        late = omnibus_log_evidence(
            observed[ends + 1] - observed[starts], expected[ends + 1] - expected[starts]
        )
        path[ends] = np.logaddexp(path[ends], log_starts[starts] + late)
    # Until something is scored, no start has lost its stake.
    return np.where(observed[1:].any(axis=1), path, 0)


@njit(cache=True, nogil=True)
def _omnibus(
    evidence: Floats, observed: Floats, expected: Floats, shapes: Floats, log_prior: Floats
) -> None:
    live = np.empty(observed.shape[1], np.int64)
    for row in range(len(observed)):
        count, due = 0, 0.0
        for cell in range(len(live)):
            live[count] = cell
            count += expected[row, cell] + observed[row, cell] > 0
            due += expected[row, cell]
        if not count:
            continue
        typical = max(1.0, due / count)
        total, best = -np.inf, -np.inf
        # From the tightest prior that can matter, until the fit has clearly passed its best.
        for index in range(len(shapes) - 1, -1, -1):
            shape = shapes[index]
            if shape > 64 * typical:
                continue
            log_e = -count * (math.lgamma(shape) - shape * math.log(shape))
            for cell in live[:count]:
                hits, due = observed[row, cell], expected[row, cell]
                log_e += math.lgamma(shape + hits) - (shape + hits) * math.log(shape + due) + due
            total, best = np.logaddexp(total, log_prior[index] + log_e), max(best, log_e)
            if log_e < best - 8:
                break
        evidence[row] = total
