import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, to_table
from diceaudit.rolls.positions import Positions, decode, encode, position_facts
from diceaudit.rules import Dice
from tests.sources.formats.reading import fact_values


def random_positions(rolls, seats, dice, rng):
    positions = Positions.blank(rolls, seats, dice)
    for table in (positions.paid, positions.blocked, positions.withheld, positions.points):
        table[:] = rng.integers(0, 256, table.shape) * (rng.random(table.shape) < 0.3)
    positions.playing[:] = True
    return positions


def game_with(positions):
    return Game("g", "test", [7] * len(positions.cells), positions=encode(positions))


def test_a_batch_of_mixed_games_comes_back_aligned_with_its_rolls():
    rng = np.random.default_rng(1)
    small, large = random_positions(5, 2, Dice(), rng), random_positions(9, 12, Dice(), rng)
    other_dice = random_positions(2, 2, Dice(1, 20), rng)
    games = [
        game_with(small),
        Game("bare", "test", [7] * 3),
        game_with(other_dice),
        game_with(large),
    ]
    found = decode(Rolls(to_table(games)), Dice())
    assert list(found.known) == [True] * 5 + [False] * 3 + [True] * 11
    assert np.array_equal(found.cells[:5, :2], small.cells)
    assert np.array_equal(found.blocked[8:10, :2], other_dice.blocked[:, :, 1:12])
    assert not found.cells[:10, 2:].any()
    assert np.array_equal(found.cells[10:], large.cells)


def test_an_unchanged_position_costs_two_bytes():
    one = random_positions(1, 4, Dice(), np.random.default_rng(2))
    many = Positions(Dice(), one.cells.repeat(101, axis=0))
    assert len(encode(many)) == len(encode(one)) + 200


def test_facts_describe_the_roller_among_those_still_playing():
    positions = Positions.blank(6, 3, Dice())
    positions.playing[:5] = True
    positions.points[:] = [[4, 3, 2], [4, 4, 2], [4, 4, 2], [4, 9, 2], [4, 3, 2], [0, 0, 0]]
    positions.playing[3, 1] = False
    positions.at_risk[:2, 1] = 4
    game = Game("g", "test", [7] * 6, facts=position_facts(positions, [1, 2, 3, 1, 0, 1]))
    assert fact_values(game, "standing") == ["leading", "level", "trailing", "leading", None, None]
    assert fact_values(game, "hand")[:2] == ["within the limit", "over the limit"]
