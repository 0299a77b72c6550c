"""Claims over a history: a reference value, sound dice and a planted fault for each."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import binom, hypergeom

from diceaudit.rolls.games import Game, from_table, to_table
from diceaudit.rolls.positions import facts_where
from diceaudit.rules import parse_rule, rule_name
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.stats.odds.scores import Scores, Spread
from diceaudit.tickets.claims.base import Asker
from diceaudit.tickets.claims.registry import parse_claim
from diceaudit.tickets.game.pool import RollPool

RACE = Scene(table_sizes=(2,), computer=True)
BOARDS = Scene(boards=1)


@cache
def played(rule, games, scene, defect=None):
    rng = np.random.default_rng(0)
    return list(
        from_table(simulate_games(parse_rule(rule), games, rng, scene=scene, defect=defect))
    )


def over(claim, rule, games, whose=None):
    """The player is whoever sits first, but for the computer."""

    def seated(game):
        ids = list(game.player_ids or ["me"])
        ids[ids[0] == "computer"] = "me"
        return replace(game, player_ids=ids)

    table = to_table(map(seated, games))
    table = table.append_column("rule", pa.repeat(rule_name(parse_rule(rule)), len(table)))
    return parse_claim(claim).over(RollPool.of_player(table, "me"), Asker(whose=whose))


def test_a_sums_distribution_is_that_of_every_way_to_make_it():
    values = np.array([[0, 3, -2], [1, 1, 5], [-4, 0, 2], [2, 0, 0]])
    chances = np.random.default_rng(0).dirichlet(np.ones(3), 4)
    spread, rows = Spread.of(values, chances), np.arange(4)
    ways = [(values[rows, w].sum(), chances[rows, w].prod()) for w in product(range(3), repeat=4)]
    for value in range(-5, 13):
        assert spread.tail(value, few=True) == pytest.approx(sum(p for s, p in ways if s <= value))
        assert spread.tail(value, few=False) == pytest.approx(sum(p for s, p in ways if s >= value))
    below, tied = (
        sum(p for s, p in ways if test(s)) for test in (lambda s: s < -2, lambda s: s == -2)
    )
    assert spread.mid_p(-2) == pytest.approx(2 * below + tied)
    # The bet's mean is one, so its inverse is a valid limit.
    wealth = [
        np.exp(Scores(values, chances, np.array(w)).log_factors)
        for w in product(range(3), repeat=4)
    ]
    assert np.array([p for _, p in ways]) @ np.array(wealth) == pytest.approx(1)


def test_a_wide_sum_is_close_to_exact():
    spread = Scores.of_event(np.zeros(40_000, bool), np.full(40_000, 1 / 6)).spread
    assert not spread.exact
    assert spread.tail(6850, few=False) == pytest.approx(binom.sf(6849, 40_000, 1 / 6), rel=0.05)


def test_counts_under_a_deck_are_hypergeometric():
    games = [
        replace(
            g,
            totals=g.totals[:24],
            **dict.fromkeys(("die1", "die2", "seconds")),
            seats=g.seats[:24],
        )
        for g in played("balanced", 2, Scene())
    ]
    found = over("count:6,8", "balanced", games, "mine")
    count = sum(np.isin(game.totals[::4], [6, 8]).sum() for game in games)
    one = hypergeom.pmf(range(7), 36, 10, 6)
    both = np.convolve(one, one)
    assert (found.observed, found.rolls, found.anywhere.method) == (count, 12, "exact")
    assert found.chance == pytest.approx(min(both[count:].sum(), both[: count + 1].sum()))


def test_decks_dealt_to_the_end_are_never_short():
    found = over("count:7", "full-deck", played("full-deck", 30, Scene(lengths=(72, 72))))
    assert (found.observed, found.low, found.high, found.chance) == (
        360,
        360,
        360,
        pytest.approx(1),
    )


def test_backgammon_sides_leave_out_the_opening_roll():
    games = played("backgammon", 10, RACE)
    doubles, pips, rolls, opened = np.zeros(2), np.zeros(2), np.zeros(2), 0
    for game in games:
        theirs = [game.player_ids[seat - 1] == "computer" for seat in game.seats]
        opened += theirs[0]
        for side, one, two in list(zip(map(int, theirs), game.die1, game.die2, strict=True))[1:]:
            doubles[side], rolls[side] = doubles[side] + (one == two), rolls[side] + 1
            pips[side] += (one + two) * (2 if one == two else 1)
    found = over("doubles", "backgammon", games, "others")
    assert [found.own.observed, found.others.observed, found.rolls] == [*doubles, rolls[1]]
    tails = binom.cdf(doubles[1], rolls[1], 1 / 6), binom.sf(doubles[1] - 1, rolls[1], 1 / 6)
    assert found.chance == pytest.approx(min(tails), rel=1e-4)
    found = over("versus", "backgammon", games)
    assert (found.measure, found.own.observed, found.others.observed) == ("pips", *pips)
    assert found.own.expected == pytest.approx(rolls[0] * 49 / 6, rel=1e-5)
    found = over("opening", "backgammon", games)
    assert found.chance == pytest.approx(binom.cdf(min(opened, 10 - opened), 10, 0.5))


def rigged(games, when, total):
    """Half of the rolls where `when` holds are made to show the total."""
    for game in games:
        hit = when(game) & (np.arange(len(game.totals)) % 8 < 4)
        yield replace(game, totals=np.where(hit, total, game.totals), die1=None, die2=None)


def idling(games):
    waits = np.random.default_rng(1).choice([5, 20, 400], (len(games), 90), p=[0.6, 0.3, 0.1])
    return [
        replace(g, seconds=w[: len(g.totals)].cumsum()) for g, w in zip(games, waits, strict=True)
    ]


def standings(games):
    behind = np.random.default_rng(1).random((len(games), 90)) < 0.3
    return [
        replace(game, facts=facts_where("standing", {"trailing": own[: len(game.totals)]}))
        for game, own in zip(games, behind, strict=True)
    ]


def is_behind(game):
    return (
        np.unpackbits(np.frombuffer(game.facts[0].rolls, np.uint8), bitorder="little")[
            : len(game.totals)
        ]
        > 0
    )


def catching_up(games):
    """Whoever has rolled less so far throws twice, and keeps the better."""
    rng = np.random.default_rng(1)
    for game in games:
        totals, sums = np.array(game.totals), np.zeros(2)
        for roll, seat in enumerate(game.seats - 1):
            if sums[seat] < sums[1 - seat]:
                totals[roll] = max(totals[roll], rng.integers(1, 7))
            sums[seat] += totals[roll] - 3.5
        yield replace(game, totals=totals)


def fair(rule):
    return played(rule, 40, Scene())


PLANTED = {
    "doubles": ("backgammon", lambda: played("backgammon", 60, RACE, "computer-doubles:times=1.6")),
    "versus": ("backgammon", lambda: played("backgammon", 60, RACE, "computer-pips:chance=1")),
    "opening": ("backgammon", lambda: played("backgammon", 120, RACE, "computer-opens:chance=0.9")),
    "trailing": ("balanced", lambda: played("balanced", 120, BOARDS, "trailer-numbers:weight=5")),
    "trailing:7": ("independent", lambda: rigged(standings(fair("independent")), is_behind, 7)),
    "trailing:4-6": ("d6", lambda: catching_up(played("d6", 40, RACE))),
    "idle:1": (
        "d20",
        lambda: rigged(idling(fair("d20")), lambda g: np.diff(g.seconds, prepend=0) > 300, 1),
    ),
    "opening:7": (
        "independent",
        lambda: rigged(fair("independent"), lambda g: np.arange(len(g.totals)) == 0, 7),
    ),
    "count:1-3": (
        "d20",
        lambda: rigged(fair("d20"), lambda g: np.arange(len(g.totals)) % 16 == 0, 2),
    ),
}


@pytest.mark.parametrize("claim", PLANTED)
def test_a_planted_fault_is_confirmed_and_beyond_luck(claim):
    rule, games = PLANTED[claim]
    found = over(claim, rule, list(games()))
    assert (found.borne_out, found.direction) == (True, "many")
    assert found.limit < 1e-6


HISTORIES, GAMES = 60, 4


@pytest.mark.parametrize(
    ("claim", "rule", "scene"),
    [
        ("doubles", "backgammon", RACE),
        ("versus", "backgammon", RACE),
        ("versus", "balanced", BOARDS),
        ("trailing", "balanced", BOARDS),
        ("trailing", "d6", RACE),
        ("idle:1-10", "d20", Scene()),
        ("count:6,8", "catanova-balanced", Scene()),
    ],
)
def test_sound_histories_give_even_chances_and_never_escalate(claim, rule, scene):
    games = played(rule, HISTORIES * GAMES, scene)
    games = idling(games) if claim.startswith("idle") else games
    found = [over(claim, rule, games[start::HISTORIES]) for start in range(HISTORIES)]
    assert min(each.limit for each in found) > 1e-4
    assert sum(each.odds.value < 0.05 for each in found) <= binom.ppf(0.999, HISTORIES, 0.05)
    # Too timid a figure would pass that. The tail on the side that came is mostly under a half.
    assert 0.1 < np.median([each.chance for each in found]) < 0.4


def test_only_bots_are_compared_where_the_record_marks_them():
    totals, seats = [1, 6, 3] * 30, np.array([1, 2, 3] * 30)
    facts = facts_where("roller", {"bot": seats == 2, "person": seats != 2})
    game = Game("g", "", totals, seats=seats, player_ids=["me", "b", "c"], facts=facts)
    everyone, bots = (over(claim, "d6", [game]) for claim in ("versus", "versus:bot"))
    assert (everyone.others.observed, bots.others.observed, bots.others.rolls) == (270, 180, 30)


def test_going_first_outside_backgammon_cannot_escalate():
    found = over("opening", "independent", fair("independent"))
    assert (found.observed, found.limit) == (0, None)


@pytest.mark.parametrize(
    ("claim", "rule", "lacking"),
    [
        ("doubles", "d6", "pairs"),
        ("doubles", "independent", "faces"),
        ("versus", "d6", "seats"),
        ("trailing", "independent", "score"),
        ("idle", "d6", "times"),
        ("opening", "d6", "rolls"),
    ],
)
def test_what_a_record_lacks_is_said(claim, rule, lacking):
    assert over(claim, rule, [Game("g", "", [2, 3, 4])]).lacking == lacking
