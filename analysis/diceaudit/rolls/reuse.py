"""Ids that stand for several games, as a room's does."""

from collections import Counter

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from diceaudit.rolls import people
from diceaudit.rolls.columns import flags
from diceaudit.rolls.conventions import SHORT_GAME, SHORTEST_GAME, Signs
from diceaudit.rolls.dates import NO_TIME, SECOND
from diceaudit.rolls.game_rows import GameRows, Mask
from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.repeats import alike
from diceaudit.rules import MAX_SEATS

Ints = NDArray[np.int64]

LONG_PAUSE_HOURS, SHORT_PAUSE_MINUTES = 6, 20
_FEWEST_CLASHES = 3
_LARGEST_TABLE = 6
_LEEWAY = 4
"""Games may open this far apart, for lost rolls or a longer set-up."""


def at_restarts(batch: GameRows, name: str, scope: str) -> GameRows:
    """Cuts where an index or round starts again with other rolls, by rows or else by times."""
    index = batch[name]
    steps = np.diff(index)
    if not (batch.continues & (steps <= 0)).any():
        return batch
    backwards = batch.count_steps(steps < 0) > batch.count_steps(steps > 0)
    batch = _cut_at_restarts(batch, batch.turned(backwards), name, scope)
    if "moment" not in batch:
        return batch
    index = batch[name]
    crowded = batch.lengths > batch.highest(index) - batch.lowest(index) + 1
    if not (crowded := crowded & (batch.lowest(batch["moment"]) != NO_TIME)).any():
        return batch
    return _cut_at_restarts(
        batch, batch.sorting(batch["moment"] * batch.per_row(crowded)), name, scope
    )


def _cut_at_restarts(batch: GameRows, order: Ints, name: str, scope: str) -> GameRows:
    index = batch[name][order]
    falls = np.diff(index) < 0
    opens = index[1:] <= batch.per_row(batch.lowest(index))[1:] + _LEEWAY
    count = batch.count_steps(falls)
    cut = (count > 0) & (count * SHORTEST_GAME / 2 < batch.lengths) & (batch.lowest(index) >= 0)
    cut &= ~batch.any_step(falls & ~opens) & _sound(batch)
    if scope:  # Which server's game comes first is chance, so it could not keep the bare id.
        cut &= ~batch.any_step(np.diff(people.coded(batch.text(scope))[0]) != 0)
    if not cut.any():
        return batch
    # An export that was pasted in twice starts again too, with the same rolls.
    by_index = batch.sorting(batch[name])
    again = np.flatnonzero(batch.continues & (np.diff(batch[name][by_index]) == 0))
    differ = again[~alike(batch, by_index[again], by_index[again + 1])]
    repeats, clashes = (np.bincount(batch.game[at], minlength=len(cut)) for at in (again, differ))
    cut &= (clashes >= _FEWEST_CLASHES) & (clashes >= repeats / 2)
    within = batch.per_row(cut)
    return batch.taken(np.where(within, order, np.arange(len(order)))).cut(falls & within[1:])


def pauses(batch: GameRows, minutes: int = 60 * LONG_PAUSE_HOURS) -> Mask:
    if "moment" not in batch:
        return np.zeros(len(batch.continues), np.bool_)
    moment = batch["moment"]
    return np.asarray((np.diff(moment) >= minutes * 60 * SECOND) & (moment[:-1] != NO_TIME))


def breaks(batch: GameRows, unnumbered: Mask, untimed: Mask) -> Mask:
    """The steps at which another game may begin.

    That is a long pause or, between two long runs of rolls, a shorter one. In `untimed` games it
    is other lines between two runs.
    """
    found = pauses(batch)
    if "moment" in batch:
        found = found | _between_runs(batch, pauses(batch, SHORT_PAUSE_MINUTES), SHORT_GAME)
    if untimed.any():
        apart = np.abs(np.diff(batch["line"].astype(np.int64))) > 1
        found = found | _between_runs(batch, apart & batch.per_row(untimed)[1:], SHORTEST_GAME)
    if not (found := found & batch.continues).any():
        return found
    return np.asarray(found & batch.per_row(unnumbered & _sound(batch))[1:])


def _between_runs(batch: GameRows, steps: Mask, rolls: int) -> Mask:
    if not (steps := steps & batch.continues).any():
        return steps
    pieces = batch.cut(steps)
    long = pieces.per_row(pieces.lengths >= rolls)
    return np.asarray(steps & long[1:] & long[:-1])


