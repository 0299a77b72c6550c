"""Who rolled: seats, player ids, and the facts of `group_*` columns."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.errors import InputError
from diceaudit.rolls.columns import encoded, flags
from diceaudit.rolls.game_rows import GameRows, Mask
from diceaudit.rolls.games import FACT, MAX_SPEAKERS, offsets_of
from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.schema import GROUP_PREFIX
from diceaudit.rules import MAX_SEATS

_MAX_FACT_BITS = 1 << 28
_ROWS_AT_ONCE = 1 << 20
_NOBODY = pa.array(["", "NULL", "null", "\\N"])

Codes = NDArray[np.signedinteger[Any]]


def seats_of(batch: GameRows, remarks: Remarks) -> tuple[NDArray[np.uint8], Mask, pa.Array | None]:
    """Each roll's seat, which games had theirs as numbers, and each game's player ids."""
    seats = batch["seat"] if "seat" in batch else np.zeros(len(batch.game), np.uint8)
    seatless = batch["seatless"] > 0 if "seatless" in batch else None
    if seatless is not None:
        seats = seats * ~seatless
    numbered = batch.highest(seats) > 0
    who = next((name for name in ("player_id", "player_name") if name in batch), None)
    people = coded(batch.text(who), fold=who == "player_name") if who else None
    names = coded(batch.text("seat_name"), fold=True) if "seat_name" in batch else people
    if names and not numbered.all():
        derived = _by_first_roll(batch, names[0])
        crowded = (batch.highest(derived) > MAX_SEATS) & ~numbered
        if seatless is not None:
            crowded &= ~batch.highest(seatless)
            derived = np.where(seatless, _speakers(batch, people, seatless, remarks), derived)
        remark = f"Games of more than {MAX_SEATS} players are read without seats"
        remarks.add(remark, batch["line"][batch.starts[crowded]])
        seats = np.where(batch.per_row(numbered | crowded), seats, derived).astype(np.uint8)
    return seats, numbered, _player_ids(batch, seats, *people, remarks) if people else None


def _speakers(
    batch: GameRows, people: tuple[Codes, pa.Array] | None, seatless: Mask, remarks: Remarks
) -> Codes:
    if people is None:
        return np.zeros(len(seatless), np.int64)
    places = _by_first_roll(batch, people[0])
    remark = f"Rolls by any but the first {MAX_SPEAKERS} speakers of a session have no player"
    remarks.add(remark, batch["line"][seatless & (places > MAX_SPEAKERS)])
    return places * (places <= MAX_SPEAKERS)


def names_of(batch: GameRows, seats: NDArray[np.uint8], ids: pa.Array | None) -> pa.Array | None:
    """For each of a game's player ids, the name that it rolls under most."""
    if ids is None or "player_id" not in batch or "player_name" not in batch:
        return None
    codes, values = coded(batch.text("player_name"))
    offsets = ids.offsets.to_numpy().astype(np.int64)
    known = (codes >= 0) & (seats > 0) & (seats <= batch.per_row(np.diff(offsets)))
    slots = (batch.per_row(offsets[:-1]) + seats - 1)[known]
    pairs, times = np.unique(slots * len(values) + codes[known], return_counts=True)
    pairs = pairs[np.lexsort((-times, pairs // len(values)))]
    slots, firsts = np.unique(pairs // len(values), return_index=True)
    usual = np.full(offsets[-1], -1)
    usual[slots] = pairs[firsts] % len(values)
    names = values.take(pa.array(usual, mask=(usual < 0) | flags(ids.values.is_null())))
    return pa.ListArray.from_arrays(ids.offsets, names, mask=pa.array(~batch.highest(known)))


def facts_of(batch: GameRows, label: str) -> pa.Array | None:
    columns = [name for name in batch.rows.column_names if name.startswith(GROUP_PREFIX)]
    if not columns:
        return None
    games, facts = zip(*(_facts(batch, column, label) for column in columns), strict=True)
    game = np.concatenate(games)
    sizes = np.bincount(game, minlength=len(batch.ids))
    ordered = pa.concat_arrays(facts).take(np.argsort(game, kind="stable"))
    return pa.ListArray.from_arrays(
        offsets_of(sizes).astype(np.int32), ordered, mask=pa.array(sizes == 0)
    )


def coded(column: pa.Array, fold: bool = False) -> tuple[Codes, pa.Array]:
    """Each cell's place among the distinct values, or -1 for a blank.

    With `fold`, names that differ in case or spacing, as typed names do, are one.
    """
    codes, values = encoded(column)
    places = np.arange(len(values))
    if fold:
        first: dict[str, int] = {}
        for place, value in enumerate(values.to_pylist()):
            folded = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
            places[place] = first.setdefault(folded, place)
    places[flags(pc.is_in(values, _NOBODY))] = -1
    if len(places) > 1 and (places == np.arange(len(values))).all():
        return codes, values  # Which spares a long game two copies.
    if len(places) == 1:
        return np.broadcast_to(places, len(codes)), values
    return places.take(codes), values


def _pairs(batch: GameRows, codes: Codes) -> tuple[Codes, Codes]:
    """Numbers each game's distinct codes as they first come; and gives each one's first row."""
    keys = pa.array((batch.game.astype(np.int64) << 32) + codes)
    pair = keys.dictionary_encode().indices.to_numpy().astype(np.int64)
    return pair, np.flatnonzero(np.diff(np.maximum.accumulate(pair), prepend=-1))


def _by_first_roll(batch: GameRows, codes: Codes) -> Codes:
    pair, firsts = _pairs(batch, codes)
    named = codes[firsts] >= 0
    count = np.cumsum(named)
    before: Codes = (count - named)[pair[batch.starts]]
    return np.asarray(((count - before[batch.game[firsts]]) * named)[pair])


def _player_ids(
    batch: GameRows, seats: NDArray[np.uint8], codes: Codes, values: pa.Array, remarks: Remarks
) -> pa.Array:
    known = (codes >= 0) & (seats > 0)
    sizes = batch.highest(seats * known).astype(np.int64)
    offsets = offsets_of(sizes)

    def seated() -> Iterator[tuple[Codes, Codes]]:
        """Rows and their slots, some at a time, as one game may have millions."""
        for start in range(0, len(known), _ROWS_AT_ONCE):
            rows = start + np.flatnonzero(known[start : start + _ROWS_AT_ONCE])
            yield rows, offsets[batch.game[rows]] + seats[rows] - 1

    holders, contested = np.full(offsets[-1], -1), np.zeros(offsets[-1], np.bool_)
    for rows, slots in seated():
        holders[slots] = codes[rows]
    for rows, slots in seated():
        changed = holders[slots] != codes[rows]
        if changed.any() and not contested.any():
            remarks.add(
                "Seats that change hands are given no player", batch["line"][rows[changed][:1]]
            )
        contested[slots[changed]] = True
    # An id that is only sometimes right would lay one person's rolls at another's door.
    holders[contested] = -1
    ids = values.take(pa.array(holders, mask=holders < 0))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), ids, mask=pa.array(sizes == 0))


def _facts(batch: GameRows, column: str, label: str) -> tuple[NDArray[Any], pa.Array]:
    """The facts of one column, and the game of each."""
    text = batch.text(column)
    lower = pc.ascii_lower(text)
    codes, values = coded(pc.if_else(pc.is_in(lower, pa.array(["true", "false"])), lower, text))
    pair, firsts = _pairs(batch, codes)
    game, stated = batch.game[firsts], codes[firsts] >= 0
    partial = stated & (np.bincount(pair) < batch.lengths[game])
    ends = offsets_of(np.where(partial, (batch.lengths[game] + 7) // 8, 0))
    if ends[-1] * 8 > _MAX_FACT_BITS:
        raise InputError(
            f"{label}: the column {column!r} takes too many values within one game to be a "
            "group. Rename it, or put its values in bands."
        )
    bits = np.zeros(ends[-1] * 8, np.bool_)
    marked = np.flatnonzero(partial[pair])
    bits[ends[pair[marked]] * 8 + batch.rank[marked]] = True
    buffers = [
        np.packbits(partial, bitorder="little"),
        ends.astype(np.int32),
        np.packbits(bits, bitorder="little"),
    ]
    masks = pa.Array.from_buffers(pa.binary(), len(firsts), [pa.py_buffer(b) for b in buffers])
    names = pa.repeat(column.removeprefix(GROUP_PREFIX), len(firsts))
    facts = pa.StructArray.from_arrays(
        [names, values.take(codes[firsts].clip(0)), masks], fields=list(FACT)
    )
    return game[stated], facts.filter(pa.array(stated))
