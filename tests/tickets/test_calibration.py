"""Small seeded versions of `benchmarks/ticket_calibration.py`, and of the bound's promise."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, from_table, to_table
from diceaudit.rules import parse_rule
from diceaudit.rules.replay import replay
from diceaudit.simulation.games import simulate_games
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.layout import Layout, play_like
from diceaudit.tickets.game.chart import chart_steps, final_chart
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.scan import GameScan
from tests.tickets.support import NO_SIX

GAMES = 150


def whole(game):
    return game


def excerpt(game):
    cut = slice(int(game.totals[-1]) * 2, -1)
    return Game("", "", game.totals[cut], starts_midway=True)


def with_a_gap(game):
    kept = np.r_[0:15, 30 : len(game.totals)]
    return Game("", "", game.totals[kept], seats=game.seats[kept], indexes=kept + 1)


def counts_only(game):
    return Game("", "", np.sort(game.totals), ordered=False)


@pytest.mark.parametrize(
    ("rule", "recorded"),
    [
        ("independent", whole),
        ("colonist-balanced", whole),
        ("full-deck", excerpt),
        ("catanova-balanced", with_a_gap),
        ("balanced", counts_only),
    ],
)
def test_overall_chance_is_uniform_and_nothing_is_escalated(rule, recorded):
    rule = parse_rule(rule)
    games = from_table(simulate_games(rule, GAMES, np.random.default_rng(1)))
    examined = [
        ExaminedGame(rule, recorded(game), seed, sample=250) for seed, game in enumerate(games)
    ]
    chances = np.sort([GameScan(each).rank / 251 for each in examined])
    # Kolmogorov's limit at one in a thousand.
    assert np.abs(chances - (np.arange(GAMES) + 0.5) / GAMES).max() < 1.95 / GAMES**0.5
    assert min(GameScan(each).limit for each in examined) > 1e-6
    assert not any(each.forbidden for each in examined)


@pytest.mark.parametrize("rule", ["independent:dice=2d2", "deck:dice=2d2,copies=3,repeat=0.3"])
def test_the_bound_holds_over_every_game_of_small_dice(rule):
    rule, rolls = parse_rule(rule), 6
    games = [Game("", "", totals) for totals in product((2, 3, 4), repeat=rolls)]
    followed = replay(rule, Rolls(to_table(games)))
    chances = followed.likelihoods.reshape(-1, rolls).prod(axis=1)
    limits = np.exp(
        [
            GameScan(
                ExaminedGame(rule, game, 0, followed=np.pad(forecasts, ((0, 1), (0, 0))))
            ).log_limit
            for game, forecasts in zip(games, followed.chances.reshape(-1, rolls, 3), strict=True)
        ]
    )
    assert chances.sum() == pytest.approx(1)
    assert limits[chances > 0].min() < 1
    assert all(chances[limits <= limit].sum() <= limit for limit in limits[chances > 0])


def test_reference_games_follow_the_seats_that_really_rolled():
    game = Game("", "", [1] * 6, seats=[1, 2, 1, 1, 2, 1])
    played = play_like(
        parse_rule("deck:dice=d4,scope=player"), Layout.of(game), 200, np.random.default_rng(0)
    )
    assert (np.sort(played[:, [0, 2, 3, 5]]) == np.arange(4)).all()
    assert (played[:, 1] != played[:, 4]).all()


def test_a_long_gap_keeps_its_place_in_the_deck():
    game = Game("", "", [1] * 5, indexes=[1, *range(4_000_001, 4_000_005)])
    played = play_like(parse_rule("deck:dice=d4"), Layout.of(game), 200, np.random.default_rng(0))
    assert (np.sort(played[:, 1:]) == np.arange(4)).all()


def test_normal_ranges_and_next_chances_at_each_step():
    rule = parse_rule("balanced")
    each = ExaminedGame(rule, Game("", "", [int(total) for total in NO_SIX.split()]), 1)
    steps, chart = chart_steps(each), final_chart(each)
    assert (steps.low[-1], steps.high[-1]) == ([b.low for b in chart], [b.high for b in chart])
    for rolls, outcome in product((5, 30, 70), range(11)):
        spread = exact.count_chances(rule, outcome, rolls)
        low, high = steps.low[rolls][outcome], steps.high[rolls][outcome]
        assert spread[low : high + 1].sum() > 0.945 > spread[low + 1 : high].sum() - 0.02
    assert all(row == row[::-1] for row in steps.low + steps.high)
    assert steps.next_chances[23][4] == pytest.approx(2 / 13)
    assert steps.next_chances[24] == pytest.approx(rule.target)
    assert (
        final_chart(replace(each, played=replace(each.record, starts_midway=True)))[0].next_chance
        is None
    )
