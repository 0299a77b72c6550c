"""Runs the operator's command when a verdict changes."""

import json
import os
import subprocess
from collections.abc import Sequence
from typing import Any

from diceaudit.pipeline.history import RunSummary
from diceaudit.store.durable import write_whole
from diceaudit.workspace import Workspace

TIMEOUT_SECONDS = 600


def announce(workspace: Workspace, run: RunSummary, command: Sequence[str]) -> str:
    """Returns why the command failed, if it did. A change counts as told only once it succeeds."""
    record = workspace.announced
    told: dict[str, Any] = {"verdict": "", "cohorts": {}}
    if record.exists():
        told = json.loads(record.read_bytes())
    cohorts = {cohort.label: cohort.verdict for cohort in run.cohorts}
    # A cohort's first verdict is news only if it is an alarm.
    changed = told["verdict"] not in ("", run.verdict) or any(
        told["cohorts"][label] != verdict if label in told["cohorts"] else verdict == "inconsistent"
        for label, verdict in cohorts.items()
    )
    if changed and command:
        variables = {
            "DICEAUDIT_VERDICT": run.verdict,
            "DICEAUDIT_PREVIOUS_VERDICT": told["verdict"],
            "DICEAUDIT_HEADLINE": run.headline,
        }
        if trouble := _call([*command, str(workspace.findings.absolute())], variables):
            return f"The on_change command {command[0]} {trouble}. The next run will try it again."
    write_whole(record, json.dumps({"verdict": run.verdict, "cohorts": cohorts}))
    return ""


def _call(arguments: list[str], variables: dict[str, str]) -> str:
    try:
        done = subprocess.run(
            arguments,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except OSError as error:
        return f"could not be started: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"was stopped after {TIMEOUT_SECONDS} seconds"
    said = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
    return ": ".join([f"failed with status {done.returncode}", *said]) if done.returncode else ""
