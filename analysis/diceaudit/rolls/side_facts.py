"""Joins facts that are kept apart from the records, by player or by game, to the games."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.facts import Whole
from diceaudit.rolls.games import FACT, offsets_of

ALWAYS_FROM, ALWAYS_TO = -(2**62), 2**62


@dataclass(frozen=True)
class SideFacts:
    by_player: bool
    rows: pa.Table
    """`key`, `name`, `value`, and the epoch seconds `since` and `until`, which is excluded."""


def with_side_facts(games: pa.Table, side: SideFacts | None) -> pa.Table:
    """Each game with the facts that held when it began. Its record's own facts prevail."""
    if side is None or not len(games):
        return games
    rolls = Rolls(games)
    holders = _seated_players(rolls) if side.by_player else _whole_games(games)
    rows = side.rows.filter(pc.is_in(side.rows["key"], holders["key"].combine_chunks()))
    found = holders.join(rows, "key", join_type="inner", use_threads=False).sort_by("since")
    game, since, until = (found[name].to_numpy() for name in ("game", "since", "until"))
    began = games["started_at"].cast(pa.timestamp("s")).cast(pa.int64()).fill_null(0).to_numpy()
    timeless = (since == ALWAYS_FROM) & (until == ALWAYS_TO)
    valid = timeless | (
        rolls.has("started_at")[game] & (since <= began[game]) & (began[game] < until)
    )
    found, game = found.filter(valid), game[valid]

    ends = offsets_of((rolls.lengths[game] + 7) // 8)
    bits = _masks(rolls.offsets, rolls.seats, game, np.array(found["seat"], np.int64), ends)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(bits)]
    masks = pa.Array.from_buffers(pa.large_binary(), len(found), buffers).cast(pa.binary())
    labels = (found[name].combine_chunks() for name in ("name", "value"))
    added = pa.StructArray.from_arrays([*labels, masks], fields=list(FACT))

    recorded = games["facts"].combine_chunks()
    owners = np.concatenate([game, pc.list_parent_indices(recorded).to_numpy()])
    facts = pa.concat_arrays([added, pc.list_flatten(recorded)])
    column = pa.ListArray.from_arrays(
        offsets_of(np.bincount(owners, minlength=len(games))).astype(np.int32),
        facts.take(np.argsort(owners, kind="stable")),
    )
    return games.set_column(games.column_names.index("facts"), "facts", column)


def _seated_players(rolls: Rolls) -> pa.Table:
    ids = rolls.games["player_ids"].combine_chunks()
    game = pc.list_parent_indices(ids).to_numpy()
    seat = np.arange(len(game)) - np.searchsorted(game, game) + 1
    return pa.table({"key": pc.list_flatten(ids), "game": game, "seat": seat})


def _whole_games(games: pa.Table) -> pa.Table:
    every_seat = np.full(len(games), -1)
    return pa.table({"key": games["game_id"], "game": np.arange(len(games)), "seat": every_seat})


@njit(cache=True, nogil=True)
def _masks(
    offsets: Whole, rollers: NDArray[np.uint8], games: Whole, seats: Whole, ends: Whole
) -> NDArray[np.uint8]:
    bits = np.zeros(ends[-1], np.uint8)
    for fact, game in enumerate(games):
        for rank in range(offsets[game + 1] - offsets[game]):
            if seats[fact] < 0 or rollers[offsets[game] + rank] == seats[fact]:
                bits[ends[fact] + (rank >> 3)] |= 1 << (rank & 7)
    return bits
