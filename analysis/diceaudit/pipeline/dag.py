"""One run of the DAG in a work folder, from start to end."""

import os
from collections.abc import Callable, Sequence
from contextlib import chdir, nullcontext, suppress
from pathlib import Path
from typing import IO, NamedTuple

from diceaudit import wording
from diceaudit.errors import InputError, RunError
from diceaudit.machine import MachineError
from diceaudit.pipeline.compiling import NOTICE
from diceaudit.pipeline.engine import run_snakemake
from diceaudit.pipeline.freshness import Published, last_published, published_if_fresh
from diceaudit.pipeline.inputs import find_inputs
from diceaudit.pipeline.job_server import job_server
from diceaudit.pipeline.jobs import FAULT_PLACE
from diceaudit.pipeline.launch import REQUEST_VARIABLE
from diceaudit.pipeline.lock import clear_scratch, new_run_name, sweep
from diceaudit.pipeline.run_folder import COMPILING, REFUSAL, Changes, Run, RunRequest
from diceaudit.workspace import Workspace


class Progress(NamedTuple):
    stage: str
    detail: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


class Outcome(NamedTuple):
    workspace: Workspace
    published: Published | None
    """None where Snakemake was asked for something else, such as a dry run."""
    before: Published | None
    printed: str = ""
    said: str = ""
    """Snakemake's standard output and error, if it published nothing."""


def run_dag(
    root: Path,
    request: RunRequest,
    lock: IO[str],
    show: Callable[[Progress], None],
    cores: int | None = None,
    passed_on: Sequence[str] = (),
) -> Outcome:
    workspace, before = Workspace(root, request.demo), last_published(root)
    with chdir(root):
        fresh = published_if_fresh(find_inputs(Path(), request))
    if fresh and not passed_on:
        return Outcome(workspace, fresh, before)
    sweep(root)
    run = Run(workspace.runs / new_run_name())
    run.folder.mkdir()
    try:
        run.save("request", request)
        # Its imports overlap Snakemake's. With flags, Snakemake decides whether one is wanted.
        with nullcontext() if passed_on else job_server(root):
            printed, said = run_snakemake(
                workspace,
                ["--cores", str(cores or _cores()), *passed_on],
                {REQUEST_VARIABLE: run.folder.name},
                lambda: show(progress) if (progress := _progress(run)) else None,
                lock,
            )
    except MachineError as error:
        if (place := run.folder / FAULT_PLACE).exists():
            raise MachineError(error.fault, place.read_text()) from error
        raise
    except RunError as error:
        if (run.folder / REFUSAL).exists() and (refusal := (run.folder / REFUSAL).read_text()):
            raise InputError(refusal) from error
        raise
    finally:
        clear_scratch(run.folder)
    published = last_published(root)
    if published and published.run == run.folder.name:
        return Outcome(workspace, published, before)
    return Outcome(workspace, None if printed else fresh, before, printed, said)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _progress(run: Run) -> Progress | None:
    def done(name: str) -> bool:
        return (run.folder / name).exists()

    if not done("inputs.json"):
        return None
    if done("findings.json"):
        return Progress("Writing the reports")
    if done(COMPILING) and not run.progress("score") and not done("save.json"):
        return Progress(NOTICE)
    if done("save.json") or not done("logs/survey.log"):
        return Progress("Weighing the evidence") if any(run.folder.glob("logs/*")) else None
    with suppress(OSError, ValueError):  # A job may be halfway through writing the file.
        if done("merge.json"):
            shards = run.load("merge", Changes).score_shards
            if all(done(f"score-{number}.done") for number in range(len(shards))):
                return Progress("Saving the store")
            games, scored = sum(p.games for shard in shards for p in shard), run.progress("score")
            return Progress("Scoring games", f"{scored:,} of {games:,}" if scored else "")
        if done("survey.json") and (games := run.progress("read")):
            return Progress("Reading records", wording.count(games, "game"))
    if done("merge.json"):
        return Progress("Scoring games")
    if not done("survey.json") and any(run.folder.glob("database-*")):
        return Progress("Fetching from the database")
    return Progress("Reading records" if done("read") else "Looking for new records")
