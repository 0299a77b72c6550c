"""One writer at a time in a work folder. The system frees the lock when its holder dies."""

import fcntl
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from diceaudit.errors import InputError
from diceaudit.workspace import RUNS

_RUN_PREFIX = "run-"


def take_lock(root: Path) -> IO[str]:
    """Waits for the lock, which is held until the returned file is closed."""
    try:
        (root / RUNS).mkdir(parents=True, exist_ok=True)
        lock = (root / RUNS / "lock").open("a")
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(
            f"{root} cannot be the work folder: {error.strerror} ({error.filename}). "
            "Choose another with --workdir."
        ) from error
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        message = f"Another run is going in {root.absolute()}. Waiting for it to finish."
        print(message, file=sys.stderr, flush=True)
        fcntl.flock(lock, fcntl.LOCK_EX)
    return lock


def is_locked(root: Path) -> bool:
    try:
        with (root / RUNS / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def new_run_name() -> str:
    return f"{_RUN_PREFIX}{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"


@contextmanager
def scratch_folder(root: Path) -> Iterator[Path]:
    """On the store's file system, and swept up by the next run if this process is killed."""
    folder = root / RUNS / new_run_name()
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_scratch(folder: Path) -> None:
    """Frees the disk of all that a run made but its logs."""
    for scratch in folder.glob("*"):
        if scratch.is_file():
            scratch.unlink(missing_ok=True)
        elif scratch.name != "logs":
            shutil.rmtree(scratch, ignore_errors=True)


def sweep(root: Path) -> None:
    """Removes the folders of earlier runs. Call it with the lock held.

    Each is renamed first, so that a job which outlived its run can no longer move anything from
    there into the store or the reports.
    """
    for folder in (root / RUNS).glob(f"{_RUN_PREFIX}*"):
        folder.rename(folder.with_name(f"swept-{secrets.token_hex(4)}"))
    for folder in (root / RUNS).glob("swept-*"):
        shutil.rmtree(folder, ignore_errors=True)
