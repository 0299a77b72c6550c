import numpy as np
import pytest

from diceaudit.rolls.positions import decode
from diceaudit.rules import Dice
from diceaudit.sources.export import roll_table
from tests.simulation.playing import assert_chance, assert_follows, forecasts, play, weighted

SEVEN = np.arange(2, 13) == 7


@pytest.mark.parametrize("rule", ["independent", "balanced"])
def test_payers_roll_fewer_sevens_and_the_histogram_holds(rule):
    rolls = play(rule, 2000, "payer-sevens")
    paid = roll_table(rolls.games)["group_paid"].to_numpy() == "yes"
    assert paid.mean() == pytest.approx(0.25, abs=0.005)
    chances = weighted(forecasts(rule, rolls)[paid], 1 - 0.2 * SEVEN)
    assert_chance(rolls.totals[paid] == 7, chances[:, 5])
    assert_follows(rolls, Dice().fair_shares)


def test_sevens_seek_big_hands_and_the_histogram_holds():
    rolls = play("independent", 1000, "big-hand-sevens")
    big_hand = decode(rolls, Dice()).at_risk.any(axis=1)
    assert_chance(rolls.totals[big_hand] == 7, 1.2 / 6.2)
    assert_follows(rolls, Dice().fair_shares)


def test_the_trailers_numbers_come_and_the_histogram_holds():
    rolls = play("independent", 800, "trailer-numbers:weight=1.5", table_sizes=(2,))
    positions = decode(rolls, Dice())
    behind = np.sign(np.diff(positions.points.astype(int)))
    gain = -behind * np.diff(positions.paid.astype(int), axis=1)[:, 0]
    rolled, mirror = (
        gain[np.arange(len(rolls)), at] for at in (rolls.totals - 2, 12 - rolls.totals)
    )
    assert_chance((rolled > mirror)[rolled != mirror], 1.5 / 2.5)
    assert_follows(rolls, Dice().fair_shares)
