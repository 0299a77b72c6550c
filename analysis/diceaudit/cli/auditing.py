"""What `run` and `demo` share: the DAG from start to end, and what is said about it."""

import os
import shutil
import sys
import textwrap
from collections.abc import Sequence
from contextlib import chdir, suppress
from pathlib import Path
from typing import IO

from diceaudit.cli.engine import run_snakemake
from diceaudit.errors import InputError, RunError
from diceaudit.pipeline.handover import REFUSAL, Changes, Request, Run, Saved
from diceaudit.pipeline.launch import REQUEST_VARIABLE
from diceaudit.pipeline.lock import clear_scratch, new_run_name, sweep
from diceaudit.pipeline.ordering import make_order
from diceaudit.pipeline.receipt import Receipt, last_receipt, no_new_games, standing_receipt
from diceaudit.sources.discover import printable
from diceaudit.wording import count, listing
from diceaudit.workspace import Workspace


def audit(
    root: Path, request: Request, lock: IO[str], cores: int | None, passed_on: Sequence[str] = ()
) -> Receipt | None:
    """Returns None where Snakemake was asked for something else, such as a dry run."""
    workspace = Workspace(root, request.demo)
    before, standing = last_receipt(root), _standing(root, request)
    receipt = standing
    if passed_on or not standing:
        sweep(root)
        run = Run(workspace.runs / new_run_name())
        printed, said = _run_dag(
            workspace, run, request, lock, ["--cores", str(cores or _cores()), *passed_on]
        )
        receipt = last_receipt(root)
        if not receipt or receipt.run != run.folder.name:
            print(printed, end="")
            print(said, end="", file=sys.stderr)
            if printed or not standing:
                return None
    assert receipt is not None
    _tell(workspace, receipt, before)
    return receipt


def _standing(root: Path, request: Request) -> Receipt | None:
    with chdir(root):
        return standing_receipt(Path(), make_order(Path(), request))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_dag(
    workspace: Workspace, run: Run, request: Request, lock: IO[str], arguments: Sequence[str]
) -> tuple[str, str]:
    run.folder.mkdir()
    try:
        run.save("request", request)
        variables = {REQUEST_VARIABLE: run.folder.name}
        return run_snakemake(workspace, arguments, variables, lambda: _status(run), lock)
    except RunError as error:
        if (run.folder / REFUSAL).exists() and (refusal := (run.folder / REFUSAL).read_text()):
            raise InputError(refusal) from error
        raise
    finally:
        clear_scratch(run.folder)


def _status(run: Run) -> str:
    def done(name: str) -> bool:
        return (run.folder / name).exists()

    if not done("order.json"):
        return ""
    if done("findings.json"):
        return "Writing the reports"
    if done("save.json"):
        return "Weighing the evidence"
    with suppress(OSError, ValueError):  # A job may be halfway through writing the file.
        if done("merge.json"):
            shards = run.load("merge", Changes).score_shards
            if all(done(f"score-{number}.done") for number in range(len(shards))):
                return "Saving the store"
            games, scored = sum(p.games for shard in shards for p in shard), run.progress("score")
            return "Scoring games" + (f": {scored:,} of {games:,}" if scored else "")
        if done("survey.json") and (games := run.progress("read")):
            return f"Reading records: {count(games, 'game')}"
    if done("merge.json"):
        return "Scoring games"
    return "Reading records" if done("read") else "Looking for new records"


def _tell(workspace: Workspace, receipt: Receipt, before: Receipt | None) -> None:
    warnings = list(receipt.warnings)
    if before and before.saved.last_arrival == receipt.saved.last_arrival and not workspace.demo:
        warnings.append(f"Warning: {no_new_games(receipt.saved)}")
    for warning in warnings:
        print(printable(warning), file=sys.stderr)
    if receipt == before:
        print("Nothing has changed since the last run, so the reports stand.")
    elif not workspace.demo:
        print(_arrivals(receipt.saved))
        for change in receipt.changes:
            print(f"  {printable(change)}")
    print("", _wrapped(f"Verdict: {receipt.verdict}. {printable(receipt.headline)}"), "", sep="\n")
    for paragraph in receipt.explanation:
        print(_wrapped(printable(paragraph)), end="\n\n")
    for label, name in [
        ("Report", "audit.html"),
        ("PDF", "audit.pdf"),
        ("Findings", "findings.json"),
        ("History", "index.html"),
    ]:
        print(f"  {label:<9}{printable(str(workspace.reports / name))}")


def _wrapped(text: str) -> str:
    """Logs get whole lines, which can be searched."""
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(text, width, break_on_hyphens=False) if sys.stdout.isatty() else text


def _arrivals(saved: Saved) -> str:
    if not saved.files_read:
        return "No file is new or changed."
    others = {
        "extended": saved.grown_games,
        "replaced": saved.replaced_games,
        "already known": saved.known_games,
    }
    parts = [count(saved.new_games, "new game")]
    parts += [f"{games:,} {what}" for what, games in others.items() if games]
    return f"Read {count(saved.files_read, 'file')}: {listing(parts)}."
