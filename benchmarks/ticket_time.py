"""Times a ticket as an agent runs it: `python -m benchmarks.ticket_time [WORKDIR]`.

The stored games are the demo's, or those of a work folder that already has a store. Each command
runs once to warm the caches; then the median of five fresh processes is reported.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from diceaudit.rolls.games import from_table
from diceaudit.store.connection import open_store
from diceaudit.store.games import count_games, fetch_games
from diceaudit.workspace import Workspace

RUNS = 5
REPLY_TARGET, FILES_TARGET = 3, 6
COMMAND = [sys.executable, "-m", "diceaudit"]


def time_ticket(options):
    """Seconds until the reply begins, and until every file is written."""
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "ticket", *options], **pipes) as process:
        process.stdout.readline()
        replied = time.perf_counter() - start
        _, messages = process.communicate()
    if process.returncode:
        sys.exit(messages)
    return replied, time.perf_counter() - start


def report(workdir, empty):
    with open_store(Workspace.holding_games(workdir).store) as store:
        games = count_games(store)
        richest = "SELECT game_id FROM games ORDER BY positions IS NULL, game_id LIMIT 1"
        game = next(from_table(fetch_games(store, store.sql(richest).fetchall()[0])))
    rolls = " ".join(map(str, game.totals))
    stored, pasted = ["--workdir", str(workdir)], ["--workdir", str(empty)]
    tickets = {
        "`--rolls`, no store": ["--rolls", rolls, *pasted],
        "`--counts`, no store": ["--counts", "1 3 5 8 9 16 10 8 5 3 2", *pasted],
        "`--game`": ["--game", game.game_id, *stored],
        "`--game` with `--seat`": ["--game", game.game_id, "--seat", "1", *stored],
    }
    if game.player_ids:
        tickets["`--player`"] = ["--player", game.player_ids[0], *stored]

    print(f"A store of {games:,} games; the median of {RUNS} runs.\n")
    print(f"| Ticket | Reply (target {REPLY_TARGET} s) | All files (target {FILES_TARGET} s) |")
    print("| --- | --- | --- |")
    for name, options in tickets.items():
        time_ticket(options)
        times = [time_ticket(options) for _ in range(RUNS)]
        reply, files = (statistics.median(column) for column in zip(*times, strict=True))
        print(f"| {name} | {reply:.1f} s | {files:.1f} s |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        workdir = Path(sys.argv[1]) if sys.argv[1:] else Path(scratch) / "demo"
        if not sys.argv[1:]:
            subprocess.run(
                [*COMMAND, "demo", "--workdir", workdir], check=True, capture_output=True
            )
        report(workdir, Path(scratch) / "empty")


if __name__ == "__main__":
    main()
