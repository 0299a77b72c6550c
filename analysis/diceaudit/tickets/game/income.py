"""The cards that the dice paid each seat, where the record has a board."""

from dataclasses import dataclass

import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.income import Income, income_by_roll, luck_by_game
from diceaudit.stats.odds.runs import Outcomes
from diceaudit.stats.odds.scores import normal_range
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Tally
from diceaudit.tickets.model import IncomePath, SeatCards


@dataclass(frozen=True)
class GameIncome:
    indexes: Whole
    """Each roll's number."""
    by_roll: Income
    seats: dict[int, SeatCards]
    sound: Whole
    """By sound game and seat, the cards from the same positions."""

    @property
    def unluckiest(self) -> int:
        return min(self.seats.values(), key=lambda each: each.share_doing_worse).seat

    def of(self, seats: set[int]) -> tuple[Tally, Whole]:
        """Those seats' cards together: in this game, and by sound game."""
        sound = self.sound[:, [seat - 1 for seat in seats]].sum(axis=1)
        (low, high), own = normal_range(sound).tolist(), [self.seats[seat] for seat in seats]
        figures = sum(each.received for each in own), sum(each.expected for each in own)
        found = Tally(
            observed=figures[0], expected=figures[1], low=low, high=high, rolls=len(self.indexes)
        )
        return found, sound

    def path(self, seat: int) -> IncomePath:
        positions, indexes = self.by_roll.positions, self.indexes
        return IncomePath(
            seat=seat,
            received=self.by_roll.received[:, seat - 1].cumsum().tolist(),
            expected=self.by_roll.expected[:, seat - 1].cumsum().tolist(),
            built=indexes[positions.built[:, seat - 1]].tolist(),
            robbed=indexes[positions.blocked[:, seat - 1].any(axis=1)].tolist(),
        )


def game_income(rule: Rule, record: Game, sound: Outcomes) -> GameIncome | None:
    """Each seat is ranked among the `sound` games, played on the same board."""
    rolls = Rolls(to_table([record]))
    income = income_by_roll(rule, rolls)
    luck = luck_by_game(rolls, income)
    if not luck.seated.any():
        return None
    paid, games = cards_in(income, sound), len(sound)
    worse = shares_doing_worse(income, paid)
    seats = {
        seat + 1: SeatCards(
            seat=seat + 1,
            received=int(luck.received[0, seat]),
            expected=luck.expected[0, seat],
            blocked=int(luck.blocked[0, seat]),
            withheld=int(luck.withheld[0, seat]),
            # This game counts as one more that pays the same, so the share is never 0 or 1.
            share_doing_worse=(worse[seat] * games + 0.5) / (games + 1),
        )
        for seat in np.flatnonzero(luck.seated[0]).tolist()
    }
    return GameIncome(rolls.numbers.astype(np.int64), income, seats, paid)


def shortfall_score(rule: Rule, record: Game, seat: int) -> float:
    """The seat's luck in rough standard deviations, which needs no simulation."""
    rolls = Rolls(to_table([record]))
    luck = luck_by_game(rolls, income_by_roll(rule, rolls))
    if seat > luck.seated.shape[1] or not luck.seated[0, seat - 1]:
        return np.inf
    return float(luck.total[0, seat - 1] / np.sqrt(luck.independent_variance[0, seat - 1] + 1))


def cards_in(income: Income, sound: Outcomes) -> Whole:
    """By game and seat, what the `sound` games pay from the positions of one game's `income`."""
    paid = income.positions.paid
    received = np.zeros((len(sound), paid.shape[1]), np.int64)
    for table, outcomes in zip(paid, sound.T.copy(), strict=True):
        received += table.T.copy().take(outcomes, axis=0)
    return received


def shares_doing_worse(income: Income, received: Whole) -> Floats:
    """By seat, the share of games in which fewer are `received`. Those that tie count as half."""
    return np.asarray(
        (np.sign(income.received.sum(axis=0, dtype=np.int64) - received) + 1).mean(axis=0) / 2
    )
