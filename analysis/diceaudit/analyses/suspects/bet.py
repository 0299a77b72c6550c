"""The bet on one subject, a game or a player, and its course over the days.

A subject's *cells* are its counts of each total, then of other pairs and of doubles, by
[observed or expected, cell]. A cell with factor λ earns λ^h·exp(-(λ - 1)·Σp) under any rule, as in
`evalues.omnibus_log_evidence`. Here the gamma priors are wide, since one subject has few rolls and
only a large fault can show.
"""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from diceaudit.rules.base import Floats
from diceaudit.stats.sums import Whole

Stored = NDArray[np.float32]
"""Rows of cells. Seven digits are ample, and halve the store."""

PAIR_CELLS = 2
SPREAD_UNIT = 2**10
"""Coarser than `UNIT`, so that no fault can overflow a sum."""
SHAPES = (0.4, 2.0, 10.0, 100.0, 2000.0)
SHAPE_STAKES = (0.4, 0.3, 0.15, 0.1, 0.05)
EVERY_TOTAL, ONE_TOTAL, THIRDS, DOUBLES = 0.5, 0.2, 0.15, 0.15
"""The stakes on all totals at once, on any one, on the low, middle and high ones, on doubles."""
LEANING, LEANS = 0.5, (-0.8, -0.4, -0.2, 0.2, 0.4, 0.8)
"""Where totals have quarters, this much is first staked on rolling high or low, as loaded dice and
cheats do: on the odds of passing each quartile being off by one of these, in logarithms."""
_PRICE = 4.0
"""Spreading the stakes costs about this much at least. Passing over a bet can only lower e."""
STINT_ROLLS, STINTS_STAKE = 500, 0.2
"""Part of a player's stake starts afresh after so many rolls, so a late fault is not diluted."""


@register_jitable(error_model="numpy")
def _ceiling(cells: Floats, first: int, stop: int) -> float:
    """No factors can earn more than this on those cells. It needs no logarithms."""
    nats = 0.0
    for cell in range(first, stop):
        gap = cells[0, cell] - cells[1, cell]
        nats += gap * gap * (0.5 if gap > 0 else 1.0) / max(cells[1, cell], 1e-12)
    return nats


@register_jitable(error_model="numpy")
def _earned(hits: float, due: float, shape: float) -> float:
    rise = math.lgamma(shape + hits) - math.lgamma(shape) if hits > 0 else 0.0
    return rise + shape * math.log(shape) - (shape + hits) * math.log(shape + due) + due


@register_jitable(error_model="numpy")
def _leaning(cells: Floats, quarters: Whole) -> float:
    """Log e, by the bound of `evalues.rate_log_factors`."""
    log_e = -np.inf
    for quartile in range(1, 4):
        hits = due = rolls = all_due = 0.0
        for cell in range(len(quarters)):
            rolls, all_due = rolls + cells[0, cell], all_due + cells[1, cell]
            if quarters[cell] >= quartile:
                hits, due = hits + cells[0, cell], due + cells[1, cell]
        chance = due / max(all_due, 1e-12)
        for lean in LEANS:
            log_e = np.logaddexp(log_e, lean * hits - rolls * math.log1p(math.expm1(lean) * chance))
    return log_e - math.log(3 * len(LEANS))


@njit(cache=True, nogil=True, error_model="numpy")
def log_evidence(cells: Floats, bands: Whole, least: float) -> float:
    """Log e, or -inf where it is under `least`. `bands` is from `tally.bands_of`."""
    thirds, quarters, width = bands[0], bands[1], bands.shape[1]
    totals, pairs = _ceiling(cells, 0, width), _ceiling(cells, width, width + PAIR_CELLS)
    if max(totals, pairs) < least + _PRICE:
        return -np.inf
    pooled = np.empty((2, 3))
    pooled[:] = 0.0
    for cell in range(width):
        pooled[0, thirds[cell]] += cells[0, cell]
        pooled[1, thirds[cell]] += cells[1, cell]
    bets = np.empty(width + 3)
    log_e = -np.inf
    for index in range(len(SHAPES)):
        shape = SHAPES[index]
        bets[:] = 0.0
        for cell in range(width):
            bets[cell] = _earned(cells[0, cell], cells[1, cell], shape)
            bets[width] += bets[cell]
        for third in range(3):
            bets[width + 1] += _earned(pooled[0, third], pooled[1, third], shape)
        for cell in range(width, width + PAIR_CELLS):
            bets[width + 2] += _earned(cells[0, cell], cells[1, cell], shape)
        top, wealth = -np.inf, 0.0
        for bet in range(len(bets)):
            top = max(top, bets[bet])
        for cell in range(width):
            wealth += ONE_TOTAL / width * math.exp(bets[cell] - top)
        for bet, stake in enumerate((EVERY_TOTAL, THIRDS, DOUBLES)):
            wealth += stake * math.exp(bets[width + bet] - top)
        log_e = np.logaddexp(log_e, top + math.log(SHAPE_STAKES[index] * wealth))
    if quarters[-1]:
        leaning = math.log(LEANING) + _leaning(cells, quarters)
        log_e = np.logaddexp(math.log1p(-LEANING) + log_e, leaning)
    return log_e if log_e >= least else -np.inf


