from datetime import date, datetime

import numpy as np
import pytest

from diceaudit.errors import InputError
from diceaudit.rolls.games import GAMES, from_table
from diceaudit.rules import parse_rule
from diceaudit.rules.catalogue import CATALOGUE
from diceaudit.simulation import games
from diceaudit.simulation.dealing import keyed_uniforms
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from tests.simulation.playing import (
    assert_chance,
    assert_follows,
    cards,
    forecasts,
    impossible_rolls,
    play,
)


@pytest.mark.parametrize("rule", [*CATALOGUE, "deck:scope=player,copies=2,draw=9"])
def test_sound_games_follow_their_rule(rule):
    rolls = play(rule, 600, table_sizes=(2, 3, 4))
    assert impossible_rolls(rule, rolls) == 0
    assert np.array_equal(rolls.die1 + rolls.die2, rolls.totals)
    assert_follows(rolls, forecasts(rule, rolls))


@pytest.mark.parametrize("rule", ["independent:dice=d20", "deck:dice=3d4", "independent:dice=2d30"])
def test_dice_without_audited_pairs_have_totals_only(rule):
    rolls = play(rule, 200)
    assert not rolls.has("die1").any()
    assert set(rolls.totals) == set(parse_rule(rule).dice.totals)


def test_every_card_is_equally_likely_at_every_place_in_the_deck():
    dealt = cards(play("full-deck", 4000, rolls=36))
    assert (np.sort(dealt) == np.arange(36)).all()
    assert_chance(dealt[:, :, None] == np.arange(36), 1 / 36)


def test_the_scene_sets_tables_and_calendar():
    rolls = play("balanced", 90, table_sizes=(2, 12), start=date(2024, 2, 28), games_a_day=40)
    assert np.unique(rolls.days, return_counts=True)[1].tolist() == [40, 40, 10]
    assert rolls.games["started_at"][-1].as_py().date() == date(2024, 3, 1)
    assert set(rolls.table_sizes) == {2, 12}
    for game in from_table(rolls.games):
        assert 50 <= len(game.totals) <= 90
        assert len(set(game.player_ids)) == game.players
        assert np.array_equal(game.seats, np.arange(len(game.totals)) % game.players + 1)
        assert game.seconds[0] == 0
        assert (np.diff(game.seconds.astype(int)) > 0).all()


def test_chunks_continue_one_history(monkeypatch):
    monkeypatch.setattr(games, "ROLLS_PER_CHUNK", 90 * 7)
    table = play("balanced", 30, games_a_day=10).games
    assert table["game_id"].num_chunks == 5
    assert len(set(table["game_id"].to_pylist())) == 30
    assert datetime(2026, 1, 3) <= table["started_at"][20].as_py() < datetime(2026, 1, 4)


def test_a_seed_fixes_the_games():
    first, again, other = (play("balanced", 5, seed=seed).games for seed in (1, 1, 2))
    assert first.equals(again)
    assert set(first["game_id"].to_pylist()).isdisjoint(other["game_id"].to_pylist())


def test_games_declare_their_own_rule_unless_told_otherwise():
    rule, rng = parse_rule("deck:draw=24"), np.random.default_rng(0)
    assert simulate_games(rule, 1, rng)["mode"].to_pylist() == ["balanced"]
    assert simulate_games(rule, 1, rng, mode=None)["mode"].to_pylist() == [None]
    assert simulate_games(rule, 0, rng).schema == GAMES


def test_a_race_ends_on_the_rolls_and_leaves_them_sound():
    planned, raced = (play("independent", 2000, race=race) for race in (False, True))
    assert (planned.lengths != raced.lengths).mean() > 0.8
    assert raced.lengths.mean() == pytest.approx(70, abs=2)
    assert_follows(raced, parse_rule("independent").target)


@pytest.mark.parametrize("kept", [True, False])
def test_impatient_players_leave_after_twenty_rolls_without_a_six(kept):
    rolls = play("balanced", 4000, rolls=71, drought_quits=1, keep_drought_quits=kept)
    finished = rolls.per_game("completed")
    # The exact chance of such a drought somewhere in 70 rolls.
    assert_chance(np.arange(4000) >= finished.sum(), 0.222453)
    assert finished.all() != kept
    for end, length in zip(rolls.offsets[1:][~finished], rolls.lengths[~finished], strict=True):
        assert 6 not in rolls.totals[end - 20 : end]
        assert length == 20 or rolls.totals[end - 21] == 6


def test_some_games_are_abandoned_at_random():
    rolls = play("balanced", 2000, abandoned=0.2)
    left = ~rolls.per_game("completed")
    assert_chance(left, 0.2)
    assert rolls.lengths[left].min() == 1
    assert rolls.lengths[~left].min() == 50


def test_facts_cover_each_roll_once_and_belong_to_players():
    rolls = play("balanced", 200, payers=True, irrelevant_groups=3, table_sizes=(3, 4), pool=48)
    values = {}
    for game in from_table(rolls.games):
        covered = dict.fromkeys(["paid", "label1", "label2", "label3"], 0)
        for fact in game.facts:
            bits = np.frombuffer(fact.rolls or b"\xff" * 12, np.uint8)
            held = np.unpackbits(bits, count=len(game.totals), bitorder="little").astype(bool)
            covered[fact.name] += held
            if (fact.name, fact.value) == ("paid", "yes"):
                assert len(set(game.seats[held])) == 1
            if fact.name in ("paid", "label2"):
                for seat in set(game.seats[held]):
                    key = fact.name, game.player_ids[seat - 1]
                    assert values.setdefault(key, fact.value) == fact.value
        assert all(np.all(count == 1) for count in covered.values())


def test_neighbouring_seeds_give_unrelated_streams():
    high = keyed_uniforms(np.arange(20_000)[:, None], np.arange(8)) < 0.5
    assert_chance(high, 0.5)
    assert_chance(high[1:] == high[:-1], 0.5)
    assert_chance(high[1:, :-1] == high[:-1, 1:], 0.5)


def test_a_game_of_days_keeps_its_times():
    rolls = play("independent", 1, rolls=5000)
    assert set(np.diff(rolls.seconds)) == set(range(8, 45))


@pytest.mark.parametrize(
    "scene", [{"table_sizes": (13,)}, {"lengths": (9, 8)}, {"games_a_day": 0}, {"pool": 3}]
)
def test_an_impossible_scene_is_refused(scene):
    with pytest.raises(InputError):
        Scene(**scene)
