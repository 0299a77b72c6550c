import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from diceaudit.rules import MAX_SEATS, parse_rule
from diceaudit.rules.catalogue import CATALOGUE
from diceaudit.rules.engine import (
    advance_states,
    forecast_states,
    fresh_states,
    play_games,
    play_totals,
)
from tests.rules.support import play, rule_games

RULES = [
    *CATALOGUE,
    "deck:repeat=0,scope=player",
    "deck:dice=d4,repeat=0",
    "colonist-balanced:reduction=1,memory=24",
    "dueness:dice=d100,lead=0.01",
    "dueness:dice=20d12",
    "counter:dice=20d12,rate=10",
    "bag:dice=d4,copies=1,left=1",
]


@pytest.mark.parametrize("text", RULES)
@given(seed=st.integers(0, 2**32), variety=st.integers(1, 12))
def test_any_record_however_impossible_leaves_a_forecast(text, seed, variety):
    rule, rng = parse_rule(text), np.random.default_rng(seed)
    outcomes = rng.integers(len(rule.dice.totals), size=variety)
    states = fresh_states(rule, 8)
    for _ in range(45):
        advance_states(rule, states, rng.integers(MAX_SEATS, size=8), rng.choice(outcomes, 8))
    chances = forecast_states(rule, states, rng.integers(MAX_SEATS, size=8))
    assert (chances >= 0).all()
    assert chances.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "text",
    [
        "deck:dice=2d2,draw=3,repeat=0.5",
        "deck:dice=d3,scope=player",
        "dueness:dice=2d2,lead=1.5",
        "counter:dice=d3",
        "bag:dice=d3",
    ],
)
def test_played_games_follow_the_forecasts(text):
    chances = rule_games(text, 4, players=2)
    games, counts = np.unique(play(text, 20_000, 4, players=2), axis=0, return_counts=True)
    assert set(map(tuple, games.tolist())) == set(chances)
    expected = [20_000 * chances[tuple(game)] for game in games.tolist()]
    assert chisquare(counts, expected).pvalue > 1e-4


@pytest.mark.parametrize("text", ["balanced", "catanova-balanced", "dueness", "counter", "bag"])
def test_a_rule_claims_to_be_on_target_only_if_it_is(text):
    rule = parse_rule(text)
    shares = np.zeros(11)
    for game, chance in rule_games(text, 3).items():
        shares[game[-1] - 2] += chance
    assert np.allclose(shares, rule.target, rtol=1e-9) == rule.on_target


def test_each_game_starts_afresh_whatever_its_length():
    lengths = np.array([3, 0, 4, 1, 4])
    totals = play_totals(parse_rule("deck:dice=d4"), lengths, 1, np.random.default_rng(0))
    games = np.split(totals, np.cumsum(lengths)[:-1])
    assert [len(set(game)) for game in games] == lengths.tolist()


def test_noting_the_forecasts_changes_no_game_and_gives_the_rules_own():
    rule, lengths, players = parse_rule("colonist-balanced"), np.array([70, 0, 31]), np.arange(2, 5)
    played = play_games(rule, lengths, players, np.random.default_rng(0))
    totals = play_totals(rule, lengths, players, np.random.default_rng(0))
    assert (played.outcomes + 2 == totals).all()
    states = fresh_states(rule, 1)
    for roll in range(70):
        chances = forecast_states(rule, states, roll % 2)[0]
        assert (played.guesses[roll], played.possible[roll]) == (chances.argmax(), sum(chances > 0))
        assert played.guess_chances[roll] == pytest.approx(chances.max())
        advance_states(rule, states, roll % 2, played.outcomes[roll])
