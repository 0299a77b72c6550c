"""The jobs of the DAG by name, and how one tells of a failure."""

import os
import sys
import tempfile
import traceback
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from diceaudit.errors import InputError
from diceaudit.machine import MachineError, machine_faults
from diceaudit.pipeline import credentials
from diceaudit.pipeline.compiling import on_compiling
from diceaudit.pipeline.garbage import collect_seldom
from diceaudit.pipeline.precompiling import precompiling
from diceaudit.pipeline.run_folder import COMPILING, REFUSAL, Run
from diceaudit.rules.catalogue import knowing
from diceaudit.rules.own.loading import load_file
from diceaudit.rules.own.rule import OwnRule
from diceaudit.workspace import RUNS

FAULT_PLACE = "fault.txt"
"""Where a job says what it was at when the machine failed it, if it can."""
_COMPILED = {"score", "analyse", "findings"}


def perform(step: str, run: Run, threads: int = 1, *arguments: str) -> None:
    with knowing(partial(_own_rules, run)):
        _perform(step, run, threads, *arguments)


def _perform(step: str, run: Run, threads: int, *arguments: str) -> None:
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

        write_findings(run, threads, *arguments)
    elif step == "render":
        from diceaudit.pipeline.render import render

        render(run, threads)
    elif step == "publish":
        from diceaudit.pipeline.publish import publish

        publish(run)
    else:
        raise ValueError(f"There is no step {step!r}")


def _own_rules(run: Run) -> dict[str, OwnRule]:
    """Each job loads the files that the run found in the config, and only as they were then."""
    return {
        name: load_file(name, Path(source.file), source.sha256)
        if source.file
        else source.rule(name)
        for name, source in run.inputs().settings.rules.items()
    }


def main(step: str, name: str, threads: str = "1", *arguments: str) -> int:
    """Returns the exit status."""
    run = Run(RUNS / name)
    if step == "read":  # What is unpacked here is cleared by the next run, even after a kill.
        os.environ["TMPDIR"] = tempfile.tempdir = str(run.folder.absolute())
    if step != "survey":  # So that it does not reach the on-change command.
        os.environ.pop(credentials.VARIABLE, None)
    collect_seldom()
    try:
        with machine_faults(), ExitStack() as stack:
            if step in _COMPILED:
                stack.enter_context(on_compiling((run.folder / COMPILING).touch))
            if (step, *arguments) == ("score", "0") and run.inputs().workers > 1:
                stack.enter_context(precompiling())
            perform(step, run, int(threads), *arguments)
    except InputError as error:
        (run.folder / REFUSAL).write_text(str(error), errors="backslashreplace")
        print(f"diceaudit: {error}", file=sys.stderr)
        return 2
    except MachineError as error:
        with suppress(OSError, MemoryError):
            (run.folder / FAULT_PLACE).write_text(error.place, errors="backslashreplace")
        with suppress(OSError, MemoryError):
            traceback.print_exc()
        return error.fault
    return 0
