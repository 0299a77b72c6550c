"""Every route, exact or simulated, against a walk through every possible game of small dice."""

from collections import Counter
from functools import cache
from itertools import groupby, product

import pytest

from diceaudit import (
    InputError,
    Sampling,
    count_odds,
    drought_odds,
    event_odds,
    guess_rate,
    mean_error,
    next_odds,
    streak_odds,
)

ROLLS = 7
SAMPLING = Sampling(games=100_000, players=2)
# The cards of a fresh deck, cards drawn before a reshuffle, the weight of a repeat, decks.
SMALL = {
    "independent:dice=2d2": ((2, 3, 3, 4), 1, 1, 1),
    "flat:dice=2d2": ((2, 3, 4), 1, 1, 1),
    "deck:dice=2d2": ((2, 3, 3, 4), 4, 1, 1),
    "deck:dice=2d2,draw=3": ((2, 3, 3, 4), 3, 1, 1),
    "deck:dice=2d2,copies=2,draw=5": ((2, 3, 3, 4) * 2, 5, 1, 1),
    "deck:dice=2d2,draw=3,scope=player": ((2, 3, 3, 4), 3, 1, 2),
    "deck:dice=2d2,draw=3,repeat=0.5": ((2, 3, 3, 4), 3, 0.5, 1),
}


@cache
def every_game(rule):
    """Each game with its chance, and the mean chance of the best guess along it."""
    cards, draw, repeat, decks = SMALL[rule]
    games = []
    for game in product((2, 3, 4), repeat=ROLLS):
        chance, best = 1.0, 0.0
        for roll, total in enumerate(game):
            own = game[roll % decks : roll : decks]
            left = Counter(cards) - Counter(own[len(own) - len(own) % draw :])
            weights = {t: n * (repeat if game[:roll][-1:] == (t,) else 1) for t, n in left.items()}
            chance *= weights.get(total, 0) / sum(weights.values())
            best += max(weights.values()) / sum(weights.values())
        games.append((game, chance, best / ROLLS))
    return games


def longest(game, key, wanted):
    return max((len(list(run)) for value, run in groupby(game, key) if wanted(value)), default=0)


def agrees(answer, rule, measure):
    truth = sum(chance * measure(game) for game, chance, _ in every_game(rule))
    slack = 1e-12 if answer.exact else 4 * answer.standard_error + 1 / answer.games
    assert answer.value == pytest.approx(truth, abs=slack)


@pytest.mark.parametrize("rule", SMALL)
@pytest.mark.parametrize("size", [1, 2, 3, 7, 8])
def test_chances(rule, size):
    given = {"rolls": ROLLS, "sampling": SAMPLING}
    for total in (2, 3):
        hit = total.__eq__
        agrees(
            drought_odds(rule, total=total, length=size, **given),
            rule,
            lambda game, hit=hit: longest(game, hit, lambda same: not same) >= size,
        )
        agrees(
            streak_odds(rule, total=total, length=size, **given),
            rule,
            lambda game, hit=hit: longest(game, hit, bool) >= size,
        )
        agrees(
            count_odds(rule, total=total, at_least=size, **given),
            rule,
            lambda game, total=total: game.count(total) >= size,
        )
    agrees(streak_odds(rule, length=size, **given), rule, lambda g: longest(g, None, bool) >= size)


@pytest.mark.parametrize("rule", SMALL)
def test_means(rule):
    cards = SMALL[rule][0]
    for start in (1, 3):
        rolls = ROLLS - start + 1

        def error(game, rolls=rolls):
            shares = [
                (game[-rolls:].count(t) / rolls, cards.count(t) / len(cards)) for t in (2, 3, 4)
            ]
            return sum(abs(seen - aim) for seen, aim in shares) / 2

        agrees(mean_error(rule, rolls=rolls, start=start, sampling=SAMPLING), rule, error)
    best = {game: rate for game, _, rate in every_game(rule)}
    agrees(guess_rate(rule, rolls=ROLLS, sampling=SAMPLING), rule, best.get)


def test_simulation_is_seeded_and_never_zero():
    def ask(seed, length):
        return streak_odds(
            "catanova-balanced", length=length, rolls=30, sampling=Sampling(seed, 500)
        )

    assert ask(1, 2) == ask(1, 2) != ask(2, 2)
    assert ask(1, 9).value == 1 / 501


def test_a_streak_that_no_deck_can_deal_is_exactly_impossible():
    answer = streak_odds("balanced", length=13, rolls=70)
    assert (answer.value, answer.exact) == (0, True)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: drought_odds("balanced", total=13, length=5, rolls=70), "from 2 to 12, not 13"),
        (lambda: drought_odds("balanced", total=6, length=0, rolls=70), "length must be"),
        (lambda: count_odds("balanced", total=6, at_least=-1, rolls=70), "at-least must be"),
        (lambda: mean_error("balanced", rolls=2.5), "rolls must be a whole number"),
        (lambda: guess_rate("balnced", rolls=5), "Did you mean 'balanced'"),
        (lambda: event_odds(p=float("nan"), trials=5), "p must be a chance"),
        (lambda: next_odds("balanced", after="2 2"), "roll 2 .* cannot follow"),
        (lambda: next_odds("balanced", after="3+4 3+4"), "roll 2 .* cannot follow"),
        (lambda: Sampling(players=13), "players must be"),
    ],
)
def test_bad_questions_are_refused(ask, message):
    with pytest.raises(InputError, match=message):
        ask()
