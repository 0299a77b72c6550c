"""Runs a command in a folder, and reads the options out of what it says, as a shell would."""

import csv
import io
import re
import shlex
from contextlib import chdir
from functools import cache
from itertools import groupby
from pathlib import Path

import typer
from typer.testing import CliRunner

from diceaudit.cli.app import app
from diceaudit.cli.auditing import absences
from diceaudit.cli.record_options import parse_columns
from diceaudit.config import load_settings
from diceaudit.errors import InputError
from diceaudit.pipeline.inputs import read_options
from diceaudit.pipeline.run_folder import ReadOptions
from diceaudit.rules.catalogue import knowing
from diceaudit.store.connection import open_store
from diceaudit.store.games import count_games
from diceaudit.store.ledger import read_ledger
from diceaudit.tickets import files
from diceaudit.verdict.audit import run_audit
from diceaudit.verdict.cohorts import stored_cohorts
from diceaudit.verdict.messages import explanation
from diceaudit.verdict.objections import objections
from tests.pipeline.support import Site
from tests.suggestions.sites import FLAG

_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"])+"""


@cache
def commands():
    top = typer.main.get_command(app).commands
    return top | {f"odds {name}": command for name, command in top["odds"].commands.items()}


def suggested(message, command):
    """Each run of options in a message, with their values, as it stands there."""
    switches = [
        flag for p in commands()[command].params if getattr(p, "is_flag", 0) for flag in p.opts
    ]
    one = rf"(?:{'|'.join(switches)})\b|{FLAG} {_WORD}"
    runs = re.findall(rf"(?:{one})(?:(?<![.,;]) (?:{one}))*", message)
    return [re.sub(r"[.,;]$", "", run) for run in runs]


def output_of(line, folder):
    """All that the command says, and for `convert` a last line such as `2 games: 6 8 | 4`."""
    words = shlex.split(line)
    with chdir(folder):
        try:
            return _run(words[1:], folder) if words[0] == "run" else _invoked(words)
        except InputError as error:
            return f"Refused: {error}"


def _invoked(words):
    write_pages, files.write_pages = files.write_pages, lambda *_: None  # Drawing is slow.
    try:
        result = CliRunner().invoke(app, words)
    finally:
        files.write_pages = write_pages
    if isinstance(result.exception, InputError):
        return f"{result.stderr}Refused: {result.exception}"
    assert result.exit_code == 0, (result.output, result.exception)
    if words[0] != "convert":
        return result.stdout + result.stderr
    rows = groupby(csv.DictReader(io.StringIO(result.stdout)), lambda row: row["game_id"])
    games = [" ".join(row["total"] for row in rolls) for _, rolls in rows]
    return f"{result.stderr}{len(games)} games: {' | '.join(games)}"


def _run(words, folder):
    """`run`'s own parser and jobs, without Snakemake's start-up, and a last line of verdicts."""
    given = commands()["run"].make_context("run", words).params
    reading = {name: given[name] for name in vars(ReadOptions()) if name not in ("rule", "columns")}
    site, settings = Site(Path(folder)), load_settings(None, Path(folder))
    options = read_options(given["rule"], parse_columns(given["column"]), **reading)
    flags = {name: given[name] for name in ("replace", "reread", "prune")}
    saved = site.load(*given["records"], **flags, **vars(options))
    with knowing(settings.own_rules), open_store(site.workspace.store) as store:
        cohorts = list(stored_cohorts(store, settings))
        said = objections(store, settings, None)  # The words of an alarm, without the tables.
        if any(data.games.assumed_games() and data.verdict == "insufficient" for data in cohorts):
            audit = run_audit(store, settings).audit
            said += [*explanation(audit), *audit.cohorts[0].caveats]
        verdicts = "; ".join(f"{data.label}: {data.verdict}" for data in cohorts)
        games, conflicts = count_games(store), read_ledger(store).conflicts.count
    return "\n".join([*absences(saved), *said, f"{games} games, {conflicts} conflicts; {verdicts}"])
