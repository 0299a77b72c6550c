"""How unusual each seat's luck was in one game."""

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.engine import play_totals
from diceaudit.stats.income import Income


def shares_doing_worse(rule: Rule, income: Income, games: int, rng: np.random.Generator) -> Floats:
    """By seat, the share of `games` fresh games of the rule that pay less from the same positions.

    `income` is that of one game. Games that pay the same count as half.
    """
    paid = income.positions.paid
    rolls, seats, _ = paid.shape
    totals = play_totals(rule, np.full(games, rolls), seats, rng).reshape(games, rolls)
    received = np.zeros((games, seats), np.int64)
    for roll in range(rolls):
        received += paid[roll].T[totals[:, roll] - rule.dice.lowest]
    return np.asarray(
        (np.sign(income.received.sum(axis=0, dtype=np.int64) - received) + 1).mean(axis=0) / 2
    )
