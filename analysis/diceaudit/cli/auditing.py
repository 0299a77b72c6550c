"""What `run` and `demo` say when they are done."""

import shutil
import sys
import textwrap

from diceaudit.pipeline.dag import Outcome
from diceaudit.pipeline.freshness import Published, no_new_games
from diceaudit.pipeline.run_folder import Saved
from diceaudit.sources.discover import printable
from diceaudit.wording import count, in_sessions, listing


def tell(outcome: Outcome) -> None:
    workspace, published, before, printed, said = outcome
    print(printed, end="")
    print(said, end="", file=sys.stderr)
    if published is None:
        return
    warnings = list(published.warnings)
    if before and not workspace.demo and _waited_in_vain(before, published):
        warning = f"Warning: {no_new_games(published.saved)}"
        warnings.append(in_sessions(warning) if published.only_sessions else warning)
    warnings += absences(published.saved)
    for warning in warnings:
        print(printable(warning), file=sys.stderr)
    if published == before:
        print("Nothing has changed since the last run, so the reports stand.")
    elif not workspace.demo:
        print(_arrivals(published.saved, published.only_sessions))
        for change in published.changes:
            print(f"  {printable(change)}")
    print(
        "", _wrapped(f"Verdict: {published.verdict}. {printable(published.headline)}"), "", sep="\n"
    )
    for paragraph in published.explanation:
        print(_wrapped(printable(paragraph)), end="\n\n")
    for label, name in [
        ("Report", "audit.html"),
        ("PDF", "audit.pdf"),
        ("Findings", "findings.json"),
        ("History", "index.html"),
    ]:
        print(f"  {label:<9}{printable(str(workspace.reports / name))}")


def absences(saved: Saved) -> list[str]:
    warning = (
        f"Warning: The store keeps {count(saved.absent_games, 'game')} that the database no longer "
        "gives. If the query now leaves games out or names them otherwise, run again with --prune."
    )
    return [warning] if saved.absent_games else []


def _waited_in_vain(before: Published, now: Published) -> bool:
    """A run that moves the verdict by a correction or a setting was not waiting for new ones."""
    mended = now.headline != before.headline and not now.saved.stale
    return before.saved.last_arrival == now.saved.last_arrival and not mended


def _wrapped(text: str) -> str:
    """Logs get whole lines, which can be searched."""
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(text, width, break_on_hyphens=False) if sys.stdout.isatty() else text


def _arrivals(saved: Saved, only_sessions: bool) -> str:
    sources = {"file": saved.files_read, "database": saved.databases_read}
    read = [count(number, what) for what, number in sources.items() if number]
    if not read:
        return "No file is new or changed."
    if only_sessions:  # The store counts each kind of dice in a session, which no reader would.
        news = saved.new_games or saved.grown_games or saved.replaced_games
        return f"Read {listing(read)}{'' if news else ', with no new rolls'}."
    others = {
        "extended": saved.grown_games,
        "replaced": saved.replaced_games,
        "pruned": saved.pruned_games,
        "already known": saved.known_games,
    }
    parts = [count(saved.new_games, "new game")]
    parts += [f"{games:,} {what}" for what, games in others.items() if games]
    return f"Read {listing(read)}: {listing(parts)}."
