"""After an alarm: each planted fault is named, unknown ones are not, and two are told apart."""

from dataclasses import replace
from datetime import date
from itertools import permutations

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.sensitivity import unlisted
from benchmarks.sensitivity.diagnosis import TRUTHS
from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.defects.catalogue import DEFECTS, Defect
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.stats.onset import date_change, date_end
from diceaudit.verdict.diagnosis.advice import FOR_RIVAL
from diceaudit.verdict.diagnosis.build import build_diagnosis
from diceaudit.verdict.diagnosis.likelihood import RivalSample, Score
from diceaudit.verdict.diagnosis.shuffles import shuffle_candidates
from diceaudit.verdict.diagnosis.weights import fit_weight
from diceaudit.verdict.memory import audit_games, cohort_of
from diceaudit.verdict.report.diagnosis import diagnosis_blocks

OF_THE_RECORD = {"recorded-twice", "double-roll", "reload-refills", "alchemist", "script"}
OF_THE_RECORD |= {name for name in DEFECTS if name.startswith("lost-")}
OF_ONE_PLAYER = {name for name in DEFECTS if name.startswith("computer-")}
"""The backgammon analysis names the player, so these need no rival."""
OF_A_PROOF = {"altered-roll"}
"""No statistic can see it: tests/proofs catches it."""


def planted(truth):
    return str(truth.trial.defect).partition(":")[0]


def history(rule, *parts, a_day=50):
    """Each part is a defect, or None, and its days, from 1 January."""
    rng, day, tables = np.random.default_rng(1), 1, []
    for defect, days in parts:
        scene = Scene(start=date(2026, 1, day), games_a_day=a_day)
        defect = defect if defect is None or isinstance(defect, str) else Defect(defect)
        tables.append(
            simulate_games(parse_rule(rule), days * a_day, rng, scene=scene, defect=defect)
        )
        day += days
    return pa.concat_tables(tables)


def diagnosed(rule, *parts, a_day=50):
    cohort = cohort_of(history(rule, *parts, a_day=a_day), rule)
    assert cohort.verdict == "inconsistent"
    return build_diagnosis(cohort)


def test_every_defect_of_the_dice_has_a_truth_to_be_named_and_advice():
    assert set(DEFECTS) - OF_THE_RECORD - OF_ONE_PLAYER - OF_A_PROOF <= set(map(planted, TRUTHS))
    assert {truth.kind for truth in TRUTHS} <= set(FOR_RIVAL)


# test_sensitivity.py runs the truths of up to 100 games.
_QUICK = {planted(truth) for truth in TRUTHS if truth.trial.games <= 100}


@pytest.mark.parametrize(
    "truth", [one for one in TRUTHS if planted(one) not in _QUICK], ids=planted
)
def test_the_fainter_defects_are_named(truth):
    trial = replace(truth.trial, games=2 * truth.trial.games, looks=1)
    assert truth.named_by(build_diagnosis(trial.audit(0)))


@pytest.mark.parametrize(
    ("rule", "defect", "name", "share"),
    [
        ("balanced", "sattolo-shuffle:order=previous", "sattolo-shuffle:order=previous", 1),
        ("balanced", "modulo-bias:bits=6", "modulo-bias:bits=6", 1),
        ("independent", "rounded-modulo:range=8", "rounded-modulo:range=8", 1),
        ("independent", "clock-seed:each=die", "clock-seed:each=die", 1),
        ("independent", "flat-totals:top=3", "flat:top=3", 1),
        ("balanced", "reshuffle-point:share=0.3", "deck:draw=18", 0.3),
    ],
)
def test_a_defect_is_named_with_its_options(rule, defect, name, share):
    best = diagnosed(rule, (defect, 1), a_day=100).best
    assert (best.name, best.share) == (name, pytest.approx(share, abs=0.15))
    assert ("of games" in best.label) == (share < 1)


@pytest.mark.parametrize(
    ("rule", "defect"),
    [
        ("balanced", unlisted.SMALL_SORT_KEYS),
        ("independent", unlisted.LOW_BITS),
        ("balanced", "recorded-twice:chance=0.2"),
        ("balanced", "reload-refills:chance=0.3"),
    ],
    ids=["small-keys", "low-bits", "recorded-twice", "reload-refills"],
)
def test_no_mistake_is_named_that_the_rolls_do_not_bear_out(rule, defect):
    found = diagnosed(rule, (defect, 1))
    assert found.best is None
    assert found.explanation.startswith("No other rule")


def test_one_weight_is_not_named_where_it_leaves_another_unexplained():
    chances = parse_rule("independent").target * np.array([1, 1, 1, 1, 2, 1, 1, 1, 0.7, 1, 1])
    totals = np.random.default_rng(1).choice(11, (300, 70), p=chances / chances.sum()) + 2
    games = to_table(Game(str(number), "test", rolls) for number, rolls in enumerate(totals))
    found = build_diagnosis(cohort_of(games, "independent"))
    assert found.rivals[0].name.startswith("total-weight:total=6")
    assert found.best is None


