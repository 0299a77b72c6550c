"""The jobs of the DAG by name, and how one tells of a failure."""

import gc
import os
import sys
import tempfile
from contextlib import ExitStack, suppress

from diceaudit.errors import InputError, tells_of_full_disk
from diceaudit.pipeline.compiling import on_compiling
from diceaudit.pipeline.run_folder import COMPILING, DISK_FULL_STATUS, REFUSAL, Run
from diceaudit.workspace import RUNS

OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""At Python's own 700, collecting takes a fifth of the time that imports take."""
_COMPILED = {"score", "analyse", "findings"}


def perform(step: str, run: Run, threads: int = 1, *arguments: str) -> None:
    """Each step imports only its own work, as start-up is most of a small run."""
    if step == "survey":
        from diceaudit.pipeline.survey import survey

        survey(run)
    elif step == "read":
        from diceaudit.pipeline.read import read

        read(run, int(*arguments), threads)
    elif step == "merge":
        from diceaudit.pipeline.merge import merge

        merge(run, threads)
    elif step == "score":
        from diceaudit.pipeline.score import score

        score(run, int(*arguments))
    elif step == "save":
        from diceaudit.pipeline.freshness import note_loaded
        from diceaudit.pipeline.save import save

        save(run, threads)
        note_loaded(run)
    elif step == "analyse":
        from diceaudit.pipeline.analyse import analyse

        analyse(run, *arguments)
    elif step == "findings":
        from diceaudit.pipeline.analyse import write_findings

        write_findings(run, *arguments)
    elif step == "render":
        from diceaudit.pipeline.render import render

        render(run)
    elif step == "publish":
        from diceaudit.pipeline.publish import publish

        publish(run)
    else:
        raise ValueError(f"There is no step {step!r}")


def main(step: str, name: str, threads: str = "1", *arguments: str) -> int:
    """Returns the exit status."""
    run = Run(RUNS / name)
    if step == "read":  # What is unpacked here is cleared by the next run, even after a kill.
        os.environ["TMPDIR"] = tempfile.tempdir = str(run.folder.absolute())
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        with ExitStack() as stack:
            if step in _COMPILED:
                stack.enter_context(on_compiling((run.folder / COMPILING).touch))
            perform(step, run, int(threads), *arguments)
    except InputError as error:
        (run.folder / REFUSAL).write_text(str(error), errors="backslashreplace")
        print(f"diceaudit: {error}", file=sys.stderr)
        return 2
    except Exception as error:
        if not tells_of_full_disk(str(error)):
            raise
        with suppress(OSError):
            print(f"diceaudit: {error}", file=sys.stderr, flush=True)
        return DISK_FULL_STATUS
    return 0
