"""Times small audits, where start-up is most of the work: `python -m benchmarks.small_runs`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

IN_PROCESS = """
import sys, time, pandas, diceaudit
rolls = pandas.read_csv(sys.argv[2])
for _ in range(int(sys.argv[3])):
    started = time.perf_counter()
    getattr(diceaudit, sys.argv[1])(rolls)
    print(time.perf_counter() - started)
"""


def timed(python: str, *arguments: object, **variables: str) -> tuple[float, str]:
    started = time.perf_counter()
    output = subprocess.check_output(
        [python, "-I", *map(str, arguments)], env=os.environ | variables, text=True
    )
    return time.perf_counter() - started, output


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.small_runs")
    parser.add_argument("--against", metavar="PYTHON", help="that of another release, to compare")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    pythons = [sys.executable, *filter(None, [options.against])]
    with tempfile.TemporaryDirectory() as scratch:

        def fresh() -> str:
            return tempfile.mkdtemp(dir=scratch)

        def run(python: str, games: int, **variables: str) -> float:
            command = "-m", "diceaudit", "run", records[games], "--workdir", fresh()
            return timed(python, *command, **variables)[0]

        def call(name: str, times: int, **variables: str) -> list[float]:
            output = timed(sys.executable, "-c", IN_PROCESS, name, records[500], times, **variables)
            return [float(line) for line in output[1].split()]

        records = {games: Path(scratch, f"{games}.csv") for games in (100, 500)}
        for games, path in records.items():
            simulate = f"-m diceaudit simulate --rule balanced --seed 1 --games {games} --output"
            timed(sys.executable, *simulate.split(), path)
        cold = [run(python, 100, NUMBA_CACHE_DIR=fresh()) for python in pythons]
        for python in pythons:
            run(python, 100)
        # In turn, so that both meet the same machine.
        turns = [[run(python, 100) for python in pythons] for _ in range(options.repeats)]
        warm = [median(times) for times in zip(*turns, strict=True)]
        print("| Measure | Result |\n| --- | --- |")
        for label, (own, *other) in (("warm", warm), ("the first time, which compiles", cold)):
            ratio = f", {own / other[0]:.2f} × the other release's" if other else ""
            print(f"| `run` on 100 games, {label} | {own:.1f} s{ratio} |")

        command = median(run(sys.executable, 500) for _ in range(options.repeats))
        print(f"| `run` on 500 games, warm | {command:.1f} s |")
        for name in ("assert_consistent", "audit"):
            (compiling,) = call(name, 1, NUMBA_CACHE_DIR=fresh())
            calls = [call(name, 2) for _ in range(options.repeats)]
            first, later = (median(times) for times in zip(*calls, strict=True))
            print(
                f"| `{name}` on them | {later:.2f} s, {later / command:.2f} × `run`; "
                f"{first:.1f} s ({first / command:.2f} ×) as a process's first call; "
                f"{compiling:.0f} s if it compiles |"
            )


if __name__ == "__main__":
    main()
