"""The store remembers an alarm, and a run that no longer finds it says so, and why."""

import gzip
import json
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

import diceaudit
from diceaudit.pipeline import remembering
from diceaudit.pipeline.forget import forget_player
from diceaudit.pipeline.freshness import store_is_fresh
from diceaudit.pipeline.inputs import find_inputs
from diceaudit.pipeline.run_folder import RunRequest
from diceaudit.verdict import audit
from tests.pipeline.support import Site
from tests.store.versions.make_sample import FOLDER

HEADER = "game_id,die1,die2,rule,started_at,seat,player_id\n"
SOUND = HEADER + "g,3,4,ranked,2026-01-01,1,ann\n"
IMPOSSIBLE = HEADER + "bad,1,1,ranked,2026-01-05,1,Zoe-Q7x\nbad,1,1,ranked,2026-01-05,2,bob\n"
MODES = {"ranked": "balanced"}


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("alarmed"))
    site.configure(modes=MODES)
    site.put("a.csv", SOUND)
    site.put("b.csv", IMPOSSIBLE)
    assert site.publish().verdict == "inconsistent"
    return site


@pytest.fixture
def alarmed(first_night, tmp_path):
    return Site(shutil.copytree(first_night.root, tmp_path / "copy"))


def withdrawn(site):
    return json.loads(site.workspace.findings.read_text())["withdrawn_alarms"]


def sevens(site, count):
    """Of 360 rolls, 60 should be sevens."""
    others = [2, 3, 3, 4, 4, 4, *[5] * 4, *[6] * 5, *[8] * 5, *[9] * 4, 10, 10, 10, 11, 11, 12]
    totals = [7] * count + others * 10
    rows = (f"{at},{total},2026-01-01\n" for at, total in enumerate(totals))
    site.put("a.csv", "game_id,total,started_at\n" + "".join(rows))


def test_a_correction_withdraws_it_everywhere_and_for_good(alarmed):
    alarmed.put("b.csv", IMPOSSIBLE.replace("1,1,ranked", "2,3,ranked", 1))
    published = alarmed.publish(replace=True)
    (alarm,) = withdrawn(alarmed)
    assert (alarm["cohort"], alarm["reasons"]) == ("balanced", ["corrected"])
    assert "corrected records replaced 1 game" in alarm["message"]
    assert alarm["message"] in published.explanation
    assert "balanced: its alarm is withdrawn." in published.changes
    assert alarm["message"] in (alarmed.workspace.reports / "index.html").read_text()
    shutil.rmtree(alarmed.workspace.reports)
    alarmed.configure(modes=MODES, alpha=0.02)
    assert alarm["message"] in alarmed.publish().explanation


@pytest.mark.parametrize(
    ("settings", "reasons"),
    [
        ({"modes": MODES, "set_aside": {"bad": "A test"}}, ["games_set_aside", "set_aside"]),
        ({"modes": {"ranked": "independent"}}, ["games_moved", "modes"]),
    ],
)
def test_a_setting_is_named_and_undoing_it_raises_the_alarm_again(alarmed, settings, reasons):
    alarmed.configure(**settings)
    alarmed.publish()
    assert [alarm["reasons"] for alarm in withdrawn(alarmed)] == [reasons]
    alarmed.configure(modes=MODES)
    assert alarmed.publish().verdict == "inconsistent"
    assert withdrawn(alarmed) == []


def test_only_what_changed_since_it_was_last_found_is_the_reason(site, monkeypatch):
    sevens(site, 130)
    site.publish()
    monkeypatch.setattr(audit, "__version__", "9.0")
    site.configure(title="Renamed", check_turn_order=False)
    assert site.publish().verdict == "inconsistent"
    site.configure(alpha=1e-9, check_turn_order=False)
    site.put("later.csv", "game_id,total,started_at\nlater,6,2026-02-01\n")
    site.publish()
    (alarm,) = withdrawn(site)
    assert alarm["reasons"] == ["alpha"]
    assert alarm["message"].endswith("after alpha changed from 0.01 to 1e-09.")


def test_an_epoch_that_only_renames_the_cohort_withdraws_nothing(alarmed):
    for start in ("2026-02-01", "2026-01-03"):
        alarmed.configure(modes=MODES, epochs=[{"start": start}])
        assert alarmed.publish().verdict == "inconsistent"
        assert withdrawn(alarmed) == []


def test_remembering_leaves_the_run_fresh_and_is_not_done_twice(first_night):
    assert first_night.reports_are_fresh()
    with chdir(first_night.root):
        assert store_is_fresh(find_inputs(Path(), RunRequest()))
    before = first_night.workspace.store.stat().st_ino
    first_night.publish()
    assert first_night.workspace.store.stat().st_ino == before


def test_an_alarm_is_told_though_the_store_cannot_record_it(site, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    site.configure(modes=MODES)
    site.put("b.csv", IMPOSSIBLE)
    with monkeypatch.context() as patch:
        patch.setattr(remembering, "write_alarms", full)
        published = site.publish()
    assert published.verdict == "inconsistent"
    assert "could not record the alarms. The disk is full" in published.failure
    assert not site.publish().failure
    assert site.query("SELECT count(*) FROM alarms") == [(1,)]


def test_what_is_remembered_names_nobody(alarmed):
    forget_player(alarmed.root, "Zoe-Q7x")
    assert b"Zoe-Q7x" not in alarmed.workspace.store.read_bytes()
    alarmed.configure(modes=MODES, set_aside={"bad": "Cheated by Zoe-Q7x"})
    alarmed.publish()
    assert "forgotten" in withdrawn(alarmed)[0]["reasons"]
    assert "Zoe" not in str(alarmed.query("FROM alarms"))


def test_an_alarm_that_only_the_old_releases_reports_show_is_recalled(alarmed):
    findings = json.loads(alarmed.workspace.findings.read_text())
    del findings["withdrawn_alarms"]
    findings["provenance"]["versions"]["diceaudit"] = "0.1.0"
    (dated,) = alarmed.workspace.reports.glob("history/*")
    (dated / "findings.json").write_text(json.dumps(findings))
    summary = json.loads((dated / "summary.json").read_text())
    (dated / "summary.json").write_text(json.dumps(summary | {"made_at": "2026-01-06T03:15:00Z"}))
    alarmed.workspace.findings.unlink()
    alarmed.workspace.store.write_bytes(gzip.decompress((FOLDER / "1.duckdb.gz").read_bytes()))
    shutil.rmtree(alarmed.workspace.inbox)

    assert alarmed.query("SELECT count(*) FROM games") == [(3,)]  # As a ticket would open it.
    alarmed.publish()
    (alarm,) = withdrawn(alarmed)
    assert alarm["raised_on"] == "2026-01-06"
    assert f"from release 0.1.0 to {diceaudit.__version__}" in alarm["message"]
    alarmed.configure(alpha=0.05)
    alarmed.publish()
    assert withdrawn(alarmed) == [alarm]
