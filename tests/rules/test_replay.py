from itertools import product

import numpy as np
import pytest

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import parse_rule
from diceaudit.rules.replay import IMPOSSIBLE, SCORED, UNSCORED, replay
from tests.rules.support import as_totals, card_games, forecast, play

DECKS = [
    ("deck:dice=2d2,draw=3", {"draw": 3}),
    ("deck:dice=2d2,draw=3,repeat=0.5", {"draw": 3, "repeat": 0.5}),
    ("deck:dice=2d2,draw=4,copies=2", {"draw": 4, "copies": 2}),
    ("deck:dice=2d2,draw=2,scope=player", {"draw": 2, "own_decks": True}),
]


def replayed(text, *games, **options):
    return replay(parse_rule(text), Rolls(to_table(games)), **options)


def of_totals(totals, **fields):
    return Game("g", "test", totals, **fields)


def of_faces(faces, **fields):
    die1, die2 = zip(*faces, strict=True)
    return of_totals([sum(pair) for pair in faces], die1=die1, die2=die2, **fields)


@pytest.mark.parametrize(("text", "cards"), DECKS, ids=[text for text, _ in DECKS])
def test_likelihoods_match_real_cards_with_and_without_faces(text, cards):
    dealt = card_games(5, count=2, sides=2, players=2, **cards)
    every_face = list(product(product((1, 2), repeat=2), repeat=5))
    every_total = list(product((2, 3, 4), repeat=5))
    for records, make, chances in (
        (every_face, of_faces, dealt),
        (every_total, of_totals, as_totals(dealt)),
    ):
        result = replayed(text, *(make(record, seats=[1, 2, 1, 2, 1]) for record in records))
        expected = np.array([float(chances[record]) for record in records])
        assert result.likelihoods.reshape(-1, 5).prod(axis=1) == pytest.approx(expected)
        assert ((result.status.reshape(-1, 5) == IMPOSSIBLE).sum(axis=1) == (expected == 0)).all()


def test_each_pair_of_independent_dice_has_one_chance_in_36():
    result = replayed("independent", of_faces([(3, 4), (3, 4), (6, 6)]))
    assert result.likelihoods == pytest.approx([1 / 36] * 3)
    assert result.pairs.tolist() == [15, 15, 35]


@pytest.mark.parametrize("text", ["colonist-balanced", "dueness", "counter", "bag", "flat"])
def test_chances_are_the_rules_forecasts(text):
    totals = play(text, 1, 40, players=3)[0].tolist()
    result = replayed(text, of_totals(totals, seats=np.arange(40) % 3 + 1))
    expected = [list(forecast(text, totals[:rolls], players=3).values()) for rolls in range(40)]
    assert result.chances == pytest.approx(np.array(expected))


def test_places_count_through_the_rollers_own_deck():
    game = of_totals([1, 1, 2, 2, 1, 1], seats=[1, 2] * 3)
    assert replayed("deck:dice=d2,scope=player", game).places.tolist() == [0, 0, 1, 1, 0, 0]
    assert replayed("independent:dice=d2", game).places.tolist() == [-1] * 6


def test_an_impossible_roll_stops_its_own_game_only():
    games = of_totals([2, 2, 7]), of_totals([2, 7])
    assert replayed("balanced", *games).status.tolist() == [
        *(SCORED, IMPOSSIBLE, UNSCORED),
        *(SCORED, SCORED),
    ]
    assert replayed("balanced", *games, past_impossible=True).status[2] == SCORED


def test_a_card_dealt_twice_shows_only_in_the_faces():
    assert replayed("balanced", of_faces([(3, 4), (3, 4)])).status[1] == IMPOSSIBLE
    assert replayed("balanced", of_totals([7, 7])).status[1] == SCORED


@pytest.mark.parametrize(
    ("text", "missing", "resumes"),
    [
        ("independent", 10, 11),
        ("balanced", 10, 25),
        ("balanced", 24, 25),
        ("balanced", 25, 49),
        ("catanova-balanced", 23, 25),
        ("catanova-balanced", 24, 49),
        ("deck:draw=1,repeat=0.5", 10, 12),
        ("colonist-balanced", 10, 61),
        ("deck:scope=player", 10, 61),
        ("dueness", 10, 61),
        ("counter", 10, 61),
        ("bag", 10, 61),
    ],
)
def test_after_a_gap_scoring_resumes_where_the_state_is_known(text, missing, resumes):
    totals, indexes = play(text, 1, 60)[0], np.arange(1, 61)
    seats, kept = (indexes - 1) % 4 + 1, indexes != missing
    whole = replayed(text, of_totals(totals, seats=seats))
    broken = replayed(text, of_totals(totals[kept], seats=seats[kept], indexes=indexes[kept]))
    known = ((indexes < missing) | (indexes >= resumes))[kept]
    assert (broken.status == np.where(known, SCORED, UNSCORED)).all()
    assert broken.chances == pytest.approx(whole.chances[kept] * known[:, None])
    assert (broken.places[known] == whole.places[kept][known]).all()


def test_faces_seen_before_a_gap_are_forgotten_at_the_reshuffle():
    game = of_faces([(1, 1), (1, 1), (1, 1)], indexes=[1, 25, 26])
    assert replayed("balanced", game).status.tolist() == [SCORED, SCORED, IMPOSSIBLE]


@pytest.mark.parametrize("doubt", [{"starts_midway": True}, {"ordered": False}])
def test_rolls_of_unknown_place_are_scored_only_without_memory(doubt):
    game = of_totals([2, 2, 2], **doubt)
    assert replayed("balanced", game).status.tolist() == [UNSCORED] * 3
    assert replayed("independent", game).status.tolist() == [SCORED] * 3


def test_a_rule_that_needs_seats_stops_at_a_roll_without_one():
    game = of_totals([5, 6, 8], seats=[1, 0, 1])
    assert replayed("colonist-balanced", game).status.tolist() == [SCORED, UNSCORED, UNSCORED]
    assert replayed("balanced", game).status.tolist() == [SCORED] * 3
