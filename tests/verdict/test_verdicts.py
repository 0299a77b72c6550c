import json
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

from diceaudit.config import Epoch, Settings
from diceaudit.finding import to_json
from diceaudit.rolls.games import Game, from_table, to_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.verdict.memory import audit_games, cohort_of


def played(rule, games, defect=None, seed=1, **scene):
    rng = np.random.default_rng(seed)
    return simulate_games(parse_rule(rule), games, rng, defect=defect, scene=Scene(**scene))


def audited(games, rule, **settings):
    (cohort,) = audit_games(games, rule, Settings(**settings)).cohorts
    return cohort


@pytest.fixture(scope="module")
def catanova():
    return played("catanova-balanced", 200)


def test_an_undeclared_repeat_weight_is_caught_measured_and_named(catanova):
    audit = audit_games(catanova, "balanced")
    (cohort,) = json.loads(to_json(audit), parse_constant=pytest.fail)["cohorts"]
    assert (audit.verdict, cohort["best_fit"]) == ("inconsistent", "catanova-balanced")
    assert (cohort["onset"], cohort["impossible_rolls"]) == (None, 0)
    assert sum(cohort["totals"].values()) == cohort["rolls"] == audit.records.rolls
    repeat = next(check for check in cohort["checks"] if check["id"] == "repeat-last-total")
    assert (repeat["alarm"], repeat["family"]) == (True, "order")
    assert repeat["ratio"]["low"] < 6.38 / 8.78 < repeat["ratio"]["high"] < 1
    diagnosis = audit.cohorts[0].diagnosis
    assert diagnosis.what_is_off.startswith("Balanced repeats the last total")
    assert diagnosis.best.setting.interval.low < 0.7 < diagnosis.best.setting.interval.high


def test_the_same_games_declared_truly_say_what_they_rule_out(catanova):
    cohort = audited(catanova, "catanova-balanced")
    assert (cohort.verdict, cohort.best_fit, cohort.diagnosis) == ("consistent", None, None)
    faults = {exclusion.fault: exclusion for exclusion in cohort.exclusions}
    assert faults["Sevens 25% rarer or commoner"].excluded
    assert faults["Sevens 2% rarer or commoner"].more_games > 1000
    assert "no unfinished or abandoned games" in cohort.caveats[0]


def test_a_fault_that_is_present_is_never_excluded():
    games = played("balanced", 300, "total-weight:total=6,weight=1.06", seed=2)
    faults = {e.fault: e.excluded for e in audited(games, "balanced").exclusions}
    assert faults["Sixes or eights 5% rarer or commoner"] is False


def test_one_game_is_too_little_to_clear(catanova):
    cohort = audited(catanova.slice(0, 1), "catanova-balanced")
    assert cohort.verdict == "insufficient"
    assert cohort.rules_out.startswith("Little is ruled out")
    assert "more rolls" in cohort.rules_out


@pytest.mark.parametrize("rule", ["independent", "balanced", "independent:dice=d6"])
def test_games_without_rolls_are_counted_and_prove_nothing(rule):
    cohort = audited(to_table([Game("a", "test", []), Game("b", "test", [])]), rule)
    assert (cohort.games, cohort.rolls, cohort.verdict) == (2, 0, "insufficient")


def test_one_impossible_roll_decides_without_drowning_the_rest(catanova):
    broken = Game("broken", "test", [2, 7, 2, 2, 2, 2])
    cohort = audited(pa.concat_tables([catanova, to_table([broken])]), "catanova-balanced")
    assert (cohort.verdict, cohort.impossible_rolls, cohort.unscored_rolls) == (
        "inconsistent",
        1,
        3,
    )
    assert [(roll.game_id, roll.roll) for roll in cohort.record.impossible] == [("broken", 3)]
    assert cohort.log10_evidence < 2
    assert (cohort.best_fit, cohort.onset) == (None, None)


def test_a_gap_is_no_fault_of_the_dice():
    def without_roll_five(game):
        kept = np.arange(len(game.totals)) != 4
        columns = {name: getattr(game, name)[kept] for name in ("totals", "die1", "die2", "seats")}
        return replace(game, **columns, seconds=None, indexes=np.flatnonzero(kept) + 1)

    cohort = audited(
        to_table(map(without_roll_five, from_table(played("balanced", 50)))), "balanced"
    )
    assert (cohort.verdict, cohort.unscored_rolls) == ("consistent", 50 * 19)
    assert cohort.model_dump()["experience"] is None
    assert "Droughts" in cohort.unavailable


