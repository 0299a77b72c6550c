"""The desk against the command: `python -m benchmarks.desk [GAMES]`.

First, a warm request for the JSON and `diceaudit ticket --json` take turns, so that the ratio holds
on a busy machine. Then eight clients keep asking while `diceaudit run` loads another day, and each
answer is compared with the command's. The exit status is 1 if either falls short.
"""

import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from diceaudit.rolls.games import from_table
from diceaudit.store.connection import open_store
from diceaudit.store.games import fetch_games
from diceaudit.workspace import Workspace

GAMES, RUNS, TARGET = 20_000, 5, 0.25
COMMAND = [sys.executable, "-m", "diceaudit"]


def command(*words):
    return subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True).stdout


def by_command(question, workdir):
    options = (f"--{name}={value}" for name, value in question.items())
    return command("ticket", "--json", "--workdir", workdir, *options)


def by_desk(question, port):
    with closing(HTTPConnection("127.0.0.1", port)) as desk:
        desk.request(
            "POST", "/api/tickets", json.dumps(question), {"Content-Type": "application/json"}
        )
        return desk.getresponse().read()


def timed(ask, *arguments):
    start = time.perf_counter()
    answer = ask(*arguments)
    return time.perf_counter() - start, answer


def add_games(workdir, games, seed, start):
    inbox = Workspace(workdir).inbox
    inbox.mkdir(parents=True, exist_ok=True)
    options = f"--rule balanced --games {games} --seed {seed} --start {start}"
    command("simulate", *options.split(), "--output", inbox / f"{start}.parquet")


def questions(workdir):
    """Of each kind, one more than there are runs, and no two alike, so that no cache can help."""
    with open_store(Workspace(workdir).store) as store:
        ids = store.sql(f"SELECT game_id FROM games ORDER BY 1 LIMIT {RUNS + 1}").fetchall()
        games = list(from_table(fetch_games(store, [game_id for (game_id,) in ids])))
    return {
        "`rolls`": [{"rolls": " ".join(map(str, g.totals)), "rule": "balanced"} for g in games],
        "`counts`": [{"counts": f"1 3 5 8 9 {16 + n} 10 8 5 3 2"} for n in range(len(games))],
        "`game`": [{"game": g.game_id, "claim": "drought:6"} for g in games],
        "`player`": [{"player": g.player_ids[0]} for g in games],
    }


@contextmanager
def serving(workdir):
    words = [*COMMAND, "serve", "--port", "0", "--workdir", workdir]
    environment = os.environ | {"DICEAUDIT_TOKEN": ""}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as desk:
        try:
            yield int(re.search(r":(\d+)", desk.stdout.readline())[1])
        finally:
            desk.send_signal(signal.SIGINT)


def compare_times(kinds, workdir, port):
    print(f"| Ticket | Command | Request | Ratio (target {TARGET}) |\n| --- | --- | --- | --- |")
    met = True
    for name, asked in kinds.items():
        times = []
        for question in asked:
            slow, printed = timed(by_command, question, workdir)
            quick, sent = timed(by_desk, question, port)
            assert sent == printed, question
            times.append((slow, quick, quick / slow))
        slow, quick, ratio = map(statistics.median, zip(*times[1:], strict=True))
        print(f"| {name} | {slow:.2f} s | {quick:.2f} s | {ratio:.2f} |", flush=True)
        met &= ratio <= TARGET
    return met


def compare_during_a_run(asked, workdir, port, games):
    """A run replaces the store and then the findings, so the command has three answers to give."""

    def keep_asking(question):
        answers, last = [], False
        while not last:
            last = run.poll() is not None
            answers.append(timed(by_desk, question, port))
        return answers

    findings = Workspace(workdir).findings
    before = [by_command(question, workdir) for question in asked]
    os.link(findings, old := workdir / "old.json")
    add_games(workdir, games // 10, 2, "2027-01-01")
    words = [*COMMAND, "run", "--workdir", workdir]
    with (
        subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run,
        ThreadPoolExecutor(len(asked)) as clients,
    ):
        answers = list(clients.map(keep_asking, asked))
    after = [by_command(question, workdir) for question in asked]
    assert before != after, "The run changed nothing"
    old.replace(findings)
    between = [by_command(question, workdir) for question in asked]

    wrong = 0
    for got, *right in zip(answers, before, between, after, strict=True):
        wrong += sum(answer not in right for _, answer in got[:-1]) + (got[-1][1] != right[-1])
    times = [seconds for got in answers for seconds, _ in got]
    print(
        f"\n{len(asked)} clients during a run: {len(times)} answers, {wrong} unlike the command's. "
        f"Median {statistics.median(times):.1f} s, longest {max(times):.1f} s."
    )
    return not wrong


def main():
    games = int(sys.argv[1]) if sys.argv[1:] else GAMES
    with tempfile.TemporaryDirectory() as scratch:
        workdir = Path(scratch)
        add_games(workdir, games, 1, "2026-01-01")
        command("run", "--workdir", workdir)
        kinds = questions(workdir)
        print(f"A store of {games:,} games; medians of {RUNS}.\n")
        with serving(workdir) as port:
            quick = compare_times(kinds, workdir, port)
            eight = [question for asked in kinds.values() for question in asked[:2]]
            alike = compare_during_a_run(eight, workdir, port, games)
    sys.exit(0 if quick and alike else 1)


if __name__ == "__main__":
    main()
