"""The `luck` claim: the cards that the dice paid each seat, where the record has a board."""

import math
from dataclasses import dataclass

import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import to_table
from diceaudit.stats.income import Income, income_by_roll, luck_by_game
from diceaudit.tickets.answers import unanswerable
from diceaudit.tickets.case import Case
from diceaudit.tickets.luck_rank import shares_doing_worse
from diceaudit.tickets.model import Answer, Chance, IncomePath, SeatCards
from diceaudit.tickets.request import Claim

UNLUCKY = 0.4
"""A seat was unlucky if fewer than this share of players do worse."""


@dataclass(frozen=True)
class Board:
    case: Case
    income: Income
    seats: dict[int, SeatCards]

    @property
    def unluckiest(self) -> int:
        return min(self.seats.values(), key=lambda each: each.share_doing_worse).seat

    def path(self, seat: int) -> IncomePath:
        positions, indexes = self.income.positions, np.array(self.case.layout.indexes)
        return IncomePath(
            seat=seat,
            received=self.income.received[:, seat - 1].cumsum().tolist(),
            expected=self.income.expected[:, seat - 1].cumsum().tolist(),
            built=indexes[positions.built[:, seat - 1]].tolist(),
            robbed=indexes[positions.blocked[:, seat - 1].any(axis=1)].tolist(),
        )


def read_board(case: Case) -> Board | None:
    if case.game.positions is None:
        return None
    rolls = Rolls(to_table([case.game]))
    income = income_by_roll(case.rule, rolls)
    luck = luck_by_game(rolls, income)
    if not luck.seated.any():
        return None
    games = case.sound_games
    worse = shares_doing_worse(case.rule, income, games, np.random.default_rng([case.seed, 2]))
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
    return Board(case, income, seats)


def luck_answer(board: Board | None, claim: Claim, own_seat: int | None, claimed: bool) -> Answer:
    """About the seat in the claim, else the player's own, else the one that fared worst."""
    if board is None:
        return unanswerable(claim, "board")
    seat = claim.seat or own_seat or board.unluckiest
    if seat not in board.seats:
        return unanswerable(claim, "board")
    paid = board.seats[seat]
    shortfall = paid.expected - paid.received
    worse = board.case.share(math.ceil(paid.share_doing_worse * (board.case.sound_games + 1)))
    return Answer(
        kind="luck",
        observed=-shortfall,
        chance=worse.value,
        seat=seat,
        borne_out=bool(shortfall >= 1 and worse.value < UNLUCKY) if claimed else None,
        anywhere=worse,
        equally_striking=Chance(value=min(1, worse.value * len(board.seats)), method="bound"),
    )
