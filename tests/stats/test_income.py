import numpy as np
import pytest
from scipy.stats import binom

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, to_table
from diceaudit.rolls.positions import Positions, encode
from diceaudit.rules import Dice, parse_rule
from diceaudit.rules.engine import play_totals
from diceaudit.stats.income import income_by_roll, luck_by_game
from diceaudit.stats.odds.sampled import play_in_turn
from diceaudit.tickets.game.income import cards_in, shares_doing_worse

SIX, EIGHT = 4, 6
INDEPENDENT = parse_rule("independent")


def two_seats(rolls):
    positions = Positions.blank(rolls, 2, Dice())
    positions.playing[:] = True
    return positions


def rolls_of(*games):
    return Rolls(to_table(Game("g", "test", t, positions=p and encode(p)) for t, p in games))


def test_same_numbers_at_different_times():
    positions = two_seats(4)
    positions.paid[2:, 0, SIX] = positions.paid[:2, 1, SIX] = 2
    positions.blocked[3, 0, EIGHT], positions.withheld[2, 1, EIGHT] = 1, 3
    rolls = rolls_of(([7], None), ([6, 6, 8, 8], positions))
    luck = luck_by_game(rolls, income_by_roll(INDEPENDENT, rolls))
    assert luck.seated.tolist() == [[False, False], [True, True]]
    assert (luck.received[1].tolist(), luck.blocked[1].tolist()) == ([0, 4], [1, 0])
    assert luck.withheld[1].tolist() == [0, 3]
    assert luck.expected[1] == pytest.approx([20 / 36] * 2)
    # A six paid each seat one card on average, and came twice where 20/36 were due.
    assert luck.which[1] == pytest.approx([2 - 20 / 36] * 2)
    assert luck.when[1] == pytest.approx([-2, 2])
    assert luck.independent_variance[1] == pytest.approx([2 * 4 * 5 / 36 * 31 / 36] * 2)


def test_a_whole_deck_on_a_fixed_board_holds_no_luck():
    positions = two_seats(36)
    positions.paid[:] = np.random.default_rng(1).integers(0, 4, (2, 11))
    rolls = rolls_of(([a + b for a in range(1, 7) for b in range(1, 7)], positions))
    luck = luck_by_game(rolls, income_by_roll(parse_rule("full-deck"), rolls))
    assert np.allclose([luck.total, luck.which, luck.when], 0)


def test_the_share_doing_worse_is_binomial_for_one_number():
    positions = two_seats(60)
    positions.paid[:, 0, SIX] = 1
    income = income_by_roll(INDEPENDENT, rolls_of(([6] * 6 + [5] * 54, positions)))
    sound = play_in_turn(INDEPENDENT, 40_000, 60, 2, np.random.default_rng(2))
    shares = shares_doing_worse(income, cards_in(income, sound))
    exact = binom.cdf(5, 60, 5 / 36) + binom.pmf(6, 60, 5 / 36) / 2
    assert shares == pytest.approx([exact, 0.5], abs=0.008)


@pytest.mark.parametrize(
    "plain", ["independent:", "balanced:", "deck:draw=5,", "deck:scope=player,"]
)
def test_rounds_without_sevens_are_nobodys_luck(plain):
    rule, length = parse_rule(f"{plain}no_seven_rounds=7"), 40
    positions = two_seats(length)
    positions.paid[:, 0, [SIX, EIGHT]] = 1
    totals = play_totals(rule, np.full(20_000, length), 2, np.random.default_rng(0))
    games = totals.reshape(-1, length)
    game = Game("g", "test", games[0], seats=[1, 2] * 20, positions=encode(positions))
    income = income_by_roll(rule, rolls := Rolls(to_table([game])))
    paid = np.isin(games, [6, 8]).mean(axis=0)
    assert income.expected[:, 0] == pytest.approx(paid, abs=0.014)
    luck = luck_by_game(rolls, income)
    assert luck.expected[0, 0] == pytest.approx(paid.sum(), abs=0.08)
    assert luck.when[0, 0] == pytest.approx(0, abs=1e-9)