def test_a_naive_shuffle_and_then_independent_dice_are_both_named_and_dated():
    games = history("balanced", (None, 3), ("naive-shuffle", 4), ("mode-ignored", 2))
    (cohort,) = audit_games(games, "balanced").cohorts
    found = cohort.diagnosis
    assert [(one.best.name, one.onset.day.day, one.last_day) for one in found.faults] == [
        ("naive-shuffle", 4, date(2026, 1, 7)),
        ("independent", 8, None),
    ]
    assert cohort.onset <= found.onset.latest <= cohort.alarm_day
    for sentence in (found.what_is_off, found.explanation, found.look_at):
        assert "4 to 7 January" in sentence
        assert "From 8 January" in sentence
    assert "began on 4 January" in found.when
    assert "began on 8 January" in found.when
    assert "less to" not in found.what_is_off
    assert len(diagnosis_blocks(cohort, {"rivals": None})[0].rows) == 2


@pytest.mark.parametrize(
    ("rule", "parts", "expected"),
    [
        (
            "balanced",
            [("repeat-weight:weight=0.4", 2), (None, 2), ("undo-redraw", 1)],
            [("repeat-weight", None, 2), ("undo-redraw", 5, None)],
        ),
        (
            "independent",
            [(None, 1), ("rounded-faces", 2), ("missing-top-face", 1)],
            [("rounded-faces", 2, 3), ("missing-face", 4, None)],
        ),
        (
            "balanced",
            [("same-seed", 1), (unlisted.SMALL_SORT_KEYS, 1)],
            [("same-seed", None, 1), (None, 2, None)],
        ),
        (
            "balanced",
            [(None, 2), ("repeat-weight:weight=0.5", 2), ("repeat-weight:weight=0.1", 3)],
            [("repeat-weight", 3, None)],
        ),
    ],
    ids=["mended-first", "same-checks", "one-unknown", "one-fault-growing"],
)
def test_faults_are_counted_rightly(rule, parts, expected):
    faults = diagnosed(rule, *parts).faults
    assert len(faults) == len(expected)
    for fault, (kind, began, ended) in zip(faults, expected, strict=True):
        assert (fault.best and fault.best.kind, fault.last_day and fault.last_day.day) == (
            kind,
            ended,
        )
        assert (
            fault.onset.earliest.day <= began <= fault.onset.latest.day
            if began
            else not fault.onset
        )


def test_a_few_games_that_carry_the_fault_are_named_in_place_of_a_pooled_effect():
    rng = np.random.default_rng(1)
    rigged = [Game(f"rigged-{n}", "test", rng.choice([5, 6, 8, 9], 90)) for n in range(3)]
    games = pa.concat_tables([history("independent", (None, 4)), to_table(rigged)])
    found = build_diagnosis(cohort_of(games, "independent"))
    assert found.carried_by_suspects
    assert "rigged-0, rigged-1 and rigged-2" in found.what_is_off
    assert (found.effect, found.onset, found.best) == (None, None, None)


def test_a_fitted_weight_is_the_odds_ratio():
    fitted = fit_weight("weight", 300, np.array([0.2]), np.array([900]), 0.01)
    assert fitted.low < fitted.estimate == (300 / 600) / (0.2 / 0.8) < fitted.high


def test_a_share_is_fitted_only_where_games_differ():
    assert Score.of_games(np.full(100, 0.5)).share == 1
    mixed = Score.of_games(np.repeat([50.0, -50.0], [30, 70]))
    assert mixed.share == 0.3
    assert mixed.log_ratio == pytest.approx(30 * (50 + np.log(0.3)) + 70 * np.log(0.7))


def test_each_shuffle_is_a_forecast_whose_chances_sum_to_one():
    decks = [
        [*first, *second]
        for first in permutations([1, 2, 3], 2)
        for second in permutations([1, 2, 3], 2)
    ]
    games = to_table(Game(str(number), "test", rolls) for number, rolls in enumerate(decks))
    rivals = list(shuffle_candidates(RivalSample(parse_rule("deck:dice=d3,draw=2"), games)))
    assert len(rivals) > 6
    for rival in rivals:
        assert np.exp(rival.score.by_game).mean() == pytest.approx(1, abs=1e-3), rival.name


def test_a_change_in_the_share_of_faulty_games_and_an_end_are_dated():
    games = np.full(6, 100.0)
    assert date_change(np.array([90, 88, 93, 91, 10, 12.0]), games, 0.01) == (4, 4, 4)
    assert date_change(np.array([30, 28, 33, 31, 27, 32.0]), games, 0.01) is None
    assert date_end(np.array([20, 40, 60, 40, 30.0]), 0.01) == (3, 3, 3)
    assert date_end(np.array([20, 40, 60, 80.0]), 0.01) is None
