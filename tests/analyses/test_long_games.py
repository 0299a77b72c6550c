"""A game in pieces gives the sums of the whole, but for what looks back past a cut."""

from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pytest

from diceaudit.analyses.scoring import score_games
from diceaudit.analyses.twins import stretches
from diceaudit.analyses.twins.findings import find_twins
from diceaudit.config import Settings
from diceaudit.rolls import long_games
from diceaudit.rolls.games import Fact, Game, from_table, to_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.stats import batching
from diceaudit.verdict import shortening
from diceaudit.verdict.cause import attribution
from diceaudit.verdict.memory import audit_games, cohort_of

ROLLS, PIECE = 3000, 704
"""No deck ends at a cut."""
NEVER_LOOK_BACK = (
    *("games", "completed_games", "unordered_games", "broken_games", "recorded", "unscored"),
    *("impossible", "impossible_counts", "turn_faults", "turns_checked", "chosen"),
    *("totals", "totals_products", "seat", "stage", "place", "evenness", "evenness_distance"),
)
WATCH = {"since": date(2020, 1, 1), "when": "roll_index > 100", "totals": [6]}
PER_ROLL = ("totals", "die1", "die2", "seats", "seconds")


def played(rule, defect=None, rolls=ROLLS):
    scene = Scene(lengths=(rolls, rolls), table_sizes=(2 if rule == "backgammon" else 4,))
    table = simulate_games(
        parse_rule(rule), 1, np.random.default_rng(1), scene=scene, defect=defect
    )
    (game,) = from_table(table)
    odd = np.packbits(np.arange(len(game.totals)) % 3 == 1, bitorder="little").tobytes()
    return replace(game, facts=[Fact("turn", "odd", odd), Fact("room", "all")])


def without(game, lost, gap):
    kept = ~np.isin(np.arange(len(game.totals)), lost)
    rolls = {name: getattr(game, name)[kept] for name in PER_ROLL}
    return replace(game, **rolls, indexes=np.flatnonzero(kept) + 1 if gap else None)


def counts_of(game):
    return Game("counts", "test", np.sort(game.totals), ordered=False)


def early_seven(game):
    return replace(game, totals=[7, *game.totals[1:]], die1=None, die2=None)


CASES = [
    *(
        (rule, None, lambda game: game)
        for rule in ("independent", "colonist-balanced", "backgammon")
    ),
    ("deck:scope=player", None, lambda game: game),
    ("balanced", "alchemist:marked=yes", lambda game: game),
    ("balanced", None, lambda game: without(game, [100, PIECE + 30], gap=True)),
    ("balanced", None, lambda game: without(game, [100], gap=False)),
    ("colonist-balanced", None, lambda game: without(game, [PIECE], gap=True)),
    ("deck:no_seven_rounds=2", None, lambda game: game),
    ("independent:no_seven_rounds=2", None, early_seven),
    ("independent", None, counts_of),
    ("balanced", None, counts_of),
]


@pytest.mark.parametrize(("rule", "defect", "recorded"), CASES)
def test_pieces_forecast_every_total_alike_and_count_the_game_once(
    monkeypatch, rule, defect, recorded
):
    short = replace(played(rule, rolls=50), game_id="short")
    games = to_table([short, recorded(played(rule, defect)), replace(short, game_id="next")])
    settings = Settings(watches={"sixes": WATCH})
    whole = score_games(games, parse_rule(rule), settings)
    monkeypatch.setattr(batching, "ROLLS_PER_PIECE", PIECE)
    cut = score_games(games, parse_rule(rule), settings)
    watched = [name for name in whole.sums.arrays if name.endswith(":counts")]
    for name in (*NEVER_LOOK_BACK, *watched):
        assert cut.sums[name].tolist() == whole.sums[name].tolist(), name
    for name in ("seat_cells", "stretch_keys", "odd_games", "backgammon_sides"):
        assert cut.rows[name]["game_id"] == whole.rows[name]["game_id"], name
    assert cut.rows["seat_cells"]["observed"] == whole.rows["seat_cells"]["observed"]

    def trials(scored):
        groups = scored.rows["group_sums"].group_by("value").aggregate([("trials", "sum")])
        return groups.sort_by("value")

    assert trials(cut) == trials(whole)
    if "pairs" in whole.sums:  # Each roll's forecasts still sum to one.
        observed, expected = cut.sums["pairs"].sum(axis=(0, 1, 3))
        assert expected / 2**30 == pytest.approx(observed, abs=1e-3)


