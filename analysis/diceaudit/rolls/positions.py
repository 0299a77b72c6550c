"""The position before each roll: what every total would have paid every seat.

Calculations see positions as dense arrays. Little changes from one roll to the next, so
`Game.positions` keeps only the changes, in about a kilobyte a game:

    seats, and the highest total that pays      a byte each
    for each roll, how many cells changed       two bytes each
    for each change, the cell and its value     two bytes and one

Stored cells are numbered as if for dice with every total, as a game's rule is settled later.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.facts import HAND, STANDING
from diceaudit.rolls.games import Fact, PerRoll, byte_runs, offsets_of
from diceaudit.rules import Dice

MOST = 255
"""Cards and points are kept in one byte."""

SINGLES = ("playing", "points", "at_risk", "built", "robber_moved")
TABLES = ("paid", "blocked", "withheld")
"""A seat's cells are the singles, then a cell for each total in each table."""

_HEADER, _TABLES, _SINGLES = 2, len(TABLES), len(SINGLES)
_STORED_PER_SEAT = _SINGLES + _TABLES * (MOST + 1)

Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class Positions:
    """Arrays by roll and seat (from 0), and for the three tables also by outcome.

    All are views of `cells`: to make positions, start from `blank` and assign into them.
    """

    dice: Dice
    cells: Bytes

    @classmethod
    def blank(cls, rolls: int, seats: int, dice: Dice) -> Self:
        return cls(dice, np.zeros((rolls, seats, _cells_per_seat(dice)), np.uint8))

    @property
    def paid(self) -> Bytes:
        """The cards that each total would have paid, after the robber and the bank."""
        return self._table(0)

    @property
    def blocked(self) -> Bytes:
        """The cards that the robber would have stopped."""
        return self._table(1)

    @property
    def withheld(self) -> Bytes:
        """The cards that the bank would have been too short to pay."""
        return self._table(2)

    @property
    def playing(self) -> NDArray[np.bool_]:
        """False for empty seats, players who have left, and all seats of an unknown position."""
        return self.cells[:, :, 0].view(np.bool_)

    @property
    def points(self) -> Bytes:
        """The points that everyone can see."""
        return self.cells[:, :, 1]

    @property
    def at_risk(self) -> Bytes:
        """The cards that a seven would cost: none, unless the hand is over the limit."""
        return self.cells[:, :, 2]

    @property
    def built(self) -> NDArray[np.bool_]:
        """Whether the seat has added to what it produces since the last roll."""
        return self.cells[:, :, 3].view(np.bool_)

    @property
    def robber_moved(self) -> NDArray[np.bool_]:
        """By roll only: whether the robber has moved since the last roll."""
        return self.cells[:, 0, 4].view(np.bool_)

    @property
    def known(self) -> NDArray[np.bool_]:
        """By roll only. The cells of an unknown position are all zero."""
        return np.asarray(self.playing.any(axis=1))

    def _table(self, which: int) -> Bytes:
        width = len(self.dice.totals)
        return self.cells[:, :, _SINGLES + which * width : _SINGLES + (which + 1) * width]


def encode(positions: Positions) -> bytes:
    """One game's positions, for `Game.positions`."""
    rolls, seats, per_seat = positions.cells.shape
    cells = positions.cells.reshape(rolls, seats * per_seat)
    changed = np.empty(cells.shape, np.bool_)
    changed[:1], changed[1:] = cells[:1] != 0, cells[1:] != cells[:-1]
    flat = np.flatnonzero(changed)
    roll, cell = np.divmod(flat, cells.shape[1])
    changes = np.empty(len(flat), [("cell", "<u2"), ("value", "u1")])
    stored = _stored_numbers(seats, positions.dice)[cell]
    changes["cell"], changes["value"] = stored, cells.ravel()[flat]
    totals = (stored % _STORED_PER_SEAT - _SINGLES).clip(0) % (MOST + 1)
    header = bytes([seats, totals.max(initial=0)])
    return header + np.bincount(roll, minlength=rolls).astype("<u2").tobytes() + changes.tobytes()


