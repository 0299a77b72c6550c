"""Through Snakemake, with a password written out in the config."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import yaml

from diceaudit.pipeline.engine import snakefile
from tests.databases.support import LIVE, QUERY, at
from tests.postgres import PASSWORD

SECRET = PASSWORD[:6].encode()
RUN = [sys.executable, "-m", "diceaudit", "run", "--cores", "1"]


def holding_the_secret(root):
    files = (file for file in root.rglob("*") if file.is_file() and file.suffix != ".yaml")
    return [file for file in files if SECRET in file.read_bytes()]


def command_lines(group):
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(process.name)) == group:
                yield (process / "cmdline").read_bytes()


def test_a_run_is_killed_in_its_fetch_and_no_run_shows_the_password(
    pg, postgres, site, monkeypatch
):
    def configure(name, **settings):
        live = LIVE | {"url": postgres.url()} | settings
        (site.root / name).write_text(yaml.safe_dump({"databases": {"live": live}}))

    monkeypatch.delenv("DICE_DB")
    pg.play(1, at(1))
    stalled = "SELECT game_id, die1, die2, pg_sleep(60)::text AS pause FROM rolls"
    configure("config.yaml", query=stalled, changed=None)
    asleep = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    with subprocess.Popen(RUN, cwd=site.root, start_new_session=True) as run:
        with pg.connection.cursor() as cursor:
            while run.poll() is None and not (cursor.execute(asleep), cursor.fetchall())[1]:
                time.sleep(0.05)
        shown = list(command_lines(run.pid))
        os.killpg(run.pid, signal.SIGKILL)
    pg.run(asleep.replace("1", "pg_terminate_backend(pid)"))
    assert not any(SECRET in line for line in shown)
    assert len(shown) > 2 or sys.platform != "linux"
    assert list(site.root.rglob("inputs.json"))
    assert not holding_the_secret(site.root)

    (site.root / "config.yaml").unlink()
    configure("other.yaml", query=QUERY)
    snakemake = [sys.executable, "-m", "snakemake", "-s", snakefile(), "-c1", "sevens_per_seat"]
    done = subprocess.run(
        [*snakemake, "--configfile", "other.yaml"], cwd=site.root, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert list(site.games()) == ["g1"]
    assert SECRET not in done.stdout + done.stderr
    assert not holding_the_secret(site.root)

    before = site.workspace.store.read_bytes()
    configure("config.yaml", url=postgres.url(password=f"{PASSWORD}!"))
    done = subprocess.run(RUN, cwd=site.root, capture_output=True)
    assert (done.returncode, b"Verdict" in done.stdout) == (2, False)
    assert done.stderr.startswith(b"diceaudit: database live cannot be read: ")
    assert SECRET not in done.stderr
    assert not holding_the_secret(site.root)
    assert site.workspace.store.read_bytes() == before


def test_no_scratch_file_holds_the_password_and_no_report_is_fresh(pg, postgres, site):
    def search(run):
        assert list(run.folder.glob("database-*"))
        found.extend(holding_the_secret(site.root))

    found = []
    pg.play(1, at(1))
    site.configure(databases={"live": LIVE | {"url": postgres.url()}})
    site.load(then=search)
    assert not found
    site.publish()
    assert not holding_the_secret(site.root)
    for (table,) in site.query("SHOW TABLES"):  # The file may be compressed.
        assert SECRET.decode() not in repr(site.query(f"SELECT row::VARCHAR FROM {table} AS row"))
    assert not site.reports_are_fresh()
