"""What the Snakefile needs to know, so that its rules hold no logic."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from diceaudit.errors import InputError
from diceaudit.pipeline.credentials import handed_over
from diceaudit.pipeline.freshness import (
    LOADED,
    PUBLISHED,
    RESULTS,
    last_published,
    published_if_fresh,
    store_is_fresh,
)
from diceaudit.pipeline.inputs import find_inputs
from diceaudit.pipeline.job_client import ADDRESS_VARIABLE
from diceaudit.pipeline.job_server import job_server
from diceaudit.pipeline.lock import clear_scratch, is_locked, new_run_name, sweep, take_lock
from diceaudit.pipeline.run_folder import WARNINGS, Changes, Run, RunInputs, RunRequest, loads
from diceaudit.sources.discover import printable
from diceaudit.store.copying import begin_copy
from diceaudit.store.durable import same_files
from diceaudit.workspace import RUNS

REQUEST_VARIABLE = "DICEAUDIT_REQUEST"
"""Set by `diceaudit run` to the name of a run whose request it has saved. It holds the lock."""
MAX_WORKERS = 64
_USUAL_JOBS_AND_SECONDS = 100, 1


class Launch:
    """One start of Snakemake. Nothing is written until `begin`, so a dry run changes nothing."""

    def __init__(self, workflow: Any, config: Mapping[str, Any], analyses: Sequence[str]) -> None:
        self._workflow, self._config, self._analyses = workflow, config, analyses
        self._from_cli = os.environ.pop(REQUEST_VARIABLE, None)
        self._run = Run(RUNS / (self._from_cli or new_run_name()))
        self._inputs: RunInputs | None = None
        self._held = ExitStack()

    @property
    def run(self) -> str:
        return self._run.folder.name

    def published(self, _wildcards: object) -> str:
        """What the last run published, if that is still fresh; else what this one will."""
        return str(PUBLISHED if self._fresh.reports else self._run.folder / "publish.json")

    def loaded(self, _wildcards: object) -> str:
        """Likewise for the store."""
        if self._fresh.store:
            return str(LOADED)
        # Snakemake would not make a missing input of an analysis whose outputs are there.
        self._workflow.dag.forcerules.add(self._workflow.get_rule("save"))
        return str(self._run.folder / "save.json")

    def asked_tables(self, _wildcards: object = None) -> list[str]:
        """The analyses that are targets. Only these put their tables among the reports themselves.

        Otherwise that is left to `publish`, so that a failed run leaves the last reports whole.
        """
        targets = self._workflow.dag_settings.targets
        return [name for each in targets if (name := Path(each).stem) in self._analyses]

    def begin(self) -> None:
        if self._inputs is None:  # Another target was asked for.
            return
        if not self._from_cli:
            self._held.enter_context(take_lock(Path()))
            sweep(Path())
        self._run.folder.mkdir(exist_ok=True)
        self._run.save("inputs", self._inputs)
        if not self._fresh.store:
            begin_copy(self._inputs.workspace.store, self._run.folder)
        if "databases" in self._config:
            self._held.enter_context(handed_over(self._inputs.settings.databases))
        if self._workflow.local_exec:
            self._held.enter_context(job_server())
        else:  # A cluster's job must not leave its allocation, even on this machine.
            os.environ.pop(ADDRESS_VARIABLE, None)

    def end(self, succeeded: bool) -> None:
        """Under bare Snakemake, tidies up and says what `diceaudit run` would say."""
        with self._held:
            if (warnings := self._run.folder / WARNINGS).exists():
                _say(warnings.read_text(encoding="utf-8").splitlines())
            if self._inputs is None or self._from_cli:
                return
            clear_scratch(self._run.folder)
            last = last_published(Path())
        if succeeded and last and last.run == self.run:
            _say([*last.warnings, last.failure, last.headline, "See reports/audit.html"])

    @cached_property
    def _fresh(self) -> "_Fresh":
        inputs = self._inputs = self._find_inputs()
        asked = self._workflow.dag_settings
        # As --nolock, --drop-metadata and --rerun-incomplete. Our own lock waits, and ends with its
        # holder, and a job's outputs are whole or absent: so a kill leaves nothing to clear.
        self._workflow.persistence.lock = nullcontext
        asked.force_incomplete = True
        if self._workflow.execution_settings:
            self._workflow.execution_settings.keep_metadata = False
        self._lift_usual_rate_limit()
        # What another run is doing may be undone by the time that this one has the lock.
        if asked.forceall or asked.forcerun or (not self._from_cli and is_locked(Path())):
            return _Fresh(store=False, reports=False)
        tables = inputs.workspace.reports / "tables"
        in_place = all(
            same_files(*(folder / f"{name}.csv" for folder in (RESULTS, tables)))
            for name in self.asked_tables()
        )
        return _Fresh(in_place and store_is_fresh(inputs), published_if_fresh(inputs) is not None)

    def _lift_usual_rate_limit(self) -> None:
        """It is meant for clusters, and its timer keeps Snakemake a second past the last job."""
        scheduling = self._workflow.scheduling_settings
        limit = scheduling and self._workflow.local_exec and scheduling.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == _USUAL_JOBS_AND_SECONDS:
            scheduling.max_jobs_per_timespan = None

    def _find_inputs(self) -> RunInputs:
        overrides = dict(self._config)
        resources = self._workflow.resource_settings
        local = self._workflow.local_exec
        workers = min((resources.cores if local else resources.nodes) or 1, MAX_WORKERS)
        try:
            request = self._run.load("request", RunRequest) if self._from_cli else RunRequest()
            return find_inputs(Path(), request, overrides, workers)
        except InputError as error:
            print(f"diceaudit: {error}", file=sys.stderr)
            raise SystemExit(2) from error


class _Fresh(NamedTuple):
    store: bool
    reports: bool


def _say(lines: Sequence[str]) -> None:
    for line in filter(None, lines):
        print(printable(line), file=sys.stderr)


def read_threads(survey: str) -> list[int]:
    return Run(Path(survey).parent).read_threads()


def score_shards(merge: str) -> int:
    return len(loads(Changes, Path(merge).read_text()).score_shards)