@njit(cache=True, nogil=True, error_model="numpy")
def log_evidence_of_each(cells: Floats, bands: Whole, least: float) -> Floats:
    found = np.empty(len(cells))
    for row in range(len(cells)):
        found[row] = log_evidence(cells[row], bands, least)
    return found


@njit(cache=True, nogil=True, error_model="numpy")
def spread_of_each(cells: Stored) -> Whole:
    """Each row's chi-square over its totals, and what independent rolls give, in `SPREAD_UNIT`s.

    A cell that expects under one roll counts for less, so that rare totals cannot swamp it.
    """
    found, width = np.empty((len(cells), 2), np.int64), cells.shape[2] - PAIR_CELLS
    for row in range(len(cells)):
        squares = usual = crowding = rolls = 0.0
        for cell in range(width):
            hits, due = float(cells[row, 0, cell]), float(cells[row, 1, cell])
            weight = 1 / max(due, 1.0)
            squares += (hits - due) * (hits - due) * weight
            usual, crowding, rolls = (
                usual + due * weight,
                crowding + due * due * weight,
                rolls + hits,
            )
        found[row, 0] = np.int64(squares * SPREAD_UNIT + 0.5)
        found[row, 1] = np.int64((usual - crowding / max(rolls, 1.0)) * SPREAD_UNIT + 0.5)
    return found


def follow(
    offsets: Whole,
    days: Whole,
    cells: Stored,
    bands: Whole,
    least: Floats,
    stint_stakes: Floats,
    sums: Floats,
    stints: Whole,
) -> tuple[Floats, Whole, Whole]:
    """Each subject's bet at the end of each day on which it rolled.

    The rows are in order of subject and day, and `offsets` says where each subject's begin. By row,
    it returns log e (-inf under the subject's `least`), the first row that the leading bet covers,
    and the subject's next day (-1 if none). Each stands at the day's last row. With no
    `stint_stakes` the whole stake is on the whole record.

    It adds to each subject's `sums`, the cells of its whole record and of its stint, and counts the
    `stints` that have ended.
    """
    values, since = np.full(len(days), -np.inf), np.zeros(len(days), np.int64)
    until = np.full(len(days), -1, np.int64)
    _follow(values, since, until, offsets, days, cells, bands, least, stint_stakes, sums, stints)
    return values, since, until


@njit(cache=True, nogil=True, error_model="numpy")
def _follow(
    values: Floats,
    since: Whole,
    until: Whole,
    offsets: Whole,
    days: Whole,
    cells: Stored,
    bands: Whole,
    least: Floats,
    stint_stakes: Floats,
    sums: Floats,
    stints: Whole,
) -> None:
    log_whole = math.log1p(-STINTS_STAKE) if len(stint_stakes) else 0.0
    for subject in range(len(least)):
        first, stop = offsets[subject], offsets[subject + 1]
        whole, stint, stint_start = sums[subject, 0], sums[subject, 1], first
        for row in range(first, stop):
            for side in range(2):
                for cell in range(cells.shape[2]):
                    whole[side, cell] += cells[row, side, cell]
                    stint[side, cell] += cells[row, side, cell]
            if row + 1 < stop:
                if days[row + 1] == days[row]:
                    continue
                until[row] = days[row + 1]
            value = log_whole + log_evidence(whole, bands, least[subject] - log_whole)
            since[row] = first
            if 0 < stints[subject] <= len(stint_stakes):
                log_stake = math.log(STINTS_STAKE * stint_stakes[stints[subject] - 1])
                lately = log_stake + log_evidence(stint, bands, least[subject] - log_stake)
                if lately > value:
                    value, since[row] = lately, stint_start
            values[row], rolls = value, 0.0
            for cell in range(bands.shape[1]):
                rolls += stint[0, cell]
            if rolls >= STINT_ROLLS:
                stint[:] = 0.0
                stints[subject], stint_start = stints[subject] + 1, row + 1


@njit(cache=True, nogil=True, error_model="numpy")
def held_by_day(values: Floats, starts: Whole, stops: Whole, days: int) -> Floats:
    """The log of the sum of e-values, each of which holds from its start day until its stop."""
    path = np.full(days, -np.inf)
    for win in range(len(values)):
        for day in range(starts[win], stops[win]):
            if values[win] > path[day] - 40:
                path[day] = np.logaddexp(path[day], values[win])
    return path
