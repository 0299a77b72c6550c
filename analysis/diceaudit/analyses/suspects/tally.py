"""The cells of each game whose bet won, and of each seat whose player is named."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from diceaudit.analyses.suspects.bet import PAIR_CELLS, deviance_of_each, log_evidence_of_each
from diceaudit.rolls.games import offsets_of
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.batch import Batch
from diceaudit.stats.sums import UNIT, Units, Whole

_CELLS = [("observed", pa.list_(pa.uint32())), ("expected", pa.list_(pa.float32()))]
GAME_ROWS = pa.schema([("game_id", pa.string()), ("day", pa.int32()), *_CELLS])
SEAT_ROWS = GAME_ROWS.append(pa.field("player", pa.string()))
KEPT_NATS = 6.0
"""A game that earned less is not stored, and counts as zero. Even the first needs 6.3."""
DEVIANCE_UNIT = 2**10
"""Coarser than `UNIT`, so that no fault can overflow the sum."""


def thirds_of(rule: Rule) -> Whole:
    """Whether each total is low, middling or high: 0, 1 or 2."""
    return np.asarray(3 * (np.cumsum(rule.target) - rule.target / 2), np.int64).clip(max=2)


def spread_of(cells: Floats) -> Whole:
    """Each row's deviance and its degrees of freedom."""
    totals = cells[:, :, :-PAIR_CELLS]
    freedom = np.maximum((totals[:, 1] > 0).sum(axis=1) - 1, 0)
    return np.stack([np.rint(deviance_of_each(cells) * DEVIANCE_UNIT), freedom], 1).astype(np.int64)


def tally_suspects(batch: Batch) -> dict[str, Whole | pa.Table]:
    rolls, count = batch.rolls, len(batch.game_days)
    exact = _cells(batch, rolls.game_of, count)
    cells = _as_stored(exact)
    won = np.flatnonzero(log_evidence_of_each(cells, thirds_of(batch.rule), KEPT_NATS) > -np.inf)
    tallies: dict[str, Whole | pa.Table] = {
        "subject_cells": _by_day(batch, batch.game_days, exact),
        "game_spread": _by_day(batch, batch.game_days, spread_of(cells)),
        "odd_games": pa.table(_columns(batch, won, cells[won]), schema=GAME_ROWS),
    }
    ids = rolls.games["player_ids"].combine_chunks()
    sizes = pc.list_value_length(ids).fill_null(0).to_numpy()
    if sizes.any():
        firsts, players = offsets_of(sizes), pc.list_flatten(ids)
        named = (rolls.seats > 0) & (rolls.seats <= rolls.per_roll(sizes))
        seats = np.where(named, rolls.per_roll(firsts[:-1] - 1) + rolls.seats, -1)
        exact = _cells(batch, seats, firsts[-1])
        kept = exact[:, 0].any(axis=1) & players.is_valid().to_numpy(zero_copy_only=False)
        games, cells = np.repeat(np.arange(count), sizes)[kept], _as_stored(exact[kept])
        columns = [*_columns(batch, games, cells), players.filter(kept)]
        tallies["seat_cells"] = pa.table(columns, schema=SEAT_ROWS)
        tallies["player_spread"] = _by_day(batch, batch.game_days[games], spread_of(cells))
    return tallies


def cells_of(rows: pa.Table) -> Floats:
    """From stored rows, of which there must be some."""
    sides = [pc.list_flatten(rows[name]).to_numpy().reshape(len(rows), -1) for name, _ in _CELLS]
    return np.stack(sides, axis=1, dtype=np.float64)


def _as_stored(exact: Whole) -> Floats:
    cells = exact.astype(np.float64)
    cells[:, 1] = (cells[:, 1] / UNIT).astype(np.float32)
    return cells


def _columns(batch: Batch, games: Whole, cells: Floats) -> list[pa.Array]:
    sides = cells[:, 0].astype(np.uint32), cells[:, 1].astype(np.float32)
    lists = [pa.FixedSizeListArray.from_arrays(side.ravel(), cells.shape[2]) for side in sides]
    return [batch.rolls.games["game_id"].take(games), batch.days[batch.game_days[games]], *lists]


def _by_day(batch: Batch, days: Whole, values: Whole) -> Whole:
    """`days` rises."""
    sums = np.zeros((batch.day_count, *values.shape[1:]), np.int64)
    present, starts = np.unique(days, return_index=True)
    sums[present] = np.add.reduceat(values, starts)
    return sums


def _cells(batch: Batch, rows: Whole, count: int) -> Whole:
    """`rows` gives each roll's subject, or -1. Forecasts are in `UNIT`s."""
    cells = np.zeros((count, 2, batch.width + PAIR_CELLS), np.int64)
    rows = np.where(batch.roll_days >= 0, rows, -1).astype(np.int64)
    _add_totals(cells, rows, batch.replay.outcomes, batch.units)
    if batch.doubles:
        _add_doubles(cells, rows, *batch.doubles)
    return cells


@njit(cache=True, nogil=True)
def _add_totals(cells: Whole, rows: Whole, outcomes: NDArray[np.int16], units: Units) -> None:
    for roll, row in enumerate(rows):
        if row >= 0:
            cells[row, 0, outcomes[roll]] += 1
            expected, forecast = cells[row, 1], units[roll]
            for outcome in range(len(forecast)):
                expected[outcome] += forecast[outcome]


@njit(cache=True, nogil=True)
def _add_doubles(
    cells: Whole, rows: Whole, known: NDArray[np.bool_], came: NDArray[np.bool_], units: Whole
) -> None:
    others = cells.shape[2] - PAIR_CELLS
    for roll, row in enumerate(rows):
        if row >= 0 and known[roll]:
            cells[row, 0, others + came[roll]] += 1
            cells[row, 1, others] += max(UNIT - units[roll], 0)
            cells[row, 1, others + 1] += units[roll]
