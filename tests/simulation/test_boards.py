import numpy as np
import pytest

from diceaudit.errors import InputError
from diceaudit.rolls.positions import decode
from diceaudit.rules import Dice
from tests.simulation.playing import assert_chance, play


def test_positions_follow_the_rolls():
    rolls = play("balanced", 150, boards=1, table_sizes=(2, 4), abandoned=0.2)
    positions = decode(rolls, Dice())
    assert np.array_equal(positions.playing.sum(axis=1), rolls.per_roll(rolls.table_sizes))
    assert not positions.paid[:, :, 7 - 2].any()
    later = np.flatnonzero(rolls.rank > 0)
    assert np.array_equal(positions.robber_moved[later], rolls.totals[later - 1] == 7)
    produced = (positions.paid + positions.blocked).sum(axis=2, dtype=int)
    assert np.array_equal(produced[later] > produced[later - 1], positions.built[later])
    assert positions.built.any()
    assert np.array_equal(rolls.per_game("winner") > 0, rolls.per_game("completed"))


def test_only_a_share_of_games_have_boards():
    assert_chance(play("balanced", 400, boards=0.25).has("positions"), 0.25)


def test_boards_need_two_dice():
    with pytest.raises(InputError, match="two six-sided"):
        play("independent:dice=d20", 1, boards=1)
