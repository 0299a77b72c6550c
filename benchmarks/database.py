"""Times a first run from PostgreSQL against COPY and a run on the file, and then a night's 1%.

    python -m benchmarks.database GAMES

It needs `psql`, and makes and drops the table `benchmark_rolls` in the database at $DICE_DB.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

COLUMNS = "game_id, roll_index, seat, die1, die2, rule, rolled_at"
QUERY = f"SELECT {COLUMNS} FROM benchmark_rolls ORDER BY game_id, roll_index"
TABLE = """CREATE TABLE benchmark_rolls (
    game_id text, roll_index int, seat int, die1 int, die2 int, rule text, rolled_at timestamptz
)"""


def psql(*statements: str) -> list[str]:
    commands = (f"--command={statement}" for statement in statements)
    return ["psql", "--quiet", "--set=ON_ERROR_STOP=1", os.environ["DICE_DB"], *commands]


def timed(what: str, command: list[str]) -> float:
    start = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{what} failed")
    seconds, cpu = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    print(
        f"{what}: {seconds:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB", flush=True
    )
    return seconds


def insert(kind: str, games: int, folder: Path) -> None:
    """In a process of its own, as children would count this one's memory as theirs."""
    wide, narrow = folder / "wide.csv", folder / "narrow.csv"
    subprocess.run(
        [sys.executable, "-m", "benchmarks.scale.inputs", kind, str(games), wide], check=True
    )
    with narrow.open("w") as kept:
        subprocess.run(["cut", "-d,", "-f1-5,7,9", wide], stdout=kept, check=True)
    subprocess.run(psql(f"\\copy benchmark_rolls FROM '{narrow}' CSV HEADER"), check=True)


def main(games: int, folder: Path) -> None:
    subprocess.run(psql(TABLE), check=True)
    try:
        insert("year", games, folder)
        indexes = (
            f"CREATE INDEX ON benchmark_rolls ({c})" for c in ("game_id, roll_index", "rolled_at")
        )
        subprocess.run(psql(*indexes, "VACUUM ANALYZE benchmark_rolls"), check=True)
        live = {"url": "${DICE_DB}", "query": QUERY, "changed": "rolled_at"}
        (folder / "live.yaml").write_text(yaml.safe_dump({"databases": {"live": live}}))
        run = [sys.executable, "-m", "diceaudit", "run", "--workdir"]
        direct = [*run, f"{folder}/direct", "--config", f"{folder}/live.yaml"]
        by_file = timed("COPY", psql(f"\\copy ({QUERY}) TO '{folder}/export.csv' CSV HEADER"))
        by_file += timed("A run on the file", [*run, f"{folder}/file", f"{folder}/export.csv"])
        print(f"Ratio: {timed('A run on the database', direct) / by_file:.2f}")
        insert("extra", games, folder)
        timed("Adding 1% from the database", direct)
    finally:
        subprocess.run(psql("DROP TABLE benchmark_rolls"), check=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), Path(scratch))