def new_players(batch: GameRows, at: Mask) -> Mask:
    """Those of the breaks after which most of the players are others."""
    who = next((name for name in ("player_id", "player_name") if name in batch), None)
    if not who or not at.any():
        return np.zeros(len(at), np.bool_)
    pieces, codes = batch.cut(at), people.coded(batch.text(who), fold=True)[0]
    seated = np.unique(((pieces.game << 32) + codes)[codes >= 0])
    piece, stayed = seated >> 32, np.isin(seated - (1 << 32), seated)
    players, old = (np.bincount(piece, w, len(pieces.ids)) for w in (None, stayed))
    long = pieces.lengths >= SHORTEST_GAME
    fresh = (players - old >= 2) & (old <= players / 2) & long & np.roll(long & (players > 1), 1)
    return np.asarray(at & pieces.per_row(fresh)[1:])


def count_pieces(batch: GameRows, at: Mask, signs: Signs) -> None:
    broken, pieces = batch.any_step(at), batch.cut(at) if at.any() else batch
    _count_parts("breaks", batch, broken, batch.game[pieces.starts], pieces.lengths, signs)


def count_scopes(batch: GameRows, scope: str, counted: Mask, signs: Signs) -> None:
    """The ids that have rolls on two servers, or the like."""
    codes = people.coded(batch.text(scope))[0]
    changes = (np.diff(codes) != 0) & (codes[1:] >= 0) & (codes[:-1] >= 0) & batch.continues
    if "roll_index" in batch:  # One game may move between servers, but its index runs on.
        tied = np.flatnonzero(changes & (np.diff(batch["roll_index"]) == 0))
        clashes = batch.game[tied[~alike(batch, tied, tied + 1)]]
        signs.add(shared_ids=np.count_nonzero(np.bincount(clashes) >= _FEWEST_CLASHES))
        changes &= ~batch.per_row(counted)[1:]
    mixed = batch.any_step(changes)
    in_blocks = batch.count_steps(changes) * SHORTEST_GAME < batch.lengths
    if (mixed & ~in_blocks).any():
        mixed &= in_blocks | ~_goes_by_seat(batch, codes)
    rows = batch.per_row(mixed) & (codes >= 0)
    keys = (batch.game[rows].astype(np.int64) << 32) + codes[rows]
    keys, lengths = np.unique(keys, return_counts=True)
    _count_parts("scopes", batch, mixed, keys >> 32, lengths, signs)
    if mixed.any():
        far = np.abs(np.diff(batch["line"].astype(np.int64))) > 1
        signs.add(shared_ids=(mixed & in_blocks & ~batch.any_step(far != changes)).sum())


def _goes_by_seat(batch: GameRows, codes: Ints) -> Mask:
    """Whether one table takes turns throughout, or each seat keeps a value such as its region."""
    seats = people.seats_of(batch, Remarks())[0]
    slots = batch.game.astype(np.int64) * (MAX_SEATS + 1) + seats
    held = np.zeros(len(batch.ids) * (MAX_SEATS + 1), np.int64)
    held[slots] = codes
    size = batch.highest(seats)
    in_turn = (size > 1) & ~batch.any_step(
        seats[1:] != seats[:-1] % batch.per_row(size.clip(1))[1:] + 1
    )
    return np.asarray((in_turn | batch.lowest(held[slots] == codes)) & (size <= _LARGEST_TABLE))


def _count_parts(
    name: str, batch: GameRows, parted: Mask, owner: Ints, lengths: Ints, signs: Signs
) -> None:
    """The lengths of games in one part, and of a second game that each of the others could hold."""
    signs.see(f"without_{name}", batch.lengths[~parted])
    if parted.any():
        order = np.lexsort((-lengths, owner))
        longest = np.diff(owner[order], prepend=-1) != 0
        second = lengths[order][1:][longest[:-1] & ~longest[1:]]
        signs.see(name, np.maximum(second, batch.lengths[parted] // 3))


def named(batch: GameRows, every: bool) -> GameRows:
    """Games that share an id get their start, or their place, after it.

    Unless `every` game does, the first keeps the bare id, as it had before there was a second.
    """
    start = np.full(len(batch.ids), NO_TIME)
    if "moment" in batch:
        start = batch.lowest(batch["moment"])
    stamps = np.datetime_as_string(start.astype("datetime64[us]"), "s").tolist()
    ids, taken, seen = batch.ids.to_pylist(), Counter[str](), set()
    for game in np.argsort(start, kind="stable").tolist():
        name = bare = ids[game]
        if start[game] != NO_TIME and (every or bare in seen):
            name = f"{bare}@{stamps[game].removesuffix('T00:00:00')}"
        seen.add(bare)
        taken[name] += 1
        ids[game] = name if taken[name] == 1 else f"{name}#{taken[name]}"
    return GameRows(batch.rows, batch.game, pa.array(ids, pa.string()))


def _sound(batch: GameRows) -> Mask:
    """An id with a bad row stays whole, so that all of it is set aside."""
    faults = batch.text("fault")
    if faults.null_count == len(faults):
        return np.ones(len(batch.ids), np.bool_)
    return ~batch.highest(flags(faults.is_valid()))
