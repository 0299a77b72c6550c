"""How luck in cards was spread over the seats of completed games."""

import numpy as np

from diceaudit.rolls.positions import Positions
from diceaudit.rules import MAX_SEATS
from diceaudit.stats.batch import Batch, Tallies
from diceaudit.stats.income import income_by_roll, luck_by_game
from diceaudit.stats.sums import Whole
from diceaudit.tallies.benefit import CARD

REACH = 60
"""Luck is tallied in whole cards, rounded down, up to this far either way."""
BY_LUCK = ("seats", "contested", "wins", "fair_wins")
BY_SEAT = (
    *("seats", "received", "expected", "blocked", "withheld"),
    *("total_squared", "which_squared", "when_squared", "independent_variance"),
)


def tally_luck(batch: Batch, positions: Positions) -> Tallies:
    """Both tables are in `CARD`s, by day, then by luck or by seat, then by the sums named above."""
    rolls = batch.rolls
    luck = luck_by_game(rolls, income_by_roll(batch.rule, rolls, positions))
    chosen = luck.seated & (rolls.per_game("completed") & rolls.whole)[:, None]
    games, seats = np.nonzero(chosen)
    winners, total = rolls.per_game("winner")[games], luck.total[chosen]

    def table(places: Whole, size: int, *values: np.ndarray) -> Whole:
        sums = np.zeros((batch.day_count, size, 1 + len(values)), np.int64)
        cells = np.rint(np.column_stack([np.ones(len(games)), *values]) * CARD).astype(np.int64)
        np.add.at(sums, (batch.game_days[games], places), cells)
        return sums

    # Rounded first, so that a whole number of cards never falls in the bin below.
    bins = np.floor(total.round(6)).clip(-REACH, REACH - 1).astype(np.int64) + REACH
    fair_wins = (winners > 0) / luck.seated.sum(axis=1)[games]
    cards = (each[chosen] for each in (luck.received, luck.expected, luck.blocked, luck.withheld))
    squares = (each**2 for each in (total, luck.which[chosen], luck.when[chosen]))
    return {
        "luck": table(bins, 2 * REACH, winners > 0, winners == seats + 1, fair_wins),
        "luck_by_seat": table(
            seats, MAX_SEATS, *cards, *squares, luck.independent_variance[chosen]
        ),
    }
