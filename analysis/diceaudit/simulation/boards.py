"""A small building game played on the rolls, so that simulated games have positions.

Seats collect cards on their numbers and spend them on more numbers and on points. A seven halves
big hands and moves the robber. Every choice comes from the game's key, so following the same rolls
again gives the same positions.
"""

import numpy as np

from diceaudit.rolls.positions import MOST, Positions
from diceaudit.rules import Dice
from diceaudit.simulation.batch import Array, SimulatedBatch
from diceaudit.simulation.dealing import keyed_uniforms, pick

DICE = Dice()
SEVEN = 7 - DICE.lowest
HAND_LIMIT = 7
STARTING_NUMBERS, STARTING_POINTS, MOST_POINTS = 6, 2, 20
BUILDING_COST, BUILDING_CHANCE, NUMBERS_PER_BUILDING = 5, 0.8, 1
CHOICES_PER_ROLL = 8
# The number tokens, leaning to the likelier ones. A total and its mirror image are equally wanted.
APPEAL = np.array([1, 2, 2, 2, 2, 0, 2, 2, 2, 2, 1]) * np.sqrt(DICE.ways)


class Boards:
    """The position in every game of a batch, by game and seat, just before the next roll."""

    def __init__(self, batch: SimulatedBatch) -> None:
        self._batch = batch
        self._games = np.arange(len(batch))
        self._rolls = 0
        shape = batch.players.shape
        self.playing = np.arange(shape[1]) < batch.sizes[:, None]
        self.points = self.playing * STARTING_POINTS
        self.hands = np.zeros(shape, np.int64)
        self.built = np.zeros(shape, np.bool_)
        self.robber_moved = np.zeros(len(batch), np.bool_)
        self.yields = np.zeros((*shape, len(APPEAL)), np.uint8)
        self.blocked = np.zeros_like(self.yields)
        for seat, number in np.ndindex(shape[1], STARTING_NUMBERS):
            site = keyed_uniforms(batch.keys + seat + 1, number)
            self.yields[self._games, seat, pick(APPEAL[None], site)] += self.playing[:, seat]

    @property
    def paid(self) -> Array:
        return self.yields - self.blocked

    @property
    def at_risk(self) -> Array:
        return np.where(self.hands > HAND_LIMIT, self.hands // 2, 0)

    def follow(self, outcomes: Array) -> "Boards":
        """Play whichever of these rolls, one column each, have not been played yet."""
        while self._rolls < outcomes.shape[1]:
            rolled, roller = outcomes[:, self._rolls], self._batch.seats[:, self._rolls]
            self.hands = np.minimum(self.hands + self.paid[self._games, :, rolled], MOST)
            self._rob(rolled == SEVEN, roller)
            self._build(roller)
            self._rolls += 1
        return self

    def _rob(self, sevens: Array, roller: Array) -> None:
        self.hands -= self.at_risk * sevens[:, None]
        sizes = self._batch.sizes
        victim = (roller + 1 + (self._choice(0) * (sizes - 1)).astype(np.int64)) % sizes
        number = pick(self.yields[self._games, victim] * DICE.ways, self._choice(1))
        self.blocked[sevens] = 0
        self.blocked[sevens, victim[sevens], number[sevens]] = 1
        self.robber_moved = sevens

    def _build(self, roller: Array) -> None:
        own = self._games, roller
        builds = (self.hands[own] >= BUILDING_COST) & (self._choice(2) < BUILDING_CHANCE)
        self.hands[own] = np.where(builds, self.hands[own] % BUILDING_COST, self.hands[own])
        builds &= self.points[own] < MOST_POINTS
        self.points[own] += builds
        self.built[:] = False
        self.built[own] = builds
        for number in range(NUMBERS_PER_BUILDING):
            self.yields[self._games, roller, pick(APPEAL[None], self._choice(3 + number))] += builds

    def _choice(self, which: int) -> Array:
        return keyed_uniforms(self._batch.keys, self._rolls * CHOICES_PER_ROLL + which)


def recorded_positions(batch: SimulatedBatch) -> tuple[list[Positions], Array]:
    """Each game's positions, and the seat (from 1) that was ahead when it ended."""
    (games, width), seats = batch.shape, batch.players.shape[1]
    every = Positions.blank(games * width, seats, DICE)
    cells = every.cells.reshape(games, width, seats, -1)
    boards, winners = Boards(batch), np.zeros(games, np.uint8)
    for roll in range(width):
        now = Positions(DICE, cells[:, roll])
        now.paid[:], now.blocked[:] = boards.paid, boards.blocked
        now.playing[:], now.points[:] = boards.playing, boards.points
        now.at_risk[:], now.built[:] = boards.at_risk, boards.built
        now.robber_moved[:] = boards.robber_moved
        boards.follow(batch.outcomes[:, : roll + 1])
        ending = batch.lengths == roll + 1
        winners[ending] = (boards.points * (MOST + 1) + boards.hands)[ending].argmax(axis=1) + 1
    positions = [
        Positions(DICE, cells[game, :length, :size])
        for game, (length, size) in enumerate(zip(batch.lengths, batch.sizes, strict=True))
    ]
    return positions, winners
