"""Catan's production rules: from hexes, buildings, robber and bank to what each total would pay."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diceaudit.rolls.positions import MOST, Positions
from diceaudit.sources.formats.parsing import CATAN_DICE

RESOURCES = 5
GOLD = RESOURCES
"""Pays cards of the player's choice, so no shortage applies."""
INCOME_CHECK = "Cards paid match the board"

_LARGEST_BOARD = 500
_LONGEST_GAME = 5_000


class Hex(NamedTuple):
    number: int
    resource: int | None
    """From 0 to `GOLD`; None if it produces nothing."""


class Snapshot(NamedTuple):
    """The table before one roll. Sequences are by seat, but for `bank`."""

    yields: NDArray[np.float32]
    """The cards that each seat's buildings draw from each hex."""
    robber: int
    bank: Sequence[int]
    at_risk: Sequence[int]
    points: Sequence[int]
    playing: Sequence[bool]


def cards_at_risk(hand: int, limit: int) -> int:
    return hand // 2 if hand > limit else 0


def no_yields(seats: int, hexes: Sequence[Hex]) -> NDArray[np.float32]:
    if len(hexes) > _LARGEST_BOARD:
        raise ValueError(f"the board has more than {_LARGEST_BOARD} hexes")
    return np.zeros((seats, len(hexes)), np.float32)


def positions_from(hexes: Sequence[Hex], snapshots: Sequence[Snapshot | None]) -> Positions | None:
    """One position for each snapshot; None stands for one that the record does not give."""
    rows = [row for row, snapshot in enumerate(snapshots) if snapshot]
    if not rows or len(snapshots) > _LONGEST_GAME:
        return None
    columns = zip(*(snapshots[row] or () for row in rows), strict=True)
    yields, robber, bank, at_risk, points, playing = (np.array(column) for column in columns)
    yields = yields * playing[:, :, None]
    robbed = yields * (np.arange(len(hexes)) == robber[:, None])[:, None, :]
    produces = _produces(hexes)
    owed = ((yields - robbed) @ produces.reshape(len(hexes), -1)).reshape(
        *playing.shape, *produces.shape[1:]
    )
    withheld = _withheld(owed[:, :, :RESOURCES], bank)

    positions = Positions.blank(len(snapshots), playing.shape[1], CATAN_DICE)
    positions.paid[rows] = (owed.sum(axis=2) - withheld).clip(0, MOST)
    positions.blocked[rows] = (robbed @ produces.sum(axis=1)).clip(0, MOST)
    positions.withheld[rows] = withheld.clip(0, MOST)
    positions.playing[rows] = playing
    positions.points[rows] = points.clip(0, MOST)
    positions.at_risk[rows] = (at_risk * playing).clip(0, MOST)
    positions.built[rows[1:]] = np.diff(yields.sum(axis=2), axis=0) > 0
    positions.robber_moved[rows[1:]] = np.diff(robber) != 0
    return positions


def paid_by(positions: Positions, totals: Sequence[int]) -> list[list[int]]:
    """What the totals that came paid, by roll and seat."""
    outcomes = np.array(totals) - CATAN_DICE.lowest
    return list(positions.paid[np.arange(len(totals)), :, outcomes].tolist())


def _produces(hexes: Sequence[Hex]) -> NDArray[np.float32]:
    """1 where a hex gives a resource on an outcome."""
    produces = np.zeros((len(hexes), GOLD + 1, len(CATAN_DICE.totals)), np.float32)
    for index, (number, resource) in enumerate(hexes):
        if resource is not None and number in CATAN_DICE.totals and number != 7:
            produces[index, resource, number - CATAN_DICE.lowest] = 1
    return produces


def _withheld(owed: NDArray[np.float32], bank: NDArray[np.int64]) -> NDArray[np.float32]:
    """A bank that is short of a resource pays what it has to a sole claimant, else nothing."""
    stock = bank.clip(0)[:, None, :, None]
    short = owed.sum(axis=1, keepdims=True) > stock
    if not short.any():
        return np.zeros_like(owed[:, :, 0])
    alone = (owed > 0).sum(axis=1, keepdims=True) == 1
    return np.asarray((short * (owed - alone * stock).clip(0)).sum(axis=2))
