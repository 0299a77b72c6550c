"""Puts each game's rolls in order, numbers them, and finds those that clash."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from diceaudit.rolls.dates import DAY, NO_TIME
from diceaudit.rolls.game_rows import GameRows, Mask
from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.table import RollTable

Reject = Callable[[GameRows, int, str], None]
"""Sets aside the game that a row belongs to."""

_HALF_A_CLOCK = 11 * DAY // 24


def in_order(batch: GameRows, table: RollTable, remarks: Remarks, reject: Reject) -> GameRows:
    """Each roll once, with its `index` from 1 and, where times are known, its `moment`."""
    _add_moments(batch)
    rolled = batch["total"] > 0
    indexed = np.zeros(len(batch.ids), np.bool_)
    if "roll_index" in batch:
        numbered = batch["roll_index"] >= 0
        indexed = batch.highest(numbered & rolled)
        for row in batch.firsts(rolled & ~numbered & batch.per_row(indexed)):
            reject(
                batch, row, "The roll has no number, though others in its game have. Fill it in."
            )
    batch = _sorted(batch, indexed, remarks)
    index = batch.rank + 1
    if indexed.any() and not table.index_runs_on:
        written = batch["roll_index"]
        from_zero = batch.highest(written == 0) | (table.index_from == 0)
        index = np.where(batch.per_row(indexed), written + batch.per_row(from_zero), index)
    batch.with_column("index", index)
    if not rolled.all():
        batch = batch.taken(np.flatnonzero(batch["total"] > 0))
    if not indexed.any() or not len(batch.ids):
        return batch
    batch = _without_repeats(batch, remarks, reject)
    return batch.with_column("index", batch.rank + 1) if table.index_runs_on else batch


def _add_moments(batch: GameRows) -> None:
    if "clock" not in batch:
        if "rolled_at" in batch:
            batch.with_column("moment", batch["rolled_at"])
        return
    clock = batch["clock"]
    day = batch["rolled_at"] if "rolled_at" in batch else np.zeros(len(clock), np.int64)
    known = (clock != NO_TIME) & (day != NO_TIME)
    batch.with_column("moment", np.where(known, day + np.where(known, clock, 0), day))


def _sorted(batch: GameRows, indexed: Mask, remarks: Remarks) -> GameRows:
    """By index, else by time, else by round; and as written among equals."""
    key = np.zeros(len(batch.game), np.int64)
    unsettled = ~indexed
    if indexed.any():
        key = batch["roll_index"] if indexed.all() else batch["roll_index"] * batch.per_row(indexed)
    for name, blank in (("moment", NO_TIME), ("order", -1)):
        if name in batch and unsettled.any():
            values = batch[name]
            low, high = batch.lowest(values), batch.highest(values)
            usable = unsettled & (low > blank) & (low < high)
            if name == "moment" and "clock" in batch:
                # A time of day that seems to go back by half a day has passed noon or midnight.
                usable &= (high - low < _HALF_A_CLOCK) | (high - low >= DAY)
                usable &= batch.lowest(batch["clock"]) > NO_TIME
            key = np.where(batch.per_row(usable), values, key)
            unsettled = unsettled & ~usable
    falling = batch.any_step(key[1:] < key[:-1])
    if not falling.any():
        return batch
    remarks.add("Games put in order by index or time", batch["line"][batch.starts[falling]])
    rows = np.arange(len(key))
    # A game that is listed newest first is also reversed among rolls of the same second.
    backwards = batch.per_row(falling & ~batch.any_step(key[1:] > key[:-1]) & ~indexed)
    rows = np.where(backwards, batch.per_row(batch.offsets[1:] - 1) - batch.rank, rows)
    return batch.taken(rows[_stable_order(batch.game, key[rows])])


def _stable_order(game: NDArray[np.integer], key: NDArray[np.int64]) -> NDArray[np.intp]:
    if key.min() >= -2 and key.max() < 2**33:
        return np.argsort((game.astype(np.int64) << 34) + key, kind="stable")
    return np.lexsort((key, game))


def _without_repeats(batch: GameRows, remarks: Remarks, reject: Reject) -> GameRows:
    index = batch["roll_index"]
    again = batch.continues & (index[1:] == index[:-1]) & (index[1:] >= 0)
    if not again.any():
        return batch
    later = np.flatnonzero(again) + 1
    differs = np.zeros(len(index), np.bool_)
    for name in ("total", "die1", "die2", "seat", "player_id", "player_name", "seat_name"):
        if name in batch:
            here, above = (batch.rows[name].take(rows).to_numpy() for rows in (later, later - 1))
            differs[later] |= here != above
    lines = batch["line"]
    for row in batch.firsts(differs):
        reject(
            batch,
            row,
            f"Roll {index[row]} differs from the roll {index[row]} on {remarks.unit} "
            f"{lines[row - 1]}. Keep one or, if these are two games, give each its own game_id.",
        )
    remarks.add("Repeated rows count once", lines[later[~differs[later]]])
    return batch.taken(np.flatnonzero(~np.insert(again, 0, False)))