def decode(rolls: Rolls, dice: Dice) -> Positions:
    """A batch's positions, aligned with its rolls and as wide as its largest table.

    They are unknown in games that have none. Totals that `dice` cannot make are left out.
    """
    data, sizes = byte_runs(rolls.games["positions"])
    starts = offsets_of(sizes)
    seats = int(data[starts[:-1][sizes > 0]].max(initial=1))
    positions = Positions.blank(len(rolls), seats, dice)
    cells = positions.cells.reshape(len(rolls), seats * _cells_per_seat(dice))
    places = np.full(1 << 16, -1, np.int16)
    places[_stored_numbers(seats, dice)] = np.arange(cells.shape[1])
    _apply_changes(data, starts, rolls.offsets, places, cells)
    return positions


def highest_total(games: pa.Table) -> int:
    """The highest total that any of the games' positions mention."""
    data, sizes = byte_runs(games["positions"])
    return int(data[offsets_of(sizes)[:-1][sizes > 0] + 1].max(initial=0))


def any_dice(highest: int) -> Dice:
    """Dice with every total up to `highest`, for positions whose rule is not known."""
    return Dice(1, max(2, highest))


def facts_where(name: str, masks: dict[str, NDArray[Any]]) -> list[Fact]:
    """One game's facts, from the rolls that each value held for."""
    return [
        Fact(name, value, None if mask.all() else np.packbits(mask, bitorder="little").tobytes())
        for value, mask in masks.items()
        if mask.any()
    ]


def position_facts(positions: Positions, seats: PerRoll) -> list[Fact]:
    """What one game's positions say about each roller. Seats count from 1."""
    seat = np.asarray(seats, np.int64) - 1
    roller = np.arange(len(seat)), seat
    known = positions.playing[roller] & (seat >= 0)
    others = np.where(positions.playing, positions.points.astype(np.int16), -1)
    own = others[roller]
    others[roller] = -1
    lead = own - others.max(axis=1)
    over = positions.at_risk[roller] > 0
    standings = {"leading": lead > 0, "level": lead == 0, "trailing": lead < 0}
    hands = {"over the limit": over, "within the limit": ~over}
    return [
        *facts_where(STANDING, {value: mask & known for value, mask in standings.items()}),
        *facts_where(HAND, {value: mask & known for value, mask in hands.items()}),
    ]


def _cells_per_seat(dice: Dice) -> int:
    return _SINGLES + _TABLES * len(dice.totals)


@cache
def _stored_numbers(seats: int, dice: Dice) -> NDArray[np.int64]:
    tables = _SINGLES + np.add.outer((MOST + 1) * np.arange(_TABLES), dice.totals)
    own = np.concatenate([np.arange(_SINGLES), tables.ravel()])
    return np.add.outer(_STORED_PER_SEAT * np.arange(seats), own).ravel()


@njit(cache=True, nogil=True)
def _apply_changes(
    data: Bytes,
    starts: NDArray[np.int64],
    offsets: NDArray[np.int64],
    places: NDArray[np.int16],
    cells: Bytes,
) -> None:
    for game in range(len(starts) - 1):
        start, end = starts[game], starts[game + 1]
        count_at = start + _HEADER
        at = count_at + 2 * (offsets[game + 1] - offsets[game])
        if at > end:
            continue
        for roll in range(offsets[game], offsets[game + 1]):
            if roll > offsets[game]:
                for cell in range(cells.shape[1]):
                    cells[roll, cell] = cells[roll - 1, cell]
            for _ in range(data[count_at] + 256 * np.int64(data[count_at + 1])):
                if at + 3 > end:
                    break
                cell = places[data[at] + 256 * np.int64(data[at + 1])]
                if cell >= 0:
                    cells[roll, cell] = data[at + 2]
                at += 3
            count_at += 2
