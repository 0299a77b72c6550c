"""Small seeded versions of the runs in benchmarks/sensitivity."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.sensitivity import yardsticks
from benchmarks.sensitivity.__main__ import TABLES
from benchmarks.sensitivity.cause import CHOSEN
from benchmarks.sensitivity.coverage import EFFECTS
from benchmarks.sensitivity.diagnosis import TRUTHS
from benchmarks.sensitivity.false_alarms import AWKWARD, LOST, SOUND
from benchmarks.sensitivity.tables import PAGE, with_table
from benchmarks.sensitivity.targets import HEADLINE, PLANTED, UNLISTED
from benchmarks.sensitivity.trial import Trial, alarmed_families
from diceaudit.config import Settings
from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import parse_rule
from diceaudit.simulation.defects.catalogue import DEFECTS
from diceaudit.verdict.cause.explain import explain_alarm
from diceaudit.verdict.cohorts import stored_cohorts
from diceaudit.verdict.diagnosis.build import build_diagnosis
from diceaudit.verdict.memory import scored_store

TARGETS = [*HEADLINE, *PLANTED, *(target for target in UNLISTED if target.trial.games < 5000)]


def name(item):
    trial = getattr(item, "trial", item)
    return f"{trial.rule} {trial.label}".replace("`", "")


def seen_once(trial, games):
    return replace(trial, games=games, looks=trial.looks and 1)


@pytest.mark.parametrize("trial", SOUND, ids=name)
def test_sound_histories_stay_below_the_threshold(trial):
    peaks = []
    for run in range(5):
        case = replace(trial, games=200, looks=10).audit(run)
        assert case.verdict == "consistent"
        peaks.append(case.evidence.log_peak)
    # By Ville's inequality each reaches 10 with chance under a tenth.
    assert np.median(peaks) < np.log(10)


@pytest.mark.parametrize("trial", AWKWARD, ids=name)
def test_awkward_records_of_sound_dice_raise_no_alarm(trial):
    assert not replace(trial, looks=2).alarms(0)


@pytest.mark.parametrize("trial", LOST[::2], ids=name)
def test_an_alarm_from_lost_games_names_the_loss(trial):
    case = seen_once(trial, trial.games).audit(0)
    assert case.verdict == "inconsistent"
    assert explain_alarm(case).diagnosis.missing_games_could_explain


@pytest.mark.parametrize("target", TARGETS, ids=name)
def test_each_defect_that_records_can_reveal_alarms_the_right_family(target):
    # The benchmark's games are enough most times; twice as many are enough nearly always.
    families = alarmed_families(seen_once(target.trial, 2 * target.trial.games).audit(0))
    assert target.family in families if target.family else not families


@pytest.mark.parametrize("truth", [one for one in TRUTHS if one.trial.games <= 100], ids=name)
def test_the_true_rival_is_named(truth):
    assert truth.named_by(build_diagnosis(seen_once(truth.trial, 2 * truth.trial.games).audit(0)))


def test_a_late_fault_is_caught_and_dated():
    late = Trial("balanced", 2300, "repeat-weight:from=2026-01-21", looks=None)
    case = late.audit(0)
    assert 20 <= case.alarm_row <= 22
    onset = build_diagnosis(case).onset
    assert onset.earliest <= case.date(20) <= onset.latest
    assert abs((onset.day - case.date(20)).days) <= 3


@pytest.mark.parametrize("effect", EFFECTS, ids=name)
def test_intervals_hold_the_true_effect(effect):
    assert effect.covered(0)


def test_a_wrong_effect_is_not_covered():
    assert not replace(EFFECTS[1], weight=1).covered(0)


def test_the_benchmarks_short_cut_gives_the_whole_audits_evidence():
    trial = replace(SOUND[1], games=60, looks=3, scene=replace(SOUND[1].scene, times=True))
    (stored,) = stored_cohorts(scored_store(trial.history(0), trial.rule), Settings())
    whole = stored.evidence.family_paths
    for family, path in trial.audit(0).evidence.family_paths.items():
        assert path == pytest.approx(whole.pop(family))
    assert not whole


@pytest.mark.parametrize(("target", "games"), [(HEADLINE[0], 14), (HEADLINE[5], 64)])
def test_the_limit_agrees_with_an_independent_estimate(target, games):
    rolls = Rolls(replace(target.trial, games=100 * games).history(0))
    limit = yardsticks.limit(target.ratios, parse_rule("balanced"), rolls)
    assert limit == pytest.approx(games, rel=0.25)


def test_chi_square_agrees_with_its_noncentral_estimate():
    rule, rolls = (
        parse_rule("balanced"),
        Rolls(Trial("balanced", 12_000, "naive-shuffle").history(0)),
    )
    games = yardsticks.pooled_chi_square(rule, yardsticks.totals_by_game(rule, rolls))
    assert games == pytest.approx(290, rel=0.25)


def test_every_defect_is_measured_and_documented():
    measured = {target.trial.defect.partition(":")[0] for target in [*HEADLINE, *PLANTED]}
    measured |= {trial.defect.partition(":")[0] for trial in CHOSEN}
    assert measured == set(DEFECTS) - {"altered-roll"}  # Its proof fails at once.
    manual = PAGE.with_name("simulation.md").read_text("utf-8").replace("\\|", "|")
    for defect, entry in DEFECTS.items():
        assert f"| `{defect}` | {f'`{entry.options}` ' if entry.options else ''}|" in manual


@pytest.mark.parametrize("table", TABLES)
def test_each_table_has_a_place_on_the_page(table):
    page = with_table(PAGE.read_text("utf-8"), table, "| new |\n")
    assert f"<!-- {table} -->\n| new |\n<!-- end -->" in page
    assert page.count("<!-- end -->") == len(TABLES)
