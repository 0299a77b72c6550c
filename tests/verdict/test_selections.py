"""What is left after rolls or games were dropped for what they show never clears the dice."""

import warnings

import numpy as np
import pandas as pd
import pytest

import diceaudit
from diceaudit.analyses.violations.findings import find_violations, violations_in
from diceaudit.config import checked_settings
from diceaudit.pipeline.in_process import passing_store
from diceaudit.pipeline.inputs import read_options
from diceaudit.store.ledger import read_ledger
from diceaudit.verdict.cohorts import stored_cohorts

D20 = "independent:dice=d20"


def thrown(games, rolls=70, sides=6, seed=0, first=0):
    faces = np.random.default_rng(seed).integers(1, sides + 1, (games * rolls, 2))
    ids = np.repeat(first + np.arange(games), rolls)
    return pd.DataFrame({"game_id": ids, "die1": faces[:, 0], "die2": faces[:, 1]})


def totals(frame):
    return pd.DataFrame({"game_id": frame["game_id"], "total": frame["die1"] + frame["die2"]})


def one_die(frame):
    return frame[["game_id", "die1"]].rename(columns={"die1": "total"})


def spoilt(frame, rows, value):
    frame = frame.copy()
    frame.iloc[rows, -1] = value
    return frame


def judged(records, rule="independent", **config):
    """Each cohort's verdict, violations and record, by rule; and the games set aside."""
    options = read_options(rule)
    settings = checked_settings(config)
    with passing_store(records, options, settings, describe=False) as store:
        cohorts = {
            data.games.rule: (
                data.verdict,
                [one.check for one in violations_in(data)],
                find_violations(data).record,
            )
            for data in stored_cohorts(store, settings)
        }
        return cohorts, read_ledger(store).set_aside.items


@pytest.mark.parametrize(
    ("records", "rule", "games"),
    [
        (spoilt(thrown(40), slice(0, 700, 70), 7), "independent", 10),
        (spoilt(thrown(40), slice(5, None, 70), 0), "independent", 40),
        (thrown(20, sides=7), "independent", 20),
        (thrown(20) - [0, 1, 1], "independent", 20),
        (spoilt(thrown(1, 3000), slice(0, None, 300), 7), "independent", 1),
        (spoilt(totals(thrown(40)), slice(0, 1400, 35), 13), "independent", 20),
        (spoilt(totals(thrown(40)), slice(0, 1400, 35), 1), "independent", 20),
        (spoilt(one_die(thrown(40, sides=20)), slice(0, 700, 70), 21), D20, 10),
    ],
    ids=["7", "0 in each", "1 to 7", "0 to 5", "one game", "13", "1", "21"],
)
def test_faces_that_no_die_has_are_a_violation(records, rule, games):
    cohorts, _ = judged(records, rule)
    verdict, checks, record = cohorts[rule]
    assert (verdict, checks, record.false_face_games) == ("inconsistent", ["false-faces"], games)


def test_the_finding_names_game_file_and_line(tmp_path):
    spoilt(thrown(40), slice(75, 800, 70), 7).to_csv(tmp_path / "a.csv", index=False)
    with warnings.catch_warnings(action="ignore"):
        result = diceaudit.audit(tmp_path / "a.csv", rule="independent")
    first = result.to_dict()["cohorts"][0]["record"]["false_faces"][0]
    assert (first["game_id"], first["place"]) == ("1", "line 77")
    assert first["file"].endswith("a.csv")
    assert result.tables["violations"]["kind"].tolist() == ["face"] * 11


@pytest.mark.parametrize(
    ("games", "cells", "verdict"),
    [(40, 3, "consistent"), (40, 4, "inconsistent"), (1200, 5, "consistent")],
)
def test_strays_stay_a_note(games, cells, verdict):
    cohorts, set_aside = judged(spoilt(thrown(games, 20), slice(0, 20 * cells, 20), 7))
    assert cohorts["independent"][0] == verdict
    assert len(set_aside) == cells * (verdict == "consistent")


@pytest.mark.parametrize("face", [0, 7])
def test_strays_add_up_over_files(face):
    files = [spoilt(thrown(8, seed=n, first=8 * n), [3], face) for n in range(5)]
    assert judged(files)[0]["independent"][:2] == ("inconsistent", ["false-faces"])
    excused = {"0": "typo", "8": "typo"}
    assert judged(files, set_aside=excused)[0]["independent"][0] == "consistent"


def test_later_games_do_not_dilute_the_alarm():
    frame = spoilt(thrown(1200, 10), slice(0, 40, 10), 7)
    frame["rolled_at"] = np.where(frame["game_id"] < 20, "2026-03-01", "2026-03-02")
    assert judged(frame)[0]["independent"][0] == "inconsistent"


def test_a_corrected_record_clears_them():
    right = thrown(40)
    cohorts, _ = judged([spoilt(right, slice(5, 700, 70), 7), right])
    assert cohorts["independent"][0] == "consistent"


def test_they_count_only_against_their_own_rule():
    d20 = one_die(thrown(40, sides=20, seed=1, first=100))
    d20 = spoilt(d20, slice(0, 700, 70), 21).assign(rule=D20)
    cohorts, _ = judged(pd.concat([totals(thrown(40)).assign(rule="independent"), d20]))
    assert (cohorts["independent"][0], cohorts[D20][0]) == ("consistent", "inconsistent")


@pytest.mark.parametrize(
    ("records", "dice"),
    [
        (one_die(thrown(20, sides=20)), "d20"),
        (one_die(thrown(200, 3, sides=20)), "d20"),
        (one_die(thrown(20)), "d6"),
        (one_die(thrown(20, sides=12)), "d12"),
        (thrown(20, sides=8), "2d8"),
        (totals(thrown(20, sides=8)), "2d8"),
    ],
)
def test_other_dice_get_the_hint_and_no_verdict(records, dice):
    cohorts, set_aside = judged(records)
    assert all(verdict == "insufficient" for verdict, _, _ in cohorts.values())
    assert any(f"--rule independent:dice={dice}." in game.reason for game in set_aside)


def test_a_file_of_other_dice_does_not_spoil_the_rest():
    cohorts, set_aside = judged([thrown(40), one_die(thrown(20, sides=20, first=100))])
    assert (cohorts["independent"][0], len(set_aside)) == ("consistent", 20)


@pytest.mark.parametrize(("lost", "verdict"), [(5, "consistent"), (6, "insufficient")])
def test_a_remnant_is_never_consistent(lost, verdict):
    frame = thrown(100)
    frame["total"] = frame["die1"] + frame["die2"]
    frame.loc[: 70 * lost - 1 : 70, "total"] += 1
    cohorts, _ = judged(frame)
    assert (cohorts["independent"][0], cohorts["independent"][2].lost_games) == (verdict, lost)
    assert judged(frame, missing_games=0.1)[0]["independent"][0] == "consistent"
