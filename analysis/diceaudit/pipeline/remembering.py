"""Carries alarms from run to run. The findings job reviews them, and `publish` stores them."""

import json
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from duckdb import DuckDBPyConnection
from pydantic import TypeAdapter

from diceaudit.pipeline.freshness import same_games
from diceaudit.pipeline.history import RunSummary, read_history
from diceaudit.pipeline.run_folder import Run
from diceaudit.store.alarms import RaisedAlarm, read_alarms, write_alarms
from diceaudit.store.revision import revise
from diceaudit.store.schema import UNRECALLED, read_meta
from diceaudit.verdict.model import Audit
from diceaudit.verdict.withdrawals import alarms_in, review

_CHANGED = "alarms.json"
"""In the run's folder, only if the store has something to learn, as each write copies it."""
_ALARMS = TypeAdapter(list[RaisedAlarm])


def with_withdrawn_alarms(run: Run, store: DuckDBPyConnection, audit: Audit) -> Audit:
    remembered, unrecalled = read_alarms(store), read_meta(store).get(UNRECALLED)
    if unrecalled is not None:
        remembered = _recall(run.inputs().workspace.reports, audit.simulated, int(unrecalled))
    alarms = review(store, audit, remembered, datetime.now(UTC).date())
    if alarms != remembered or unrecalled is not None:
        (run.folder / _CHANGED).write_bytes(_ALARMS.dump_json(alarms))
    withdrawn = [alarm.withdrawn for alarm in alarms if alarm.withdrawn]
    return audit.model_copy(update={"withdrawn_alarms": withdrawn})


def remember_alarms(run: Run) -> None:
    if (changed := run.folder / _CHANGED).exists():
        with same_games(run), revise(run.inputs().workspace.store, run.folder) as store:
            write_alarms(store, _ALARMS.validate_json(changed.read_bytes()))


def _recall(reports: Path, simulated: bool, forgotten: int) -> list[RaisedAlarm]:
    """The alarms in the last findings of a release whose store kept none."""
    dated = sorted(reports.glob("history/*/findings.json"), reverse=True)
    for file in filter(Path.is_file, [reports / "findings.json", *dated]):
        try:
            written = json.loads(file.read_bytes())
            audit = Audit.model_validate(written)
        except ValueError:
            continue
        if "withdrawn_alarms" not in written and audit.simulated == simulated:
            written_on = datetime.fromtimestamp(file.stat().st_mtime, UTC).date()
            runs = list(read_history(reports).values())
            return [_dated(alarm, runs) for alarm in alarms_in(audit, written_on, forgotten)]
    return []


def _dated(alarm: RaisedAlarm, runs: list[RunSummary]) -> RaisedAlarm:
    """From the first of the latest unbroken series of runs that found it."""

    def found(run: RunSummary) -> bool:
        return any((c.label, c.verdict) == (alarm.cohort, "inconsistent") for c in run.cohorts)

    series = [list(group) for is_found, group in groupby(runs, found) if is_found]
    return alarm.model_copy(update={"raised_on": series[-1][0].made_at.date()}) if series else alarm
