"""Prints the tables of docs/reference/performance.md. Figures are whole commands, with start-up.

This process imports nothing large, as a child's peak memory starts from its parent's.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BARE_LOAD = """
import sys, duckdb
with duckdb.connect(sys.argv[2], config={"threads": int(sys.argv[3])}) as database:
    database.execute("CREATE TABLE rolls AS FROM read_csv(?)", [sys.argv[1]])
"""
SAMPLE_ROWS = 70_000


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def timed(*arguments: object) -> Timing:
    print("  python", *(str(each).strip()[:60] for each in arguments), file=sys.stderr, flush=True)
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - started
        if process.returncode:
            sys.exit("That command failed.")
        output.seek(0)
        unit = 1e6 if sys.platform == "darwin" else 1e3
        return Timing(seconds, usage.ru_maxrss / unit, output.read())


class Bench:
    def __init__(self, inputs: Path, scratch: Path, cores: int) -> None:
        self.inputs, self.scratch, self.cores = inputs, scratch, cores

    def records(self, kind: str, count: int, suffix: str = ".csv") -> Path:
        path = self.inputs / f"{kind}-{count}{suffix}"
        if not path.exists():
            timed("-m", "benchmarks.scale.inputs", kind, count, path)
        os.sync()  # Or writing it out would slow whichever command came next.
        return path

    def run(self, name: str, games: int, *records: Path) -> Timing:
        workdir = self.scratch / name
        timing = timed(
            "-m", "diceaudit", "run", *records, "--workdir", workdir, "--cores", self.cores
        )
        audited = json.loads((workdir / "reports/findings.json").read_text())["records"]["games"]
        if audited != games:
            sys.exit(f"{audited:,} games were audited, not {games:,}.")
        return timing

    def ticket(self, name: str, records: Path) -> Timing:
        with records.open() as rows:
            rows.readline()
            game = rows.readline().split(",")[0]
        return timed("-m", "diceaudit", "ticket", "--game", game, "--workdir", self.scratch / name)


def roll_table(bench: Bench, games: int) -> None:
    year, extra = bench.records("year", games), bench.records("extra", games)
    tenth, few = bench.records("year", games // 10), bench.records("year", 400)
    bench.run("warm", 400, few)  # Numba compiles once for each installation.
    bench.ticket("warm", few)

    bare = timed("-c", BARE_LOAD, year, bench.scratch / "bare.duckdb", bench.cores)
    (bench.scratch / "bare.duckdb").unlink()
    script = float(timed("-m", "benchmarks.scale.pandas_script", year, SAMPLE_ROWS).output) * games
    small = bench.run("tenth", games // 10, tenth)
    first = bench.run("year", games, year)
    added = bench.run("year", games + games // 100, year, extra)
    idle = bench.run("year", games + games // 100, year, extra)
    ticket = bench.ticket("year", year)
    peak = max(first.megabytes, added.megabytes, ticket.megabytes)
    html = (bench.scratch / "year/reports/audit.html").stat().st_size / 1e6
    store = (bench.scratch / "year/data/audit.duckdb").stat().st_size / 1e6

    def against_bare(label: str, seconds: float, most: float | None = None) -> None:
        ratio = seconds / bare.seconds
        row(label, f"{seconds:,.1f} s, {ratio:,.2f} × the bare load", ratio, most, " ×")

    print(f"\n{games:,} games, {size(year)} of CSV, {bench.cores} cores; store {store:,.0f} MB.\n")
    print("| Measure | Result | Target |\n| --- | --- | --- |")
    row("DuckDB's bare load", f"{bare.seconds:.1f} s")
    against_bare(f"pandas and SciPy script, scaled from {SAMPLE_ROWS:,} rolls", script)
    against_bare("First full run, every check, HTML and PDF", first.seconds, 3)
    against_bare("Adding 1% more games, reports included", added.seconds, 0.75)
    against_bare("A run with nothing new", idle.seconds)
    against_bare("`ticket --game`, all files", ticket.seconds, 0.3)
    row("Peak memory of any process", f"{peak:,.0f} MB", peak, 2000, " MB")
    growth = peak / small.megabytes
    row(f"The same, over that of {games // 10:,} games", f"{growth:.2f} ×", growth, 2, " ×")
    growth = first.seconds / small.seconds
    row(f"Time, over that of {games // 10:,} games", f"{growth:.1f} ×", growth, 11, " ×")
    row("Size of the HTML", f"{html:.2f} MB", html, 5, " MB")


def other_formats(bench: Bench, replays: int, journal: int) -> None:
    rows = []
    for label, kind, games, suffix in [
        ("Colonist-sized replays, gzipped, a file each", "replays", replays, ""),
        ("One Catanova journal", "journal", journal, ".sqlite"),
    ]:
        if games:
            records = bench.records(kind, games, suffix)
            run = bench.run(kind, games, records)
            cells = [label, f"{games:,}", size(records), f"{run.seconds:.0f} s"]
            rows.append(f"| {' | '.join(cells)} | {run.megabytes:,.0f} MB |")
    if rows:
        print("\n| Records | Games | Size | First full run | Peak memory |\n" + "| --- " * 5 + "|")
        print(*rows, sep="\n")


def row(
    label: str, result: str, value: float = 0, most: float | None = None, unit: str = ""
) -> None:
    target = f"at most {most:,}{unit}: {'met' if value <= most else '**missed**'}" if most else ""
    print(f"| {label} | {result} | {target} |", flush=True)


def size(path: Path) -> str:
    files = path.iterdir() if path.is_dir() else [path]
    return f"{sum(file.stat().st_size for file in files) / 1e6:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000, help="in the CSV; 0 to skip it")
    parser.add_argument("--replays", type=int, default=20_000, help="0 to skip them")
    parser.add_argument("--journal", type=int, default=5_000, help="games in it; 0 to skip it")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the records for next time")
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="diceaudit-scale-"))
    try:
        inputs = options.inputs or scratch
        inputs.mkdir(parents=True, exist_ok=True)
        bench = Bench(inputs, scratch, options.cores)
        if options.games:
            roll_table(bench, options.games)
        other_formats(bench, options.replays, options.journal)
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