@pytest.mark.parametrize("rule", ["independent", "balanced", "deck:scope=player"])
def test_sound_dice_pass_however_often_they_are_cut(monkeypatch, rule):
    monkeypatch.setattr(batching, "ROLLS_PER_PIECE", 56)
    assert cohort_of(to_table([played(rule, rolls=6000)]), rule).alarm_row is None


def test_a_stream_that_starts_again_in_a_later_piece_is_placed_to_the_roll(monkeypatch):
    monkeypatch.setattr(batching, "ROLLS_PER_PIECE", PIECE)
    monkeypatch.setattr(stretches, "LONGEST_INDEXED", PIECE)
    game = played("independent")
    rolls = {name: getattr(game, name).copy() for name in PER_ROLL[:3]}
    for values in rolls.values():
        values[2100:2140] = values[13:53]
        values[[2099, 2140]] = values[
            np.flatnonzero(~np.isin(game.totals, game.totals[[12, 53]]))[0]
        ]
    (twin,) = find_twins(cohort_of(to_table([replace(game, **rolls)]), "independent")).twins.listed
    assert (twin.roll, twin.earlier_roll, twin.length) == (2101, 14, 40)


@pytest.fixture
def short_samples(monkeypatch):
    monkeypatch.setattr(batching, "ROLLS_PER_PIECE", 4000)
    for module in (long_games, shortening):
        monkeypatch.setattr(module, "LONGEST_SAMPLED", 4000)
    for name in ("ROLLS_TO_NAME_SLIPS", "ROLLS_TO_NAME_BIAS"):
        monkeypatch.setattr(attribution, name, 4000)


def test_a_fault_late_in_a_long_game_is_named_from_its_own_stretch(short_samples):
    parts = (
        played("independent", rolls=10_000),
        played("independent", "total-weight:weight=3", 4000),
    )
    totals = np.concatenate([parts[0].totals, parts[1].totals[::-1]])
    game = Game("dump", "test", totals, started_at=datetime(2026, 1, 1))
    (cohort,) = audit_games(to_table([game]), "independent").cohorts
    assert (cohort.cause, cohort.best_fit.partition(",")[0]) == ("dice", "total-weight:total=6")


def test_rolls_logged_twice_late_in_a_long_game_are_not_blamed_on_the_dice(short_samples):
    totals = played("independent", rolls=7000).totals
    game = Game("dump", "test", np.repeat(totals, 1 + (np.arange(7000) >= 5000)))
    (cohort,) = audit_games(to_table([game]), "independent").cohorts
    assert (cohort.cause, [found.kind for found in cohort.damage]) == ("either", ["doubled"])


@pytest.mark.parametrize("audited_again", [4000, 8000])
def test_mending_one_part_of_a_long_game_does_not_clear_the_dice_in_another(
    short_samples, monkeypatch, audited_again
):
    monkeypatch.setattr(attribution, "ROLLS_TO_AUDIT", audited_again)
    parts = (
        played("independent", rolls=6000),
        played("independent", "total-weight:total=2,weight=4", 2000),
    )
    faces = np.hstack([[parts[0].die1, parts[0].die2], [parts[1].die1[::-1], parts[1].die2[::-1]]])
    faces[:, :4000].sort(axis=0)
    die1, die2 = faces
    game = Game("dump", "test", die1 + die2, die1=die1, die2=die2)
    (cohort,) = audit_games(to_table([game]), "independent").cohorts
    assert cohort.cause in ("dice", "either")
