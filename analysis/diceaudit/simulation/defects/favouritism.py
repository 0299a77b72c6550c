"""Dice that favour some players, and hide it by keeping the pooled histogram right."""

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.options import Options
from diceaudit.simulation.batch import Array, Mask, SimulatedBatch
from diceaudit.simulation.boards import SEVEN, Boards
from diceaudit.simulation.dealing import deal_by_choice, pick
from diceaudit.simulation.defects.mechanism import Mechanism, Rng, UnsuitedError


def payer_sevens(rule: Rule, options: Options) -> Mechanism:
    weight = _weight(rule, options, 0.8)

    def deal(rule: Rule, batch: SimulatedBatch, rng: Rng) -> SimulatedBatch:
        balance, payer_rolls = _SevensBalance(batch, weight), batch.payer_rolls

        def choose(chances: Floats, earlier: Array) -> Array:
            roll = earlier.shape[1]
            return pick(balance.shift(chances, roll, payer_rolls[:, roll]), rng.random(len(batch)))

        return deal_by_choice(rule, batch, choose, rng)

    return Mechanism(deal, needs_payers=True, needs_players=2)


def big_hand_sevens(rule: Rule, options: Options) -> Mechanism:
    weight = _weight(rule, options, 1.2)

    def deal(rule: Rule, batch: SimulatedBatch, rng: Rng) -> SimulatedBatch:
        balance, boards = _SevensBalance(batch, weight), Boards(batch)

        def choose(chances: Floats, earlier: Array) -> Array:
            big_hand = boards.follow(earlier).at_risk.max(axis=1) > 0
            return pick(balance.shift(chances, earlier.shape[1], big_hand), rng.random(len(batch)))

        return deal_by_choice(rule, batch, choose, rng)

    return Mechanism(deal, needs_boards=True)


def trailer_numbers(rule: Rule, options: Options) -> Mechanism:
    """Of a total and its mirror image, such as 6 and 8, prefer the one that pays the trailer.

    Each such pair keeps its chance, and boards have no lean to either, so the histogram holds.
    """
    weight = _weight(rule, options, 1.2)

    def deal(rule: Rule, batch: SimulatedBatch, rng: Rng) -> SimulatedBatch:
        boards = Boards(batch)

        def choose(chances: Floats, earlier: Array) -> Array:
            gain = _trailer_gain(boards.follow(earlier))
            tilted = chances * np.where(gain > gain[:, ::-1], weight, 1)
            before, after = chances + chances[:, ::-1], tilted + tilted[:, ::-1]
            return pick(tilted * before / np.where(after > 0, after, 1), rng.random(len(batch)))

        return deal_by_choice(rule, batch, choose, rng)

    return Mechanism(deal, needs_players=2, needs_boards=True)


def _weight(rule: Rule, options: Options, default: float) -> float:
    if not rule.dice.has_robber:
        raise UnsuitedError("two six-sided dice")
    return options.number("weight", default, 0.01, 100)


def _trailer_gain(boards: Boards) -> Array:
    """In proportion to what each total pays those with fewest points, beyond the table's mean."""
    fewest = np.where(boards.playing, boards.points, np.inf).min(axis=1, keepdims=True)
    trailing = boards.playing & (boards.points == fewest)
    seated, trailers = (mask.sum(axis=1, keepdims=True) for mask in (boards.playing, trailing))
    return np.asarray(np.einsum("gs,gso->go", trailing * seated - trailers, boards.paid))


class _SevensBalance:
    """Weighs sevens on chosen rolls, and makes up the difference on the server's other rolls."""

    def __init__(self, batch: SimulatedBatch, weight: float) -> None:
        self._live, self._weight = batch.live, weight
        self._owed = 0.0

    def shift(self, chances: Floats, roll: int, chosen: Mask) -> Floats:
        due, live = chances[:, SEVEN], self._live[:, roll]
        given = np.where(chosen, self._weight * due / (1 + (self._weight - 1) * due), due)
        self._owed += (due - given)[live].sum()
        # Moving each chance p by at most p(1 - p) keeps it a chance.
        room = due * (1 - due) * ~chosen
        if capacity := room[live].sum():
            repaid = np.clip(self._owed, -capacity, capacity)
            given += room * repaid / capacity
            self._owed -= repaid
        shifted = chances * ((1 - given) / np.where(due < 1, 1 - due, 1))[:, None]
        shifted[:, SEVEN] = given
        return shifted
