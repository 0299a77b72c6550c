"""Shorthand for simulating games and judging what came."""

import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import parse_rule
from diceaudit.rules.replay import IMPOSSIBLE, replay
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene

STANDARD_ERRORS = 4.5


def play(rule, games, defect=None, *, rolls=None, seed=0, **scene):
    if rolls:
        scene["lengths"] = (rolls, rolls)
    rng = np.random.default_rng(seed)
    return Rolls(simulate_games(parse_rule(rule), games, rng, scene=Scene(**scene), defect=defect))


def by_game(rolls, values):
    """A row for each game, where all are of one length."""
    return values.reshape(len(rolls.lengths), -1)


def cards(rolls):
    """Each roll's place in a sorted 36-card deck, a row for each game."""
    return by_game(rolls, (rolls.die1.astype(int) - 1) * 6 + rolls.die2 - 1)


def impossible_rolls(rule, rolls):
    return int((replay(parse_rule(rule), rolls, chances=False).status == IMPOSSIBLE).sum())


def forecasts(rule, rolls):
    return replay(parse_rule(rule), rolls).chances


def assert_chance(happened, chance):
    """Events along the first axis came as often as their chances say, within sampling error."""
    chance = np.broadcast_to(chance, happened.shape)
    spread = np.sqrt((chance * (1 - chance)).sum(axis=0))
    excess = happened.sum(axis=0) - chance.sum(axis=0)
    assert len(happened)
    assert np.all(np.abs(excess) <= STANDARD_ERRORS * spread + 1e-6), (excess, spread)


def assert_follows(rolls, chances):
    assert_chance(rolls.totals[:, None] == np.arange(2, 13), chances)


def weighted(chances, weights):
    return chances * weights / (chances * weights).sum(axis=1, keepdims=True)
