"""Stores and tickets whose results are pinned. They are made by the command, as a user would.

After a deliberate change of results, run `python -m tests.golden.scenarios` and commit the files.
"""

import gzip
import json
import os
import shlex
import tempfile
from contextlib import chdir
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from unittest import mock

from typer.testing import CliRunner

from diceaudit.cli.app import app
from diceaudit.tickets import follow_up
from tests.pipeline.support import Site

RESULTS = Path(__file__).parent / "results"
AUDITED_AT = 1_790_000_000
"""Replies give the date of the latest audit, which they take from its file."""

NO_SIX = "8 5 6 9 7 4 10 6 3 6 7 8 9 5 4 11 7 8 2 10 9 5 7 8 3 4 12 7 9 8 6 5 7 10 6 8 11 4 9 7"


@dataclass(frozen=True)
class Scenario:
    simulations: tuple[str, ...] = ()
    files: dict[str, str] = field(default_factory=dict)
    audit: str = "run"
    tickets: tuple[str, ...] = ()
    """`{game}`, `{player}` and `{twin}` stand for the first of each that the findings name."""


SCENARIOS = {
    "demo": Scenario(
        audit="demo --workdir .",
        tickets=(
            "--game sim-ad711d38-0000025 --seat 2 --claim drought:6 --claim sevens",
            "--game {game} --seat 1 --claim luck --claim repeat --claim count:7=many",
            "--player {player}",
            "--player {player} --claim versus --claim trailing --claim count:6,8 --long",
        ),
    ),
    "faulty-decks": Scenario(
        simulations=(
            "--rule balanced --games 300 --defect naive-shuffle --games-a-day 20 --seed 1",
            "--rule full-deck --games 60 --defect reshuffle-point --players 2-5 --seed 2",
            "--rule colonist-balanced --games 80 --players 2 --defect changed-damping --seed 3",
            "--rule catanova-balanced --games 60 --defect lost-rolls:gaps=shown --seed 4",
        ),
        tickets=("--game {game} --claim streak --claim shape",),
    ),
    "seeds-and-favours": Scenario(
        simulations=(
            "--rule independent --games 150 --defect rematch-seed:chance=0.1 --seed 5",
            "--rule balanced --games 400 --defect payer-sevens:weight=0.5 --seed 6",
            "--rule full-deck --games 200 --defect trailer-numbers:weight=2 --seed 7",
            "--rule catanova-balanced --games 80 --defect double-roll:chance=0.005 --seed 8",
        ),
        tickets=("--game {twin} --claim repeat",),
    ),
    "other-dice": Scenario(
        simulations=(
            "--rule independent:dice=d20 --games 12 --rolls 300 --players 1 --seed 9",
            "--rule independent:dice=d6 --games 5 --rolls 400 --defect rounded-faces --seed 10",
            "--rule independent:dice=3d6 --games 40 --games-a-day 4 --seed 11",
            "--rule independent --games 2 --rolls 3000 --defect total-weight:weight=1.6 --seed 12",
            "--rule dueness --games 3 --rolls 10 --seed 13",
        ),
        tickets=(
            "--rule independent:dice=d20 --rolls '1 1 1 20 3 4 1 17 9 1 1' --claim count:1=6",
        ),
    ),
    "epochs-and-bad-rows": Scenario(
        simulations=(
            "--rule balanced --games 240 --games-a-day 8 --defect mode-ignored --seed 14",
        ),
        files={
            "config.yaml": "alpha: 0.05\nwindows: [10, 30]\n"
            "epochs:\n  - {start: 2026-01-20, reason: A new shuffle, rule: balanced}\n"
            "set_aside: {b: Played on a test server}\n",
            "data/records/sheet.csv": "game_id,die1,die2\na,1,2\na,3,4\nb,2,2\nc,9,1\nc,2,3\n",
            "data/records/counts.csv": "game,2,3,4,5,6,7,8,9,10,11,12\n"
            "x,2,4,6,8,10,12,10,8,6,4,2\ny,1,3,5,8,9,16,10,8,5,3,2\n",
            "data/records/notes.txt": "No dice here.\n",
        },
        tickets=("--counts '1 3 5 8 9 16 10 8 5 3 2' --claim shape",),
    ),
    "no-store": Scenario(
        audit="",
        tickets=(
            f"--rule balanced --players 4 --rolls '{NO_SIX}' --claim drought:6=22 --claim sevens:2",
            f"--rolls '{NO_SIX}' --excerpt --claim streak:8",
            "--counts '1 3 5 8 9 16 10 8 5 3 2' --claim shape --claim count:7 --claim drought:6",
            "--rolls '7 7 7 7 7 7 7 7 7 7'",
            "--rule balanced --claim drought:6=20",
            "--rolls '3+4 1+1 6+2' --claim luck --claim repeat",
        ),
    ),
}


def diceaudit(folder, arguments):
    """In this process, as starting another takes longer than a simulation or a ticket."""
    with chdir(folder):
        done = CliRunner().invoke(app, shlex.split(arguments), catch_exceptions=False)
    assert done.exit_code == 0, done.output


def results_of(scenario, folder):
    (folder / "data/records").mkdir(parents=True)
    for name, text in scenario.files.items():
        (folder / name).write_text(text)
    for number, options in enumerate(scenario.simulations):
        diceaudit(folder, f"simulate {options} --output data/records/{number}.csv")
    findings = _audit(folder, scenario.audit) if scenario.audit else {}
    tickets = {ticket: _answer(folder, ticket, findings) for ticket in scenario.tickets}
    return {"findings": findings, "tickets": tickets}


def _audit(folder, command):
    if command == "run":
        Site(folder).publish(drawn=True)
    else:
        diceaudit(folder, command)
    file = folder / "reports/findings.json"
    os.utime(file, (AUDITED_AT, AUDITED_AT))
    findings = json.loads(file.read_text())
    del findings["provenance"]["versions"]
    return findings


def _answer(folder, ticket, findings):
    cohorts = findings.get("cohorts")
    names = {
        "game": lambda: cohorts[0]["experience"]["droughts"][0]["longest"][0]["game_id"],
        "player": lambda: cohorts[0]["groups"]["players"][0]["value"],
        "twin": lambda: next(t for one in cohorts for t in one["twins"]["listed"])["game_id"],
    }
    used = {name: find() for name, find in names.items() if f"{{{name}}}" in ticket}
    before = set(folder.glob("reports/tickets/*.json"))
    with mock.patch.object(follow_up, "tomorrow", return_value=date(2026, 10, 1)):
        diceaudit(folder, f"ticket {ticket.format(**used)}")
    (file,) = set(folder.glob("reports/tickets/*.json")) - before
    return {
        "name": file.stem,
        "json": json.loads(file.read_text()),
        "reply": file.with_suffix(".md").read_text(),
        "notes": file.with_suffix(".notes.txt").read_text(),
    }


def pinned(name):
    return json.loads(gzip.decompress((RESULTS / f"{name}.json.gz").read_bytes()))


if __name__ == "__main__":
    for name, scenario in SCENARIOS.items():
        with tempfile.TemporaryDirectory() as folder:
            text = json.dumps(results_of(scenario, Path(folder)), ensure_ascii=False)
        (RESULTS / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
