"""Runs the operator's command when a verdict or its cause changes."""

import hashlib
import os
import subprocess
from collections.abc import Sequence

from pydantic import Field

from diceaudit.errors import RunError
from diceaudit.finding import Finding
from diceaudit.pipeline.history import CAUSES, RunSummary
from diceaudit.store.durable import write_whole
from diceaudit.workspace import Workspace

TIMEOUT_SECONDS = 600


class _Told(Finding):
    """What the command last heard."""

    verdict: str = ""
    cohorts: dict[str, str] = Field(default_factory=dict)
    causes: dict[str, str] | None = None
    """Of the cohorts in alarm. Release 0.1 kept none, and put every alarm down to the dice."""
    watches: dict[str, str] = Field(default_factory=dict)
    """The causes of those in alarm, by a digest of the name, which may hold a player's id."""
    proofs: dict[str, str] = Field(default_factory=dict)
    """The cause of their alarm, under the number of games that fail: each new one is news."""

    @property
    def alarms(self) -> dict[str, str]:
        alarmed = (label for label, verdict in self.cohorts.items() if verdict == "inconsistent")
        return dict.fromkeys(alarmed, "dice") | (self.causes or {}) | self.watches | self.proofs


def announce(workspace: Workspace, run: RunSummary, command: Sequence[str]) -> None:
    """A change counts as told only once the command succeeds. Raises `RunError` if it does not."""
    try:
        told = _Told.model_validate_json(workspace.announced.read_bytes())
    except (OSError, ValueError):
        told = _Told()  # Better to tell of an alarm twice than never.
    now = _Told(
        verdict=run.verdict,
        cohorts={cohort.label: cohort.verdict for cohort in run.cohorts},
        causes={cohort.label: cohort.cause for cohort in run.cohorts if cohort.cause},
        watches={
            hashlib.sha256(watch.name.encode(errors="replace")).hexdigest(): watch.cause
            for watch in run.watches
            if watch.cause
        },
        proofs={f"{run.proofs['failed']} failed": run.proofs_cause} if run.proofs_cause else {},
    )
    # A cohort's coming or going is news only if it is in alarm.
    changed = (
        told.verdict not in ("", now.verdict)
        or told.alarms != now.alarms
        or any(told.cohorts.get(label, each) != each for label, each in now.cohorts.items())
    )
    if changed and command:
        variables = {
            "DICEAUDIT_VERDICT": run.verdict,
            "DICEAUDIT_PREVIOUS_VERDICT": told.verdict,
            "DICEAUDIT_CAUSE": run.cause or "",
            "DICEAUDIT_PREVIOUS_CAUSE": next((c for c in CAUSES if c in told.alarms.values()), ""),
            "DICEAUDIT_HEADLINE": run.headline,
        }
        if trouble := _call([*command, str(workspace.findings.absolute())], variables):
            raise RunError(f"The on_change command {command[0]} {trouble}.")
    write_whole(workspace.announced, now.model_dump_json())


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
