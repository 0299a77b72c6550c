"""The compiled tallies against plain loops, and the martingale property by enumeration."""

from collections import defaultdict

import numpy as np
import pytest

from diceaudit.analyses.droughts.tally import ABSENCE_STARTS
from diceaudit.analyses.order.tally import DISTANT_LAGS
from diceaudit.analyses.position.tally import STAGE_STARTS
from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.rolls.games import to_table
from diceaudit.rules import parse_rule
from diceaudit.stats import batching
from diceaudit.stats.sums import UNIT, add_sums
from diceaudit.stats.tables import CellTable
from tests.dealing import chances, deal, game, games

RULE = parse_rule("catanova-balanced")


def sums_of(table, rule=RULE):
    return score_games(table, rule, Settings()).sums


def outcome(card):
    return sum(card) - 2


def pair(card):
    return (card[0] - 1) * 6 + card[1] - 1


def last_deck(history):
    start = len(history) // 24 * 24
    return history[start - 24 : start]


def absence_cell(history, card):
    totals = [sum(earlier) for earlier in reversed(history)]
    away = totals.index(sum(card)) if sum(card) in totals else len(history)
    return outcome(card) * len(ABSENCE_STARTS) + sum(away >= x for x in ABSENCE_STARTS) - 1


def successor(history):
    places = [n for n in range(len(history) - 1) if history[n] == history[-1]]
    return history[places[-1] + 1] if places else None


# For each table: the cells that a card would hit after a history, as (context, outcome).
VIEWS = {
    "totals": lambda h, c: [(0, outcome(c))],
    "stage": lambda h, c: [(sum(len(h) + 1 >= x for x in STAGE_STARTS) - 1, outcome(c))],
    "place": lambda h, c: [(len(h) % 24, outcome(c))],
    "seat": lambda h, c: [(len(h) % 4, outcome(c))],
    "lag1": lambda h, c: [(outcome(h[-1]), outcome(c))] if h else [],
    "lag6": lambda h, c: [(outcome(h[-6]), outcome(c))] if len(h) >= 6 else [],
    "distant_echo": lambda h, c: [
        (row, int(sum(c) == sum(h[-lag]))) for row, lag in enumerate(DISTANT_LAGS) if len(h) >= lag
    ],
    "own_last": lambda h, c: [(0, int(sum(c) == sum(h[-4])))] if len(h) >= 4 else [],
    "across": lambda h, c: [(0, int(sum(c) == sum(h[-1])))] if h and len(h) % 24 == 0 else [],
    "absence": lambda h, c: [(0, absence_cell(h, c))] if h else [],
    "pairs": lambda h, c: [(0, pair(c))],
    "seat_doubles": lambda h, c: [(len(h) % 4, int(c[0] == c[1]))],
    "last_pair": lambda h, c: [(pair(h[-1]), pair(c))] if h else [],
    "place_pair": lambda h, c: [(len(h) % 24, pair(c))],
    "place_rank": lambda h, c: [(len(h) % 24, sorted(chances(h)).index(c))],
    "recent_pair": lambda h, c: [(0, int(c in h[-12:]))] if h else [],
    "successor_pair": lambda h, c: [(0, int(c == successor(h)))] if successor(h) else [],
    "same_place_pair": lambda h, c: [(0, int(c == h[-24]))] if len(h) >= 24 else [],
    "returning_pair": lambda h, c: (
        [(len(h) % 24 // 12, int(c in last_deck(h)))] if len(h) >= 24 else []
    ),
}


@pytest.fixture(scope="module")
def histories():
    rng = np.random.default_rng(1)
    return [deal(rng, rolls, repeat=0.7) for rolls in (1, 24, 25, 60, 77)]


@pytest.mark.parametrize("name", VIEWS)
def test_each_table_matches_a_plain_loop(histories, name):
    found = sums_of(games(histories))[name][0]
    observed, expected = np.zeros((2, len(found), found.shape[2]))
    for history in histories:
        for roll, rolled in enumerate(history):
            for card, chance in chances(history[:roll], repeat=0.7).items():
                for cell in VIEWS[name](history[:roll], card):
                    observed[cell] += card == rolled
                    expected[cell] += chance
    np.testing.assert_array_equal(found[:, 0], observed)
    np.testing.assert_allclose(found[:, 1] / UNIT, expected, atol=1e-5)


def every_game(stops, **rule):
    """Every game that the stopping rule allows, with its chance."""
    open_games = [([], 1.0)]
    while open_games:
        history, chance = open_games.pop()
        if stops(history):
            yield history, chance
        else:
            open_games += [([*history, c], chance * p) for c, p in chances(history, **rule).items()]


@pytest.mark.parametrize(
    ("rule", "plain", "stops"),
    [
        (
            "deck:dice=2d2,draw=3,repeat=0.5",
            {"sides": 2, "draw": 3, "repeat": 0.5},
            lambda h: len(h) == 7 or h[-2:] == [(2, 2), (1, 1)],
        ),
        # Stopping at a seven makes a table look smaller than it is, which no check may use.
        ("independent", {"draw": 1}, lambda h: len(h) == 2 or (h and sum(h[-1]) == 7)),
    ],
)
def test_every_cell_is_fair_whenever_the_game_stops(rule, plain, stops):
    by_chance = defaultdict(list)
    for history, chance in every_game(stops, **plain):
        by_chance[round(chance, 15)].append(history)
    table = to_table(
        game(f"{day}-{n}", history, day=day)
        for day, group in enumerate(by_chance.values())
        for n, history in enumerate(group)
    )
    sums = sums_of(table, parse_rule(rule))
    unfair = set()
    for name, array in sums.arrays.items():
        if array.ndim == 4 and array.shape[2] == 2:
            cells = CellTable.of(sums, name, array.shape[1], array.shape[3])
            drift = np.tensordot(list(by_chance), cells.observed - cells.expected, 1)
            if abs(drift).max() > 1e-7:
                unfair.add(name)
    assert "totals" in sums
    shown_but_not_checked = {"sevens_by_size", "sevens_by_size_squares"}
    assert unfair == (shown_but_not_checked if rule == "independent" else set())


def test_sums_are_exactly_the_same_however_games_are_split(histories, monkeypatch):
    table = to_table(game(n, history, day=n % 2) for n, history in enumerate(histories))
    whole = sums_of(table)
    monkeypatch.setattr(batching, "ROLLS_PER_BATCH", 30)
    extra = games(histories[3:], day=1)
    parts = [sums_of(table.take([4, 0])), sums_of(extra), sums_of(table.take([3, 2, 1]))]
    pieced = add_sums([*parts, -sums_of(extra)], whole.days)
    assert pieced.arrays.keys() == whole.arrays.keys()
    for name, array in whole.arrays.items():
        np.testing.assert_array_equal(pieced[name], array, name)


def test_no_order_is_read_across_a_gap_or_from_counts():
    history, rule = [(1, 2), (2, 1), (2, 1), (3, 3)], parse_rule("independent")
    gapped = sums_of(games([history], indexes=[1, 2, 4, 5]), rule)
    assert gapped["lag1"][:, :, 0].sum() == 2
    assert "lag2" not in gapped
    counted = sums_of(games([history], ordered=False, players=4), rule)
    assert counted["totals"][:, :, 0].sum() == 4
    in_order = ("lag1", "stage", "absence", "own_last", "run", "sevens_known_size")
    assert not any(name in counted for name in in_order)
