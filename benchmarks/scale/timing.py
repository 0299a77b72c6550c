"""Times whole commands. Nothing large is imported, as a child's peak starts from its parent's."""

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


@dataclass(frozen=True)
class Bench:
    inputs: Path
    scratch: Path
    cores: int

    def records(self, kind: str, count: int, shape: str = "wide", suffix: str = ".csv") -> Path:
        path = self.inputs / f"{kind}-{count}-{shape}{suffix}"
        if not path.exists():
            timed("-m", "benchmarks.scale.inputs", kind, count, shape, path)
        return path

    def bare_load(self, records: Path) -> Timing:
        os.sync()  # Or writing out the step before would slow this one.
        timing = timed("-c", BARE_LOAD, records, self.scratch / "bare.duckdb", self.cores)
        (self.scratch / "bare.duckdb").unlink()
        return timing

    def run(self, name: str, games: int, records: Path) -> Timing:
        workdir = self.scratch / name
        os.sync()
        timing = timed(
            "-m", "diceaudit", "run", records, "--workdir", workdir, "--cores", self.cores
        )
        audited = json.loads((workdir / "reports/findings.json").read_text())["records"]["games"]
        if audited != games:
            sys.exit(f"{audited:,} games were audited, not {games:,}.")
        return timing

    def night(self, store: Path, games: int, records: Path) -> Timing:
        """Adds the records to a copy of the store, which must then have so many games."""
        shutil.rmtree(self.scratch / "night", ignore_errors=True)
        self.store("night").parent.mkdir(parents=True)
        shutil.copyfile(store, self.store("night"))
        return self.run("night", games, records)

    def store(self, name: str) -> Path:
        return self.scratch / name / "data/audit.duckdb"

    def ticket(self, name: str, records: Path) -> Timing:
        with records.open() as rows:
            rows.readline()
            game = rows.readline().split(",")[0]
        return timed("-m", "diceaudit", "ticket", "--game", game, "--workdir", self.scratch / name)
