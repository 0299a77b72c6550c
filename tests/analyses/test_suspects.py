"""Each game and each player has a bet of its own, and only those that stand out are named."""

from dataclasses import replace
from datetime import timedelta
from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

from diceaudit.analyses.common import subject_rows
from diceaudit.analyses.suspects import bet, scan
from diceaudit.analyses.suspects.findings import find_suspects
from diceaudit.rolls.games import Fact, Game, to_table
from diceaudit.verdict.carried import carried_by_suspects
from diceaudit.verdict.memory import cohort_of, results_of
from tests.dealing import FIRST_DAY, chances, deal, game

TOTALS = np.arange(2, 13)
FAIR = (6 - abs(TOTALS - 7)) / 36
BEST_FOUR = np.isin(TOTALS, [5, 6, 8, 9])


def sevens(weight):
    return np.where(TOTALS == 7, weight, 1)


def season(count, weights=lambda number, player: 1, *, pool=40, a_day=None, rolls=72):
    """`weights` tilts the totals of one seat of one game."""
    rng, games = np.random.default_rng(8), []
    for number in range(count):
        players = [f"u{each}" for each in rng.choice(pool, 4, replace=False)]
        tilted = [FAIR * weights(number, player) for player in players]
        totals = np.stack([rng.choice(TOTALS, rolls // 4, p=p / p.sum()) for p in tilted], 1)
        start = FIRST_DAY + timedelta(number // a_day) if a_day else None
        seats = np.arange(rolls) % 4 + 1
        games.append(
            Game(
                str(number),
                "test",
                totals.ravel(),
                seats=seats,
                player_ids=players,
                started_at=start,
            )
        )
    return games


def judged(games, rule="independent"):
    cohort = cohort_of(to_table(games), rule)
    named = find_suspects(cohort).suspects
    return cohort.verdict, named.games, named.players, carried_by_suspects(cohort)


def test_the_bet_equals_its_integrals():
    cells = np.array([[9, 0, 1, 0, 3, 7], [2.5, 3, 2, 2.5, 8, 2]])

    def mixed(hits, due, shape):
        prior = stats.gamma(shape, scale=1 / shape)

        def earned(factor):
            return factor**hits * np.exp(-(factor - 1) * due) * prior.pdf(factor)

        spread = min(1, 10 / shape**0.5)
        edges = [0, 1 - spread / 2, 1 + spread / 2, 60]
        return sum(integrate.quad(earned, *edges[at : at + 2])[0] for at in range(3))

    wealth = 0
    for shape, stake in {0.4: 0.4, 2: 0.3, 10: 0.15, 100: 0.1, 2000: 0.05}.items():
        each = [mixed(*cell, shape) for cell in cells.T]
        thirds = each[0] * mixed(1, 5, shape) * each[3]
        totals = 0.5 * np.prod(each[:4]) + 0.2 * np.mean(each[:4])
        wealth += stake * (totals + 0.15 * thirds + 0.15 * each[4] * each[5])
    thirds = [0, 1, 1, 2]
    found = bet.log_evidence(cells, np.array([thirds, [0] * 4]), 0.0)
    assert found == pytest.approx(np.log(wealth))

    leaning = np.mean(
        [
            stats.binom.pmf(hits, 10, special.expit(special.logit(chance) + lean))
            / stats.binom.pmf(hits, 10, chance)
            for hits, chance in [(1, 0.75), (1, 0.45), (0, 0.25)]
            for lean in (-0.8, -0.4, -0.2, 0.2, 0.4, 0.8)
        ]
    )
    found = bet.log_evidence(cells, np.array([thirds, [0, 1, 2, 3]]), 0.0)
    assert found == pytest.approx(np.log((wealth + leaning) / 2))


@pytest.mark.parametrize("favour", [1, 50])
def test_the_bet_gains_on_a_deck_with_memory_only_if_it_is_stacked(favour):
    """The mean over every game of five rolls, for the player who makes all but the second."""
    mean, cards = 0, list(product((1, 2), repeat=2))
    bands = np.array([[0, 1, 2], [0, 2, 3]])
    for history in product(cards, repeat=5):
        chance, cells = 1, np.zeros((2, 5))
        for roll, card in enumerate(history):
            forecast = chances(list(history[:roll]), sides=2, draw=2, repeat=0.5)
            own = roll != 1
            dealt = {c: p * (favour if own and c == (1, 1) else 1) for c, p in forecast.items()}
            chance *= dealt.get(card, 0) / sum(dealt.values())
            for (first, second), p in forecast.items() if own else ():
                for cell in (first + second - 2, 3 + (first == second)):
                    cells[:, cell] += (first, second) == card, p
        mean += chance and chance * np.exp(bet.log_evidence(cells, bands, -np.inf))
    assert (mean > 1) == (favour > 1)


def test_sound_dice_have_an_empty_list():
    assert judged(season(100)) == ("consistent", [], [], False)


def test_a_few_rigged_games_are_named_everywhere():
    games = season(1200, lambda number, _: BEST_FOUR if number % 400 == 300 else 1, pool=400)
    results = results_of(to_table(games), "independent")
    (cohort,) = results.audit.model_dump(mode="json")["cohorts"]
    assert cohort["suspects"] == {"games": ["300", "700", "1100"], "players": []}
    assert (cohort["verdict"], cohort["players_tested_alone"]) == ("inconsistent", 400)
    for row in cohort["suspect_details"]:
        if row["event"] == "sevens":
            assert (row["rolls"], row["observed"]) == (72, 0)
            assert row["expected"] == pytest.approx(12)
    weights = {check["id"]: check["weight"] for check in cohort["checks"]}
    stake = 1 / np.log2(1201) - 1 / np.log2(1202)
    assert weights["alone-game-300"] == pytest.approx(0.03 * 0.5 * stake)


def test_one_rigged_game_would_be_named_among_a_million():
    """The counts are the least striking that a game of only those four totals can have."""
    cells = np.zeros((2, 13))
    cells[0, [3, 4, 6, 7]], cells[1, :11] = [16, 19, 19, 16], 70 * FAIR
    stake = 0.03 * 0.5 * (1 / np.log2(10**6 + 1) - 1 / np.log2(10**6 + 2))
    bands = np.array([[0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2], [0] * 11])
    assert stake * np.exp(bet.log_evidence(cells, bands, 0.0)) > 100


def test_every_favoured_player_is_named_however_they_are_read(monkeypatch):
    favoured = {f"u{number}" for number in range(0, 300, 5)}
    games = season(600, lambda _, who: TOTALS == 8 if who in favoured else 1, pool=300, a_day=99)
    monkeypatch.setattr(subject_rows, "FEW_ROWS", 100)
    monkeypatch.setattr(subject_rows, "BYTES_AT_ONCE", 50_000)
    named = find_suspects(cohort_of(to_table(games), "independent")).suspects
    assert set(named.players) == favoured


def test_a_player_at_every_table_carries_the_alarm():
    games = season(30, lambda _, who: sevens(4) if who == "u1" else 1, pool=4, a_day=1)
    assert judged(games) == ("inconsistent", [], ["u1"], True)


def test_a_late_fault_of_a_long_time_player_is_not_diluted():
    def weights(number, who):
        return BEST_FOUR if who == "u1" and number >= 590 else 1

    assert judged(season(600, weights, pool=4, a_day=5))[2] == ["u1"]


def test_doubles_a_single_die_and_a_deck():
    rng = np.random.default_rng(8)
    plain = [game(number, deal(rng, 60, draw=1)) for number in range(30)]
    doubled = deal(rng, 120, lambda _, card: 6 if card[0] == card[1] else 1, draw=1)
    assert judged([*plain, game("doubled", doubled)])[1] == ["doubled"]

    series = [Game(str(number), "test", rng.integers(1, 21, 80)) for number in range(50)]
    lucky = Game("lucky", "test", np.where(rng.random(80) < 0.4, 20, rng.integers(1, 21, 80)))
    assert judged([*series, lucky], "independent:dice=d20")[1] == ["lucky"]

    dealt = [game(number, deal(rng, 60)) for number in range(30)]
    stacked = deal(rng, 96, lambda _, card: 1e-3 if sum(card) == 7 or sum(card) < 5 else 1)
    assert judged([*dealt, game("stacked", stacked)], "balanced")[1] == ["stacked"]


@pytest.mark.parametrize(
    "weights",
    [
        lambda *_: BEST_FOUR,
        lambda *_: sevens(3),
        lambda number, _: sevens(4 if number >= 200 else 1),
    ],
)
def test_a_fault_in_everyones_dice_names_nobody(weights):
    cohort = cohort_of(to_table(season(300, weights, pool=200, a_day=50)), "independent")
    assert any(each.winners for each in scan.scans(cohort))
    named = find_suspects(cohort).suspects
    assert (named.games, named.players, carried_by_suspects(cohort)) == ([], [], False)


def test_nor_do_dice_that_stick_in_every_game():
    rng, rolls = np.random.default_rng(8), np.arange(70)
    held = [np.maximum.accumulate(rolls * (rng.random(70) < 0.4)) for _ in range(300)]
    games = [Game(str(n), "test", rng.choice(TOTALS, 70, p=FAIR)[at]) for n, at in enumerate(held)]
    assert scan.scans(cohort_of(to_table(games), "independent"))[0].winners
    assert judged(games) == ("inconsistent", [], [], False)


@pytest.mark.parametrize(("unpaid", "paid"), [(0.7, 0.7), (0.8, 1.215), (1, 1)])
def test_a_suspect_carries_no_alarm_that_others_share(unpaid, paid):
    """In the second case the two groups' faults cancel in every pooled sum."""
    games = season(500, lambda n, _: BEST_FOUR if n == 7 else sevens(paid if n % 2 else unpaid))
    games = [replace(one, facts=[Fact("paid", str(n % 2))]) for n, one in enumerate(games)]
    assert judged(games) == ("inconsistent", ["7"], [], paid == 1)
