"""Figures worked out apart from this code, by hypergeometric sums or in print."""

import math

import pytest

from diceaudit import (
    Sampling,
    count_odds,
    drought_odds,
    event_odds,
    guess_rate,
    mean_error,
    next_odds,
    streak_odds,
)

RULES = ("independent", "balanced", "full-deck")
EXACT = [
    (mean_error, {"rolls": 36}, (0.195676, 0.127826, 0)),
    (mean_error, {"rolls": 60}, (0.156506, 0.101040, 0.059638)),
    (mean_error, {"rolls": 24}, (0.248312, 0.149096, 0.149096)),
    (mean_error, {"rolls": 24, "start": 13}, (0.248312, 0.207959, 0.149096)),
    (guess_rate, {"rolls": 100}, (0.166667, 0.191271, 0.240846)),
    (drought_odds, {"total": 6, "length": 20, "rolls": 20}, (0.050256, 0.011586, 0.011586)),
    (drought_odds, {"total": 6, "length": 20, "rolls": 70}, (0.367687, 0.222453, 0.206363)),
    (drought_odds, {"total": 6, "length": 30, "rolls": 70}, (0.073569, 0.019512, 0.010485)),
    (drought_odds, {"total": 7, "length": 20, "rolls": 70}, (0.231860, 0.112693, 0.096973)),
    (count_odds, {"total": 7, "at_least": 16, "rolls": 70}, (0.112059, 0.015488, 0)),
]


@pytest.mark.parametrize(("question", "given", "values"), EXACT)
def test_exact_values_to_six_places(question, given, values):
    answers = [question(rule, **given) for rule in RULES]
    assert [round(answer.value, 6) for answer in answers] == list(values)
    assert all(answer.exact and answer.games is None for answer in answers)


def test_streaks_and_events_to_six_places():
    assert round(streak_odds("independent", length=3, rolls=50).value, 6) == 0.458485
    ones = streak_odds("independent:dice=d20", total=1, length=2, rolls=180)
    assert round(ones.value, 6) == 0.348046
    assert round(event_odds(p=0.002, trials=100).value, 6) == 0.181433
    assert drought_odds("balanced", total=6, length=24, rolls=24).value == pytest.approx(1 / 476)


def test_a_simulated_triple_carries_its_method():
    triple = streak_odds("balanced", length=3, rolls=50, sampling=Sampling(games=50_000))
    assert (triple.exact, triple.games, triple.seed) == (False, 50_000, 2024)
    assert triple.standard_error == pytest.approx(math.sqrt(0.286 * 0.714 / 50_000), rel=0.02)
    assert triple.value == pytest.approx(0.286, abs=4 * triple.standard_error)


def test_dueness_reproduces_its_published_figures():
    sampling = Sampling(games=5_000)
    assert mean_error("dueness", rolls=60, sampling=sampling).value == pytest.approx(
        0.0353, abs=7e-4
    )
    assert guess_rate("dueness", rolls=100, sampling=sampling).value == pytest.approx(
        0.2992, abs=1e-3
    )


def test_tiny_chances_keep_their_digits():
    assert streak_odds("independent", total=2, length=40, rolls=40).value == pytest.approx(
        36**-40.0, rel=1e-9, abs=0
    )
    assert count_odds("independent", total=7, at_least=70, rolls=70).value == pytest.approx(
        6**-70.0, rel=1e-9, abs=0
    )
    assert event_odds(p=1e-15, trials=1000).value == pytest.approx(1e-12, rel=1e-9, abs=0)


def test_next_roll_counts_the_cards_left():
    chances = next_odds("balanced", after="6 8 7")
    assert chances[6] == pytest.approx(4 / 33)
    assert chances[7] == pytest.approx(5 / 33)
    assert chances[2] == pytest.approx(1 / 33)
    assert next_odds("catanova-balanced", after="3+4")[7] == pytest.approx(3.5 / 33.5)


def test_next_roll_is_fresh_after_a_reshuffle():
    deck = "2 3 3 4 4 4 5 5 5 5 6 6 6 6 6 7 7 7 7 7 7 8 8"
    assert next_odds("balanced", after=deck)[7] == 0
    assert next_odds("balanced", after=f"{deck} 8") == pytest.approx(next_odds("independent"))


def test_next_roll_follows_the_seat():
    rule = "deck:dice=d4,scope=player"
    assert next_odds(rule, after="1 2", players=2)[1] == 0
    assert next_odds(rule, after="1 2", players=3)[1] == 0.25
