"""Times a first run from PostgreSQL against COPY and a run on the file.

It starts a server of its own, as the tests do, and needs `psql`. Each CSV has a header and the
narrow columns: game_id, roll_index, seat, die1, die2, rule, rolled_at.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.postgres import running_server

QUERY = "SELECT * FROM rolls ORDER BY game_id, roll_index"
TABLE = """CREATE UNLOGGED TABLE rolls (
    game_id text, roll_index int, seat int, die1 int, die2 int, rule text, rolled_at timestamptz
)"""
INDEXES = [f"CREATE INDEX ON rolls ({key})" for key in ("game_id, roll_index", "rolled_at")]
SETTINGS = ("shared_buffers=256MB", "maintenance_work_mem=1GB", "timezone=UTC")


def psql(*statements: str) -> list[str]:
    options = ["--quiet", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
    return ["psql", *options, os.environ["DICE_DB"], *(f"--command={s}" for s in statements)]


def timed(what: str, command: list[str], source: Path = Path(os.devnull)) -> float:
    """CPU time and memory leave out the server's."""
    os.sync()  # Or writing out the step before would slow this one.
    start = time.monotonic()
    with source.open("rb") as stdin:
        process = subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if status:
        sys.exit(f"{what} failed")
    seconds, cpu = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    print(f"| {what} | {seconds:.1f} | {cpu:.1f} | {usage.ru_maxrss / 1000:.0f} |", flush=True)
    return seconds


def audited(workdir: Path) -> tuple[int, int]:
    records = json.loads((workdir / "reports/findings.json").read_text())["records"]
    return records["games"], records["rolls"]


def compare(rolls: Path, extra: Path | None, cores: int, folder: Path) -> None:
    def run(name: str, *arguments: object) -> list[str]:
        words = ["-m", "diceaudit", "run", "--cores", cores, "--workdir", folder / name, *arguments]
        return [sys.executable, *map(str, words)]

    config, export, few = folder / "live.yaml", folder / "export.csv", folder / "few.csv"
    live = {"url": "${DICE_DB}", "query": QUERY, "changed": "rolled_at"}
    config.write_text(json.dumps({"databases": {"live": live}}))
    with rolls.open() as rows, few.open("w") as first:
        first.writelines(islice(rows, 1_500_000))  # Large enough to compile what large files need.

    print("| Step | Seconds | CPU seconds | Peak MB |\n| --- | --- | --- | --- |")
    load = "\\copy rolls FROM pstdin (FORMAT csv, HEADER, FREEZE)"
    timed("Setting up the table", psql(TABLE, load, *INDEXES, "ANALYZE rolls"), rolls)
    timed("Warming up", run("warm", few))
    by_file = timed("COPY", psql(f"\\copy ({QUERY}) TO '{export}' CSV HEADER"))
    by_file += timed("A first run on the file", run("file", export))
    expected = audited(folder / "file")
    export.unlink()
    shutil.rmtree(folder / "file")
    direct = timed("A first run on the database", run("direct", "--config", config))
    if audited(folder / "direct") != expected:
        sys.exit("The two runs did not audit the same games.")
    if extra:
        timed("Inserting more games", psql("\\copy rolls FROM pstdin CSV HEADER"), extra)
        timed("Adding them from the database", run("direct", "--config", config))
    print(f"\n{expected[0]:,} games: {direct / by_file:.2f} × COPY and a run on the file.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.database", description=__doc__)
    parser.add_argument("rolls", type=Path, help="a CSV to fill the table with")
    parser.add_argument("--extra", type=Path, help="a CSV of later games, to add in a second run")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    with running_server(*SETTINGS) as server, TemporaryDirectory() as scratch:
        os.environ["DICE_DB"] = server.url()
        compare(options.rolls, options.extra, options.cores, Path(scratch))


if __name__ == "__main__":
    main()
