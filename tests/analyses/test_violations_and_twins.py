import numpy as np
import pytest

from diceaudit.analyses.scoring import score_games
from diceaudit.analyses.twins.stretches import WINDOW, span
from diceaudit.config import Settings
from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import parse_rule
from tests.dealing import deal, games


def rows(table, rule, name="faults"):
    return score_games(table, parse_rule(rule), Settings()).rows[name].to_pylist()


@pytest.mark.parametrize(
    ("seats", "fault"),
    [
        ("123412341234", None),
        ("341234123412", None),
        ("1234124124121", None),
        ("121212111", None),
        ("12342", None),
        ("1234122341234", (7, "seat 2 rolled twice running")),
        ("123412412341234", (7, "seat 4 rolled after seat 2")),
        ("132413241324132413", None),
        ("3241", None),
    ],
)
def test_turn_order_allows_leaving_and_other_orders_but_not_a_slip(seats, fault):
    record = Game("g", "test", [6] * len(seats), seats=list(map(int, seats)), takes_turns=True)
    found = rows(to_table([record]), "independent")
    assert [(row["roll"], row["reason"][: len(fault[1])]) for row in found] == [fault] * bool(fault)


def test_a_gap_or_a_format_without_turns_is_no_slip():
    seats = [1, 2, 3, 1, 3, 1, 2, 3]
    gap = Game("a", "t", [6] * 8, seats=seats, indexes=[1, 2, 3, 4, 6, 7, 8, 9], takes_turns=True)
    assert rows(to_table([gap, Game("b", "t", [6] * 8, seats=seats)]), "independent") == []


def test_only_a_games_first_impossible_roll_is_listed():
    (fault,) = rows(games([[(3, 4), (1, 1), (3, 4), (1, 1)]]), "balanced")
    assert (fault["roll"], fault["kind"]) == (3, "impossible")
    assert fault["reason"] == "3+4 had already been dealt, at card 3 of the deck"


def test_counts_that_no_deck_could_deal_are_impossible():
    most, too_many = (
        Game(str(n), "t", [2] * n + [7] * 6 + [6, 8] * 5 + [5, 9] * 4, ordered=False)
        for n in (2, 3)
    )
    (fault,) = rows(to_table([most, too_many]), "balanced")
    assert fault["reason"] == "no deal of the deck gives these counts in 27 rolls"


def test_a_game_that_starts_midway_is_held_only_to_what_some_deck_could_deal():
    sound = Game("counts", "t", [2, 2, 7], ordered=False, starts_midway=True)
    twice, thrice = (Game(str(n), "t", [2, 7] * n, starts_midway=True) for n in (2, 3))
    assert [row["game_id"] for row in rows(to_table([sound, twice, thrice]), "balanced")] == ["3"]


def test_a_stretch_of_the_promised_length_always_shares_a_key():
    rng = np.random.default_rng(3)
    length = span(parse_rule("independent"), True) + WINDOW - 1
    histories = []
    for start in range(40):
        shared = deal(rng, length, draw=1)
        histories += [deal(rng, n, draw=1) + shared + deal(rng, 9, draw=1) for n in (start, 7)]
    keys = [set(row["keys"]) for row in rows(games(histories), "independent", "stretch_keys")]
    assert all(first & second for first, second in zip(keys[::2], keys[1::2], strict=True))
    assert not any(first & second for first, second in zip(keys[1::2], keys[2::2], strict=False))
