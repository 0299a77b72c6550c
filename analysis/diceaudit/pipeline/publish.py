"""The last step: puts a run's reports in place, keeps a dated copy, and tells whoever listens."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from diceaudit.finding import to_json
from diceaudit.pipeline.announce import announce
from diceaudit.pipeline.freshness import (
    PUBLISHED,
    REPORTS,
    Published,
    no_new_games,
    reports_fingerprint,
    saved_by,
)
from diceaudit.pipeline.history import RunSummary, summarise
from diceaudit.pipeline.index_page import index_page
from diceaudit.pipeline.metrics import to_metrics
from diceaudit.pipeline.run_folder import Run, dumps
from diceaudit.report.html import to_html
from diceaudit.store.durable import flush, same_files, write_whole
from diceaudit.verdict.messages import explanation, record_warnings
from diceaudit.verdict.model import Audit

_FOLDER_NAME = "%Y-%m-%dT%H%M%SZ"


def publish(run: Run) -> None:
    inputs, saved = run.inputs(), saved_by(run)
    reports = inputs.workspace.reports
    audit = Audit.model_validate_json((run.folder / "findings.json").read_bytes())
    history = _read_history(reports, audit.simulated)
    last = max(history, default=None)
    is_news = not last or not same_files(
        run.folder / "findings.json", reports / last / "findings.json"
    )

    # All that needs room on the disk is written first, so that only renaming is left to do.
    staging = reports / f".{run.folder.name}"
    for abandoned in reports.glob(".run-*"):
        shutil.rmtree(abandoned)
    try:
        _stage(run.folder, staging / "current", tables=True)
        if is_news:
            before = history[last] if last else None
            summary = summarise(audit, _next_moment(before), before)
            _stage(run.folder, staging / "dated")
            write_whole(staging / "dated/summary.json", to_json(summary))
            last = f"history/{summary.made_at:{_FOLDER_NAME}}"
            history[last] = summary
            (reports / "history").mkdir(exist_ok=True)
            (staging / "dated").rename(reports / last)
        _swap_in(staging / "current", reports)
    finally:
        shutil.rmtree(staging, ignore_errors=True)

    for old in sorted(history)[: -inputs.schedule.keep_reports]:
        shutil.rmtree(reports / old)
        del history[old]
    summary = history[max(history)]
    notices = [no_new_games(saved)] if saved.stale else []
    write_whole(reports / "index.html", to_html(index_page(audit.title, history, notices)))
    write_whole(Path(inputs.schedule.metrics_file), to_metrics(summary, saved.last_arrival))
    published = Published(
        run=run.folder.name,
        fingerprint=reports_fingerprint(inputs),
        saved=saved,
        verdict=audit.verdict,
        headline=audit.headline,
        explanation=tuple(explanation(audit)),
        changes=tuple(summary.changes if is_news else ()),
        warnings=tuple(record_warnings(audit.records.ledger)),
        failure=announce(inputs.workspace, summary, inputs.schedule.on_change),
    )
    write_whole(PUBLISHED, dumps(published))
    run.save("publish", published)


def _read_history(reports: Path, simulated: bool) -> dict[str, RunSummary]:
    """By folder, oldest first. A demo's reports give way to real ones."""
    history = {}
    for file in sorted(reports.glob("history/*/summary.json")):
        try:
            summary = RunSummary.model_validate_json(file.read_bytes())
        except ValueError:
            continue  # Not ours to judge, nor to delete.
        if summary.simulated and not simulated:
            shutil.rmtree(file.parent)
        else:
            history[f"history/{file.parent.name}"] = summary
    return history


def _next_moment(before: RunSummary | None) -> datetime:
    """Now, unless that is not after the last run, as folders must sort in the order of runs."""
    now = datetime.now(UTC).replace(microsecond=0)
    return max(now, before.made_at + timedelta(seconds=1)) if before else now


def _stage(made: Path, folder: Path, tables: bool = False) -> None:
    folder.mkdir(parents=True)
    for name in REPORTS:
        shutil.copyfile(made / name, folder / name)
        flush(folder / name)
    if tables:
        shutil.copytree(made / "tables", folder / "tables")


def _swap_in(staged: Path, reports: Path) -> None:
    """Files that have not changed are left alone, for whatever watches them."""
    tables = {f"tables/{file.name}" for file in (staged / "tables").iterdir()}
    (reports / "tables").mkdir(exist_ok=True)
    for name in (*sorted(tables), *REPORTS):
        if not same_files(staged / name, reports / name):
            (staged / name).replace(reports / name)
    for file in (reports / "tables").glob("*.csv"):
        if f"tables/{file.name}" not in tables:
            file.unlink()
    flush(reports)