def test_a_late_fault_is_dated_stays_raised_and_an_epoch_clears_the_mended_server():
    before = played("balanced", 2400, "repeat-weight:from=2026-01-21")
    after = played("balanced", 3000, seed=2, start=date(2026, 2, 1))
    games = pa.concat_tables([before, after])
    cohort = audited(games, "balanced")
    assert (cohort.verdict, cohort.onset) == ("inconsistent", date(2026, 1, 21))
    assert cohort.evidence_path[-1].log10_evidence < cohort.log10_evidence
    assert cohort.log10_evidence == cohort_of(before, "balanced").evidence.log_peak / np.log(10)
    assert cohort.best_fit == "catanova-balanced"
    assert "after 24 January 2026 show less of it" in cohort.diagnosis.when

    audit = audit_games(games, "balanced", Settings(epochs=[Epoch(start=date(2026, 2, 1))]))
    assert [(c.verdict, c.games) for c in audit.cohorts] == [
        ("inconsistent", 2400),
        ("consistent", 3000),
    ]
    assert (audit.verdict, audit.current_verdict) == ("inconsistent", "consistent")


def test_twins_are_listed_with_where_they_match():
    games = list(from_table(played("independent", 300, faces=False, times=False)))
    copied = np.concatenate([games[250].totals[:10], games[7].totals[3:45]])
    games[250] = replace(games[250], totals=copied, seats=None)
    cohort = audited(to_table(games), "independent")
    (twin,) = cohort.twins.listed
    assert (twin.game_id, twin.earlier_game_id) == (games[250].game_id, games[7].game_id)
    assert (twin.roll - twin.earlier_roll, twin.roll + twin.length) == (7, 53)
    shares = parse_rule("independent").target[copied[twin.roll - 1 :] - 2]
    assert twin.log10_chance == pytest.approx(np.log10(shares).sum())
    assert (cohort.verdict, cohort.diagnosis.lead_check) == ("inconsistent", "shared-stretch")


@pytest.mark.parametrize(
    ("rule", "defect", "best_fit", "advice"),
    [
        ("balanced", "reshuffle-point:draw=18", "deck:draw=18", "rebuilds the deck"),
        ("balanced", "mode-ignored", "independent", "dice mode"),
        ("balanced", "sattolo-shuffle", "sattolo-shuffle", "swap with itself"),
        ("independent", "rounded-faces", "rounded-faces", "rounding"),
        ("independent", "flat-totals:top=11", "flat:top=11", "one random draw"),
        ("independent", "undo-redraw", "undo-redraw:seat=1,total=7", "who is rolling"),
        ("balanced", "same-seed", "same-seed", "seeded"),
        ("balanced", "skipped-shuffle:chance=0.2", "skipped-shuffle", "shuffle"),
    ],
)
def test_the_diagnosis_names_the_cause_or_says_that_no_rival_does(rule, defect, best_fit, advice):
    cohort = audited(played(rule, 60, defect), rule)
    assert cohort.best_fit == best_fit
    assert advice in cohort.diagnosis.look_at
    assert cohort.diagnosis.explanation.startswith("No other rule") == (best_fit is None)


def test_dice_recorded_in_order_of_size_are_blamed_on_the_record():
    games = [
        replace(game, die1=np.maximum(game.die1, game.die2), die2=np.minimum(game.die1, game.die2))
        for game in from_table(played("independent", 10))
    ]
    assert "--sorted-dice" in audited(to_table(games), "independent").headline


def test_two_dice_that_lean_opposite_ways_are_told_apart_from_a_sound_one():
    rng, lean = np.random.default_rng(8), np.array([1, -1, 1, -1, 1, -1]) * 0.04
    dice = [
        Game(name, "test", rng.choice(6, 2000, p=1 / 6 + way * lean) + 1, ordered=False)
        for name, way in (("odd", 1), ("even", -1), ("fair", 0))
    ]
    cohort = audited(to_table(dice), "independent:dice=d6")
    assert {die.game_id: die.verdict for die in cohort.each_die} == {
        "odd": "inconsistent",
        "even": "inconsistent",
        "fair": "consistent",
    }
    assert {check.id for check in cohort.checks if check.alarm} == {
        "each-die",
        "evenness",
        "games-alone",
    }
    assert (cohort.seats, cohort.fit.pairs) == (None, None)


def test_findings_do_not_depend_on_the_order_of_games():
    games = played("balanced", 150, "recorded-twice", table_sizes=(2, 3, 4), abandoned=0.1)
    shuffled = games.take(np.random.default_rng(9).permutation(len(games)))
    assert to_json(audit_games(games, "balanced")) == to_json(audit_games(shuffled, "balanced"))
