"""What the Snakefile needs to know, so that its rules hold no logic."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from diceaudit.errors import InputError
from diceaudit.pipeline.handover import Changes, Order, Request, Run, loads
from diceaudit.pipeline.lock import clear_scratch, new_run_name, sweep, take_lock
from diceaudit.pipeline.ordering import make_order
from diceaudit.pipeline.receipt import RECEIPT, last_receipt, standing_receipt
from diceaudit.sources.discover import printable
from diceaudit.workspace import RUNS

REQUEST_VARIABLE = "DICEAUDIT_REQUEST"
"""Set by `diceaudit run` to the name of a run whose request it has saved. It holds the lock."""
MAX_WORKERS = 64


class Launch:
    """One start of Snakemake. Nothing is written until `begin`, so a dry run changes nothing."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow, self._config = workflow, config
        self._from_cli = os.environ.pop(REQUEST_VARIABLE, None)
        self._run = Run(RUNS / (self._from_cli or new_run_name()))
        self._order: Order | None = None
        self._target: Path | None = None
        self._lock: IO[str] | None = None

    def target(self, _wildcards: object) -> str:
        """The last receipt if it still stands; else that of a new run."""
        if self._target is None:
            order = self._make_order()
            forced = self._workflow.dag_settings.forceall or self._workflow.dag_settings.forcerun
            if forced or not standing_receipt(Path(), order):
                self._order = order
            self._target = self._run.folder / "publish.json" if self._order else RECEIPT
        return str(self._target)

    def begin(self) -> None:
        if self._order is None:  # Another target was asked for.
            return
        if not self._from_cli:
            self._lock = take_lock(Path())
            sweep(Path())
        self._run.folder.mkdir(exist_ok=True)
        self._run.save("order", self._order)

    def end(self, succeeded: bool) -> None:
        """Under bare Snakemake, tidies up and says what `diceaudit run` would say."""
        if self._order is None or self._from_cli:
            return
        clear_scratch(self._run.folder)
        receipt = last_receipt(Path())
        if succeeded and receipt:
            lines = [*receipt.warnings, receipt.failure, receipt.headline, "See reports/audit.html"]
            print(*map(printable, filter(None, lines)), sep="\n", file=sys.stderr)

    def _make_order(self) -> Order:
        overrides = dict(self._config)
        resources = self._workflow.resource_settings
        local = self._workflow.local_exec
        workers = min((resources.cores if local else resources.nodes) or 1, MAX_WORKERS)
        try:
            request = self._run.load("request", Request) if self._from_cli else Request()
            return make_order(Path(), request, overrides, workers)
        except InputError as error:
            print(f"diceaudit: {error}", file=sys.stderr)
            raise SystemExit(2) from error


def read_threads(survey: str) -> list[int]:
    return Run(Path(survey).parent).read_threads()


def score_shards(merge: str) -> int:
    return len(loads(Changes, Path(merge).read_text()).score_shards)
