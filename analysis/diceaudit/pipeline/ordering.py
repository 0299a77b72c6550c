"""Turns a request into an order: loads the settings and finds the files. Changes nothing."""

import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from diceaudit.config import Settings, load_settings
from diceaudit.pipeline.handover import FoundFile, Order, Request
from diceaudit.sources.discover import STANDARD_INPUT, find_files, save_standard_input
from diceaudit.workspace import Workspace

DEMO_SETTINGS = Settings(title="Dice audit of a simulated season", simulated=True)


def make_order(
    root: Path, request: Request, overrides: Mapping[str, Any] | None = None, workers: int = 1
) -> Order:
    root = root.resolve()
    workspace = Workspace(root, request.demo)
    config = Path(request.config) if request.config else None
    settings = DEMO_SETTINGS if request.demo else load_settings(config, root, overrides)
    if settings.side_table:
        from diceaudit.sources.side_table import read_side_table  # Slow to import.

        read_side_table(settings.side_table)  # So that a fault in it stops the run before any work.
    inbox = [workspace.inbox] if workspace.inbox.exists() else []
    # Someone who names the work folder itself means its records, not what diceaudit wrote there.
    metrics = root / settings.schedule.metrics_file
    ours = {
        workspace.store,
        workspace.announced,
        *workspace.data.glob("*.log"),
        root / "config.yaml",
        config,
        metrics,
        settings.side_table and Path(settings.side_table).resolve(),
    }
    our_folders = [workspace.reports, Workspace(root, demo=True).data]
    if Workspace(root / "demo", demo=True).store.exists():
        our_folders.append(root / "demo")
    named = [Path(record) for record in request.records]
    skipped = tuple(
        f"{folder}{os.sep}"
        for folder in our_folders
        if not any(record.is_relative_to(folder) for record in named)
    )
    files = [
        FoundFile(str(file.path).removeprefix(f"{root}{os.sep}"), file.name, *stamp(file.path))
        for file in find_files(named or inbox)
        if file.path not in ours and not str(file.path).startswith(skipped)
    ]
    return Order(request, settings, settings.schedule, tuple(files), workers)


def check_named(records: Sequence[Path]) -> None:
    find_files(record for record in records if not os.path.isdir(record))  # noqa: PTH112


def settle_named(record: Path, root: Path) -> Path:
    """Where jobs can find a record. What is piped in is kept under a name made from its bytes."""
    if str(record) != STANDARD_INPUT and (record.is_dir() or record.is_file()):
        if record.is_relative_to("/dev"):  # Such as /dev/stdin, which is each job's own.
            return record.resolve()
        return record.parent.resolve() / record.name if record.name != ".." else record.resolve()
    folder = Workspace(root.resolve()).data / "piped"
    folder.mkdir(exist_ok=True)
    draft = folder / ".draft"
    if str(record) == STANDARD_INPUT:
        save_standard_input(draft)
    else:
        with record.open("rb") as pipe, draft.open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
    with draft.open("rb") as copy:
        return draft.replace(
            folder / f"stdin-{hashlib.file_digest(copy, 'sha256').hexdigest()[:12]}"
        )


def stamp(path: Path) -> tuple[str, int]:
    """Text that changes whenever the file does, and its size. Empty if there is no such file."""
    try:
        states = [part.stat() for part in parts_of(path)]
    except OSError:
        return "", 0
    # Copying tools restore mtime, but nothing restores ctime.
    times = (f"{state.st_size}:{state.st_mtime_ns}:{state.st_ctime_ns}" for state in states)
    return " ".join(times), sum(state.st_size for state in states)


def parts_of(path: Path) -> list[Path]:
    """The file, and the write-ahead log that holds the latest rows of a live SQLite database."""
    log = f"{path}-wal"
    return [path, Path(log)] if os.path.isfile(log) and os.path.getsize(log) else [path]  # noqa: PTH113, PTH202 - unlike pathlib, isfile never raises
