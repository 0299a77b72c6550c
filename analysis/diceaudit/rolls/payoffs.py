"""The roll table's `payoffs` column, through which any game can give its positions.

A cell lists the seats in order, parted by `|`. Each seat has entries such as `6=2` (a six would
pay it two cards) and `points=3`, or is `out`. A blank cell is a position that is not known.
"""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.facts import Whole
from diceaudit.rolls.games import offsets_of
from diceaudit.rolls.positions import (
    MOST,
    SINGLES,
    TABLES,
    Positions,
    any_dice,
    decode,
    encode,
    highest_total,
)
from diceaudit.rules import MAX_SEATS, Dice

REMEDY = "Write each seat as 6=2 8=1 points=3, with | between seats."

_OUT = "out"
_ENTRY = re.compile(r"([a-z_]*?)([1-9][0-9]{0,2})?=([0-9]{1,3})")
_FLAGS = ("built", "robber_moved")


class _Payoff(NamedTuple):
    name: str
    """One of `_names`."""
    total: int
    value: int


class _PayoffCells:
    """Cells taken apart. Few entries differ, so only those are parsed."""

    def __init__(self, cells: pa.Array) -> None:
        cells = pc.utf8_trim_whitespace(cells.fill_null(""))
        filled = pc.binary_length(cells).to_numpy() > 0
        seats = pc.split_pattern(cells, "|")
        self.sizes = pc.list_value_length(seats).to_numpy() * filled
        words = pc.ascii_split_whitespace(pc.list_flatten(seats.filter(filled)))
        coded = pc.list_flatten(words).dictionary_encode()
        self.entries = [_entry(word) for word in coded.dictionary.to_pylist()]
        self.codes = coded.indices.to_numpy()
        owners = pc.list_parent_indices(words).to_numpy()
        self.rows = np.repeat(np.arange(len(cells)), self.sizes)[owners]
        self.seats = owners - offsets_of(self.sizes)[self.rows]


def _names(dice: Dice) -> list[str]:
    """What each of a seat's cells is called. The first, `playing`, is written only when zero."""
    prefixes = ["" if table == "paid" else f"{table}_" for table in TABLES]
    return [
        _OUT,
        *SINGLES[1:],
        *(f"{prefix}{total}" for prefix in prefixes for total in dice.totals),
    ]


_KNOWN = frozenset(_names(any_dice(MOST))[1:])


def _entry(word: str) -> _Payoff | None:
    if word in ("", _OUT):
        return _Payoff(word, 0, 0)
    name, match = word.partition("=")[0], _ENTRY.fullmatch(word)
    if not match or name not in _KNOWN or int(match[3]) > (1 if name in _FLAGS else MOST):
        return None
    return _Payoff(name, int(match[2] or 0), int(match[3]))


def faulty_payoffs(cells: pa.Array) -> NDArray[np.bool_]:
    parsed = _PayoffCells(cells)
    faulty = np.asarray(parsed.sizes > MAX_SEATS)
    unread = np.array([entry is None for entry in parsed.entries], np.bool_)
    faulty[parsed.rows[unread[parsed.codes]]] = True
    return faulty


def read_payoffs(cells: pa.Array, offsets: Whole) -> pa.Array:
    """The `positions` of games whose rolls have these cells. Faulty cells count for nothing."""
    parsed = _PayoffCells(cells)
    sizes = np.minimum(parsed.sizes, MAX_SEATS)
    widest = np.maximum.reduceat(sizes, offsets[:-1])
    dice = any_dice(max((entry.total for entry in parsed.entries if entry), default=0))
    place_of = {name: place for place, name in enumerate(_names(dice))}
    places = np.array([place_of.get(one.name, -1) if one else -1 for one in parsed.entries], int)
    values = np.array([one.value if one else 0 for one in parsed.entries], np.uint8)
    kept = (places[parsed.codes] >= 0) & (parsed.seats < MAX_SEATS)
    rows, seats, codes = parsed.rows[kept], parsed.seats[kept], parsed.codes[kept]

    encoded: list[bytes | None] = []
    bounds = np.searchsorted(rows, offsets)
    for game, width in enumerate(widest):
        if not width:
            encoded.append(None)
            continue
        first, own = offsets[game], slice(bounds[game], bounds[game + 1])
        positions = Positions.blank(offsets[game + 1] - first, width, dice)
        positions.playing[:] = np.arange(width) < sizes[first : offsets[game + 1], None]
        positions.cells[rows[own] - first, seats[own], places[codes[own]]] = values[codes[own]]
        encoded.append(encode(positions))
    return pa.array(encoded, pa.binary())


def payoff_cells(rolls: Rolls) -> pa.Array:
    """A cell for each roll, which reads back as the same position."""
    dice = any_dice(highest_total(rolls.games))
    positions = decode(rolls, dice)
    names = _names(dice)
    # Seats after the last that ever plays in a game belong to wider games of the batch.
    highest = (positions.playing * np.arange(1, positions.playing.shape[1] + 1)).max(axis=1)
    sizes = rolls.per_roll(np.maximum.reduceat(highest, rolls.offsets[:-1])) * positions.known
    cells = positions.cells[np.arange(positions.playing.shape[1]) < sizes[:, None]]
    written = cells > 0
    written[:, 0], written[:, 1] = ~written[:, 0], written[:, 0] | written[:, 1]
    seats, places = np.nonzero(written)
    kinds, codes = np.unique(places * (MOST + 1) + cells[written], return_inverse=True)
    words = [
        f"{names[place]}={value}" if place else _OUT
        for place, value in zip(*np.divmod(kinds, MOST + 1), strict=True)
    ]
    by_seat = _joined(
        pa.array(words, pa.string()).take(codes), np.bincount(seats, minlength=len(cells)), " "
    )
    return pc.if_else(sizes > 0, _joined(by_seat, sizes, " | "), None)


def _joined(parts: pa.Array, sizes: Whole, separator: str) -> pa.Array:
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets_of(sizes), parts), separator)
