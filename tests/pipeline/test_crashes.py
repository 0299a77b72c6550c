"""A run may die at any moment. The store and the reports stay whole, and the next run recovers."""

import errno
import json
import os
import shutil
from functools import partial

import pytest

from diceaudit.pipeline import analyse
from diceaudit.pipeline.lock import sweep
from diceaudit.store import revision
from diceaudit.store.durable import move_into_place
from tests.pipeline.kills import killed_everywhere, outside_scratch
from tests.pipeline.support import Site, simulated

UNAUDITED = {"meta", "files", "rolls"}
"""When and where files were loaded, which differs between copies of a folder; and a view."""


@pytest.fixture
def second_night(site):
    """One night is published. The next export extends a game and adds others."""
    text = site.put("export.csv", simulated("independent", 6, games_a_day=100)).read_text()
    site.put("export.csv", "".join(text.splitlines(keepends=True)[:200]))
    site.publish()
    site.put("export.csv", text)
    return site


@pytest.fixture
def audited_once(monkeypatch):
    """An audit follows from the store's rows, so each distinct store needs only one."""
    real, audits = analyse.run_audit, {}

    def run_audit(store, *arguments):
        tables = sorted({name for (name,) in store.sql("SHOW TABLES").fetchall()} - UNAUDITED)
        rows = repr([store.sql(f"FROM {name} ORDER BY ALL").fetchall() for name in tables])
        if rows not in audits:
            audits[rows] = real(store, *arguments)
        return audits[rows]

    monkeypatch.setattr(analyse, "run_audit", run_audit)


@pytest.mark.usefixtures("audited_once")
def test_a_kill_at_any_point_is_recovered_from(second_night, tmp_path):
    site = second_night
    before = site.workspace.findings.read_bytes(), site.totals()
    with killed_everywhere(site.root, tmp_path) as (points, states):
        site.publish()
    after = site.workspace.findings.read_bytes(), site.totals()
    assert len(points) > 40
    assert len(states) > 10

    for root in states:
        killed = Site(root)
        assert killed.totals() in (before[1], after[1])
        for name in ("audit.html", "audit.pdf", "findings.json"):
            assert (killed.workspace.reports / name).read_bytes() in (before[0], after[0])
        sweep(root)
        killed.publish()
        assert (killed.workspace.findings.read_bytes(), killed.totals()) == after
        assert len(list(root.glob("reports/history/*"))) == 2
        assert [path.name for path in root.rglob(".*") if path.name != ".runs"] == []
    assert json.loads(after[0])["records"]["games"] == 6


@pytest.mark.parametrize("full_at", ["audit.duckdb", "audit.pdf"])
def test_a_full_disk_leaves_the_last_reports(second_night, monkeypatch, full_at):
    site = second_night
    before = outside_scratch(site.workspace.reports)

    def copy_until_full(source, target, copy=shutil.copyfile):
        copy(source, target)
        if source.name == full_at:
            os.truncate(target, 100)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", copy_until_full)
        patch.setattr(revision, "copy_store", partial(copy_until_full, copy=revision.copy_store))
        with pytest.raises(OSError, match="No space"):
            site.publish()
    assert outside_scratch(site.workspace.reports) == before
    site.publish()
    assert json.loads(site.workspace.findings.read_text())["records"]["games"] == 6


def test_a_job_that_outlives_its_run_cannot_replace_the_store(site):
    draft = site.workspace.runs / "run-old/draft.duckdb"
    draft.parent.mkdir(parents=True)
    draft.write_text("late")
    sweep(site.root)
    with pytest.raises(FileNotFoundError):
        move_into_place(draft, site.workspace.store)
