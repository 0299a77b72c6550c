"""The last step: puts a run's reports in place, keeps a dated copy, and tells whoever listens."""

import filecmp
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from diceaudit import wording
from diceaudit.finding import to_json
from diceaudit.findings.audit.model import Audit
from diceaudit.pipeline.announce import announce
from diceaudit.pipeline.handover import Run, Saved, dumps
from diceaudit.pipeline.history import RunSummary, summarise
from diceaudit.pipeline.index_page import index_page
from diceaudit.pipeline.metrics import to_metrics
from diceaudit.pipeline.receipt import RECEIPT, REPORTS, Receipt, fingerprint, no_new_games
from diceaudit.report.html import to_html
from diceaudit.store.durable import flush, write_whole
from diceaudit.store.ledger import GameProblem, Ledger, Listing

_FOLDER_NAME = "%Y-%m-%dT%H%M%SZ"
_NAMED_IN_WARNINGS = 5


def publish(run: Run) -> None:
    order, saved = run.order(), run.load("save", Saved)
    reports = order.workspace.reports
    audit = Audit.model_validate_json((run.folder / "findings.json").read_bytes())
    history = _read_history(reports, audit.simulated)
    last = max(history, default=None)
    is_news = not last or not _same(run.folder / "findings.json", reports / last / "findings.json")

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

    for old in sorted(history)[: -order.schedule.keep_reports]:
        shutil.rmtree(reports / old)
        del history[old]
    summary = history[max(history)]
    notices = [no_new_games(saved)] if saved.stale else []
    write_whole(reports / "index.html", to_html(index_page(audit.title, history, notices)))
    write_whole(Path(order.schedule.metrics_file), to_metrics(summary, saved.last_arrival))
    receipt = Receipt(
        run=run.folder.name,
        fingerprint=fingerprint(Path(), order),
        saved=saved,
        verdict=audit.verdict,
        headline=audit.headline,
        explanation=tuple(_explanation(audit)),
        changes=tuple(summary.changes if is_news else ()),
        warnings=tuple(_warnings(audit.records.ledger)),
        failure=announce(order.workspace, summary, order.schedule.on_change),
    )
    write_whole(RECEIPT, dumps(receipt))
    run.save("publish", receipt)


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
        if not _same(staged / name, reports / name):
            (staged / name).replace(reports / name)
    for file in (reports / "tables").glob("*.csv"):
        if f"tables/{file.name}" not in tables:
            file.unlink()
    flush(reports)


def _same(new: Path, old: Path) -> bool:
    return old.is_file() and filecmp.cmp(new, old, shallow=False)


def _explanation(audit: Audit) -> list[str]:
    """A few lines for the terminal on the leading cohorts, of which alarms come first."""
    lines = []
    for cohort in audit.cohorts[:_NAMED_IN_WARNINGS]:
        found = cohort.diagnosis
        why = [found.what_is_off, found.explanation, found.when] if found else [cohort.rules_out]
        size = f"{wording.count(cohort.games, *cohort.unit)}, {wording.count(cohort.rolls, 'roll')}"
        lines.append(" ".join(filter(None, [f"{cohort.label} ({size}): {cohort.verdict}.", *why])))
    if assumed := sum(cohort.assumed_games for cohort in audit.cohorts):
        lines.append(
            f"No rule was named for {wording.count(assumed, 'game')}, so independent dice were "
            "assumed. If that is wrong, run again with --rule."
        )
    return lines


def _warnings(ledger: Ledger) -> list[str]:
    warnings = [f"Skipped: {file.reason}" for file in ledger.unreadable.items[:_NAMED_IN_WARNINGS]]
    warnings += _others(ledger.unreadable.count - len(warnings), "unreadable file")
    warnings += _about_games("Set aside", ledger.set_aside, "game set aside", "games set aside")
    return warnings + _about_games("Conflict", ledger.conflicts, "conflict", "conflicts")


def _about_games(heading: str, problems: Listing[GameProblem], one: str, many: str) -> list[str]:
    lines = [
        f"{heading}: game {each.game_id} ({', '.join(filter(None, (each.file, each.place)))}). "
        f"{each.reason}"
        for each in problems.items[:_NAMED_IN_WARNINGS]
    ]
    return lines + _others(problems.count - len(lines), one, many)


def _others(count: int, one: str, many: str = "") -> list[str]:
    counted = wording.count(count, f"more {one}", many and f"more {many}")
    return [f"... and {counted}; see the report."] if count else []
