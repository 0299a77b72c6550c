"""Runs one job of the DAG: `python -m diceaudit.pipeline STEP RUN THREADS [SHARD]`."""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

from diceaudit.errors import InputError, tells_of_full_disk
from diceaudit.pipeline.handover import DISK_FULL_STATUS, REFUSAL, Changes, Run, Saved
from diceaudit.pipeline.startup import hidden, load_quickly
from diceaudit.workspace import RUNS

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""At Python's own 700, collecting takes a fifth of the time that imports take."""
_WITHOUT_PANDAS = {"survey", "read", "merge", "score", "save"}
"""Arrow and DuckDB import pandas if they can, which takes half a second of each job."""
_COMPILED = {"score", "findings"}


def perform(step: str, run: Run, threads: int = 1, shard: int = 0) -> None:
    """Each step imports only its own work, as start-up is most of a small run."""
    if step == "survey":
        from diceaudit.pipeline.survey import survey

        survey(run)
    elif step == "read":
        from diceaudit.pipeline.read import read

        read(run, shard, threads)
    elif step == "merge":
        from diceaudit.pipeline.merge import merge

        merge(run, threads)
    elif step == "score":
        _score(run, shard)
    elif step == "save":
        from diceaudit.pipeline.save import save

        save(run, threads)
    elif step == "findings":
        from diceaudit.pipeline.findings import write_findings

        order = run.order()
        write_findings(order.workspace.store, order.settings, run.folder / "findings.json")
    elif step == "render":
        _render(run)
    elif step == "publish":
        from diceaudit.pipeline.publish import publish

        publish(run)
    else:
        raise ValueError(f"There is no step {step!r}")


def _score(run: Run, shard: int) -> None:
    from diceaudit.pipeline.score import score_shard

    settings, games = run.order().settings, 0
    for part in run.load("merge", Changes).score_shards[shard]:
        part.scores.mkdir(exist_ok=True)
        score_shard(Path(part.path), part.scores, settings)
        games += part.games
        run.report_progress(f"score-{shard}", games)
    (run.folder / f"score-{shard}.done").touch()


def _render(run: Run) -> None:
    from diceaudit.pipeline.receipt import no_new_games
    from diceaudit.pipeline.render import write_reports

    saved, folder = run.load("save", Saved), run.folder
    notices = [no_new_games(saved)] if saved.stale else []
    outputs = folder / "audit.html", folder / "audit.pdf", folder / "tables"
    write_reports(folder / "findings.json", *outputs, notices=notices)


def main(step: str, name: str, *numbers: str) -> None:
    run = Run(RUNS / name)
    if step == "read":  # What is unpacked here is cleared by the next run, even after a kill.
        os.environ["TMPDIR"] = str(run.folder.absolute())
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if step in _COMPILED:
        load_quickly(f"diceaudit.pipeline.{step}")
    try:
        with hidden(*["pandas"] if step in _WITHOUT_PANDAS else []):
            perform(step, run, *map(int, numbers))
    except InputError as error:
        (run.folder / REFUSAL).write_text(str(error), errors="backslashreplace")
        print(f"diceaudit: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        if not tells_of_full_disk(str(error)):
            raise
        with suppress(OSError):
            print(f"diceaudit: {error}", file=sys.stderr, flush=True)
        os._exit(DISK_FULL_STATUS)  # A failed flush on the way out would change the status.


if __name__ == "__main__":
    main(*sys.argv[1:])
