"""The cells of each game whose bet won, and of each seat whose player is named."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from diceaudit.analyses.suspects.bet import PAIR_CELLS, Stored, log_evidence_of_each, spread_of_each
from diceaudit.rolls.games import offsets_of
from diceaudit.rules import Rule
from diceaudit.stats.batch import Batch
from diceaudit.stats.sums import UNIT, Units, Whole

_CELLS = [("observed", pa.list_(pa.uint32())), ("expected", pa.list_(pa.float32()))]
GAME_ROWS = pa.schema([("game_id", pa.string()), ("day", pa.int32()), *_CELLS])
SEAT_ROWS = GAME_ROWS.append(pa.field("player", pa.string()))
KEPT_NATS = 6.0
"""A game that earned less is not stored, and counts as zero. Even the first needs 6.3."""


def bands_of(rule: Rule) -> Whole:
    """Each total's third of the range, then its quarter, from 0.

    Two dice have no quarters, as no total of theirs is the best. Nor have symbols.
    """
    middles = np.cumsum(rule.target) - rule.target / 2
    parts = np.array([[3], [1 if rule.dice.has_pairs or rule.dice.symbols else 4]])
    return np.minimum((parts * middles).astype(np.int64), parts - 1)


def tally_suspects(batch: Batch) -> dict[str, Whole | pa.Table]:
    rolls = batch.rolls
    ids = rolls.games["player_ids"].combine_chunks()
    sizes = pc.list_value_length(ids).fill_null(0).to_numpy().astype(np.int64)
    firsts, width = offsets_of(sizes), batch.width + PAIR_CELLS
    days = np.zeros((batch.day_count, 2, width), np.int64)
    games, seats = (np.zeros((rows, 2, width), np.float32) for rows in (len(sizes), firsts[-1]))
    nobody = np.zeros(0, np.bool_)
    doubles = batch.doubles or (nobody, nobody, np.zeros(0, np.int64))
    rolled = batch.roll_days, rolls.rollers, batch.replay.outcomes, batch.units
    _add_cells(days, games, seats, rolls.offsets, firsts, batch.game_days, *rolled, *doubles)
    games, seats = batch.of_whole_games("cells", games), batch.of_whole_games("seat_cells", seats)

    evidence = log_evidence_of_each(games.astype(float), bands_of(batch.rule), KEPT_NATS)
    won = np.flatnonzero(evidence > -np.inf)
    tallies: dict[str, Whole | pa.Table] = {
        "subject_cells": days,
        "game_spread": _by_day(batch, batch.game_days, spread_of_each(games)),
    }
    if len(won):
        tallies["odd_games"] = pa.table(_columns(batch, won, games[won]), schema=GAME_ROWS)
    if len(seats):
        players = pc.list_flatten(ids)
        kept = seats[:, 0].any(axis=1) & players.is_valid().to_numpy(zero_copy_only=False)
        game_of, seats = np.repeat(np.arange(len(sizes)), sizes)[kept], seats[kept]
        columns = [*_columns(batch, game_of, seats), players.filter(kept)]
        tallies["seat_cells"] = pa.table(columns, schema=SEAT_ROWS)
        tallies["player_spread"] = _by_day(batch, batch.game_days[game_of], spread_of_each(seats))
    return tallies


def _columns(batch: Batch, games: Whole, cells: Stored) -> list[pa.Array]:
    ends = pa.array(np.arange(len(cells) + 1, dtype=np.int32) * cells.shape[2])
    sides = cells[:, 0].astype(np.uint32), cells[:, 1]
    lists = [pa.ListArray.from_arrays(ends, side.ravel()) for side in sides]
    days = batch.days[batch.game_days[games]].astype(np.int32)
    return [batch.rolls.games["game_id"].take(games), days, *lists]


def _by_day(batch: Batch, days: Whole, values: Whole) -> Whole:
    """`days` rises."""
    sums = np.zeros((batch.day_count, *values.shape[1:]), np.int64)
    present, starts = np.unique(days, return_index=True)
    sums[present] = np.add.reduceat(values, starts)
    return sums


@njit(cache=True, nogil=True)
def _add_cells(
    days: Whole,
    games: Stored,
    named_seats: Stored,
    offsets: Whole,
    firsts: Whole,
    game_days: Whole,
    roll_days: Whole,
    seats: NDArray[np.uint8],
    outcomes: NDArray[np.int16],
    units: Units,
    has_faces: NDArray[np.bool_],
    doubled: NDArray[np.bool_],
    double_units: Whole,
) -> None:
    """Fills the first three. `firsts` gives each game's first row of `named_seats`."""
    width = units.shape[1]
    for game in range(len(games)):
        named = firsts[game + 1] - firsts[game]
        own = np.empty((1 + named, 2, width + PAIR_CELLS), np.int64)  # Row 0 is nobody's.
        own[:] = 0
        for roll in range(offsets[game], offsets[game + 1]):
            if roll_days[roll] < 0:
                continue
            seat = np.uint64(seats[roll] if seats[roll] <= named else 0)
            own[seat, 0, outcomes[roll]] += 1
            # Unsigned indexes spare the tests for negative ones, so the loop vectorises.
            for outcome in range(np.uint64(width)):
                own[seat, 1, outcome] += units[np.uint64(roll), outcome]
            if len(has_faces) and has_faces[roll]:
                own[seat, 0, width + doubled[roll]] += 1
                own[seat, 1, width] += max(UNIT - double_units[roll], 0)
                own[seat, 1, width + 1] += double_units[roll]
        for side in range(2):
            scale = 1 / UNIT if side else 1.0
            for cell in range(width + PAIR_CELLS):
                total = own[0, side, cell]
                for place in range(named):
                    total += own[1 + place, side, cell]
                    named_seats[firsts[game] + place, side, cell] = (
                        own[1 + place, side, cell] * scale
                    )
                games[game, side, cell] = total * scale
                days[game_days[game], side, cell] += total
