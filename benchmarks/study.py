"""Times the design study: `python -m benchmarks.study`.

First the article's six million rolls against a plain Python loop, then the whole default study
as a user runs it.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time

from diceaudit.rules import parse_rule
from diceaudit.study.measures.measured_rule import MeasuredRule
from diceaudit.study.plan import StudyPlan

GAMES, ROLLS, ERROR_AT = 10_000, 100, 60
WAYS = [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]
OUTCOMES = range(len(WAYS))
REPEATS = 3
TOLERANCE = 0.003  # Some five standard errors of the noisiest difference.

# The article names four of its six methods; two more decks stand in for the others.
METHODS = {
    "independent": {},
    "balanced": {"draw": 24},
    "full-deck": {"draw": 36},
    "deck:draw=31": {"draw": 31},
    "catanova-balanced": {"draw": 24, "repeat": 0.7},
    "dueness": {"lead": 3},
}


def in_plain_python(draw=0, repeat=1.0, lead=0):
    rng = random.Random(0)
    errors = guesses = 0.0
    for _ in range(GAMES):
        counts, deck, last = [0] * len(WAYS), WAYS, None
        for roll in range(ROLLS):
            if draw and roll % draw == 0:
                deck = WAYS.copy()
            weights = deck
            if lead:
                weights = [max(0, (roll + lead) * WAYS[k] / 36 - counts[k]) for k in OUTCOMES]
            elif repeat != 1 and last is not None:
                weights = deck.copy()
                weights[last] *= repeat
            guesses += max(weights) / sum(weights)
            last = rng.choices(OUTCOMES, weights)[0]
            counts[last] += 1
            if draw:
                deck[last] -= 1
            if roll + 1 == ERROR_AT:
                errors += sum(abs(counts[k] / ERROR_AT - WAYS[k] / 36) for k in OUTCOMES) / 2
    return errors / GAMES, guesses / (GAMES * ROLLS)


def in_diceaudit(name, cores):
    """Simulated throughout, although the study itself works most of these out exactly."""
    plan = StudyPlan(seeds=10, games=GAMES // 10, cores=cores)
    measured = MeasuredRule(parse_rule(name), plan, simulate_all=True)
    return measured.error_at(ERROR_AT).mean(), measured.guess_rate.mean()


def timed(work, *arguments, **settings):
    """The median time of `REPEATS` runs, and the result."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = work(*arguments, **settings)
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def compare_loops():
    print("| A million rolls of | Plain Python | diceaudit, one core | diceaudit, two cores |")
    print("| --- | --- | --- | --- |")
    rows = []
    for name, settings in METHODS.items():
        in_diceaudit(name, 1)  # Loads the compiled code.
        plain_time, plain = timed(in_plain_python, **settings)
        (one_core, ours), (two_cores, _) = (timed(in_diceaudit, name, cores) for cores in (1, 2))
        if max(abs(a - b) for a, b in zip(plain, ours, strict=True)) > TOLERANCE:
            sys.exit(f"The two disagree on {name}: {plain} and {ours}.")
        rows.append((plain_time, one_core, two_cores))
        print(row(f"`{name}`", *rows[-1]))
    print(row("All six", *map(sum, zip(*rows, strict=True))))


def row(label, plain, *ours):
    cells = " | ".join(f"{seconds:.3f} s, {plain / seconds:.0f}×" for seconds in ours)
    return f"| {label} | {plain:.1f} s | {cells} |"


def time_whole_study():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "diceaudit", "study", "--workdir", folder, "--cores", "2"]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(f"\nThe whole default study, on two cores: {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    compare_loops()
    time_whole_study()
