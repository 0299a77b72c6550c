"""The real commands, and so the real DAG. Each start costs seconds, so each test asks a lot."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from diceaudit.cli.app import app
from diceaudit.errors import InputError
from diceaudit.machine import MachineFault
from diceaudit.pipeline.engine import snakefile
from diceaudit.pipeline.lock import take_lock
from diceaudit.store.connection import open_store
from tests.pipeline.support import Site, simulated

DICEAUDIT = [sys.executable, "-m", "diceaudit"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile()), "--cores", "all"]
AWKWARD = "it's {a} $(touch x) [b] *"


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / AWKWARD)


def call(command, site, **options):
    return subprocess.run(command, cwd=site.root, capture_output=True, text=True, **options)


def findings(site):
    return json.loads(site.workspace.findings.read_text())


def stamps(site):
    files = [site.workspace.store, *site.workspace.reports.rglob("*")]
    return {file: file.stat().st_mtime_ns for file in files}


def test_a_killed_run_is_finished_by_bare_snakemake_and_then_stands(site, tmp_path):
    games = simulated("catanova-balanced", 200, mode="balanced")
    clean = Site(tmp_path / "clean")
    for each in (site, clean):
        each.put("earlier.csv", games[:120])
    site.load()
    for each in (site, clean):
        each.put(f"{AWKWARD}.csv", games[100:])
        each.put("junk.bin", "\0\1\2")

    doomed = subprocess.Popen(SNAKEMAKE, cwd=site.root, start_new_session=True)
    while not list(site.workspace.runs.glob("run-*/draft.duckdb")):
        assert doomed.poll() is None
        time.sleep(0.005)
    os.killpg(doomed.pid, signal.SIGKILL)
    doomed.wait()

    with open_store(site.workspace.store):  # As a ticket would, all through the run.
        finished = call(SNAKEMAKE, site)
    assert finished.returncode == 0, finished.stderr
    assert findings(site) == clean.findings()
    assert findings(site)["verdict"] == "inconsistent"
    assert (site.workspace.reports / "audit.pdf").read_bytes().startswith(b"%PDF")

    before = stamps(site)
    assert "Nothing to be done" in call(SNAKEMAKE, site).stderr
    again = call([*DICEAUDIT, "run", "--fail-on-alarm"], site)
    assert again.returncode == 3
    assert "Verdict: inconsistent." in again.stdout
    assert "junk.bin" in again.stderr
    assert "No new games have arrived" in again.stderr
    assert "\x1b" not in again.stdout + again.stderr
    assert stamps(site) == before


def test_a_second_run_waits_and_nothing_readable_is_status_2(site):
    with take_lock(site.root):
        waiting = subprocess.Popen(
            [*DICEAUDIT, "run", "-", "--workdir", site.root],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        assert "Another run is going" in waiting.stderr.readline()
        assert waiting.poll() is None
    _, said = waiting.communicate("\0\1\2")
    assert waiting.returncode == 2
    assert "No file could be read" in said
    assert "Traceback" not in said
    assert not site.workspace.store.exists()


def test_a_disk_that_fills_is_explained_and_spoils_nothing(site):
    site.put("a.csv", "total\n6\n")
    site.publish()
    before = stamps(site)
    site.put("b.csv", "total\n8\n")
    room = site.workspace.store.stat().st_size // 2
    result = call(
        [*DICEAUDIT, "run"],
        site,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert result.returncode == 1
    assert "The disk is full" in result.stderr
    assert stamps(site) == before
    assert site.load().new_games == 1


def test_what_follows_two_dashes_goes_to_snakemake(site):
    result = CliRunner().invoke(app, ["run", "--workdir", str(site.root), "--", "--lint"])
    assert result.exit_code == 0
    assert "your workflow is in a good condition" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "no file or folder absent.csv"),
        (["--rule", "balnced"], "Did you mean 'balanced'"),
        (["--config", "absent.yaml"], "absent.yaml cannot be read"),
    ],
)
def test_a_mistake_in_the_command_makes_nothing(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        app(["run", *arguments, "--workdir", str(tmp_path / "new")], standalone_mode=False)
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no /dev/full")
def test_a_job_tells_of_a_full_disk_even_if_its_log_has_no_room(site):
    job = (
        "from diceaudit.pipeline import __main__ as job, jobs\n"
        "jobs.perform = lambda *_: open('/dev/full', 'wb', 0).write(b'x')\n"
        "job.run_job(['save', 'run-1'])"
    )
    with Path("/dev/full").open("w") as log:
        assert subprocess.call([sys.executable, "-c", job], stderr=log) == MachineFault.DISK_FULL
