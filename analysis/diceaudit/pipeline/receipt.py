"""The last run's receipt, which says whether running again would change anything.

Snakemake deletes a job's outputs before it runs the job, so the store and the reports cannot be
outputs. Each run makes a receipt instead, which stands until something that it covers changes.
"""

import hashlib
import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from diceaudit import __version__
from diceaudit.config import Schedule
from diceaudit.pipeline.handover import Order, Saved, dumps, loads
from diceaudit.pipeline.ordering import stamp
from diceaudit.tallies.version import scoring_key
from diceaudit.workspace import RUNS, Workspace

RECEIPT = RUNS / "receipt.json"
REPORTS = ("audit.html", "audit.pdf", "findings.json")


@dataclass(frozen=True)
class Receipt:
    run: str
    fingerprint: str
    saved: Saved
    verdict: str
    headline: str
    explanation: tuple[str, ...]
    changes: tuple[str, ...]
    warnings: tuple[str, ...]
    failure: str = ""
    """Why the on-change command failed. The next run tries it again."""


def fingerprint(root: Path, order: Order) -> str:
    workspace = Workspace(root, order.request.demo)
    reports = (workspace.reports / name for name in (*REPORTS, "tables", "index.html"))
    outputs = [workspace.store, root / order.schedule.metrics_file, *reports]
    parts = [__version__, scoring_key(order.settings), dumps(replace(order, workers=1))]
    parts += [stamp(output)[0] for output in outputs]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def last_receipt(root: Path) -> Receipt | None:
    try:
        return loads(Receipt, (root / RECEIPT).read_text())
    except (OSError, ValueError):
        return None


def standing_receipt(root: Path, order: Order) -> Receipt | None:
    receipt = last_receipt(root)
    if not receipt or receipt.failure or receipt.fingerprint != fingerprint(root, order):
        return None
    gone_stale = not receipt.saved.stale and is_stale(receipt.saved.last_arrival, order.schedule)
    return None if gone_stale else receipt


def is_stale(last_arrival: float, schedule: Schedule) -> bool:
    return time.time() - last_arrival > schedule.stale_after_hours * 3600


def no_new_games(saved: Saved) -> str:
    since = datetime.fromtimestamp(saved.last_arrival, UTC)
    return (
        f"No new games have arrived since {since:%Y-%m-%d %H:%M} UTC. The verdict says nothing "
        "about games played after that. If there were some, check the export."
    )
