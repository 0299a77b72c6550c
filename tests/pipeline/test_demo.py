"""The command itself, on the whole season, is run by tests/golden and tests/check_wheel.sh."""

import json

from diceaudit.pipeline.demo import demo_folder, stock_demo_store
from diceaudit.pipeline.lock import take_lock
from diceaudit.simulation import season
from diceaudit.workspace import Workspace
from tests.golden.scenarios import pinned


def test_the_demo_finds_its_fault():
    """tests/golden holds the command to these findings."""
    findings = pinned("demo")["findings"]
    verdicts = {cohort["rule"]: cohort["verdict"] for cohort in findings["cohorts"]}
    assert verdicts == {"balanced": "inconsistent", "independent": "consistent"}


def test_the_demo_never_meets_real_games(site, monkeypatch):
    monkeypatch.setattr(season, "DAYS", 1)
    monkeypatch.setattr(season, "COHORTS", [("independent", 3, None)])
    assert demo_folder(site.root) == site.root
    with take_lock(site.root):
        stock_demo_store(site.root)
    site.publish(demo=True)
    findings = json.loads(site.workspace.findings.read_text())
    assert (findings["records"]["games"], findings["simulated"]) == (3, True)
    assert not site.workspace.store.exists()
    assert demo_folder(site.root) == site.root
    assert Workspace.holding_games(site.root).demo

    site.put("real.csv", "total\n6\n")
    assert demo_folder(site.root) == site.root / "demo"
    assert not site.publish().changes
    findings = json.loads(site.workspace.findings.read_text())
    assert (findings["records"]["games"], findings["simulated"]) == (1, False)
    assert len(list(site.workspace.reports.glob("history/*"))) == 1
    assert not Workspace.holding_games(site.root).demo
