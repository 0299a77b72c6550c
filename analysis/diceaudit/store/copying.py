"""Copies the store for a revision. That is the one cost of a night that grows with its bytes.

So a run begins the copy at once, and reads and scores its records meanwhile.
"""

import fcntl
import os
import shutil
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread
from typing import BinaryIO

_CHUNK = 64 << 20
_UNFINISHED = "ahead.part"


def copy_store(store: Path, draft: Path) -> None:
    """Takes the copy that was begun in the draft's folder, if it is of the store as it is now."""
    with suppress(FileNotFoundError), draft.with_name(_UNFINISHED).open("rb") as unfinished:
        fcntl.flock(unfinished, fcntl.LOCK_SH)
    with store.open("rb") as source:
        try:
            draft.with_name(_finished(source)).replace(draft)
        except FileNotFoundError:
            for useless in draft.parent.glob("ahead.*"):
                useless.unlink()
            with draft.open("wb") as target:
                _copy(source, target)


def begin_copy(store: Path, scratch: Path) -> None:
    """It is only a head start: whatever goes wrong is left for `copy_store` to meet and report."""
    with suppress(OSError), ExitStack() as files:
        # Reading the records needs room too, and may show that the store need not change.
        if shutil.disk_usage(scratch).free < 2 * store.stat().st_size:
            return
        source = files.enter_context(store.open("rb"))
        target = files.enter_context((scratch / _UNFINISHED).absolute().open("wb"))
        fcntl.flock(target, fcntl.LOCK_EX)
        with suppress(RuntimeError):  # No thread can be started.
            Thread(target=_copy_ahead, args=(source, target), daemon=True).start()
            files.pop_all()


def _copy_ahead(source: BinaryIO, target: BinaryIO) -> None:
    unfinished = Path(target.name)
    with suppress(OSError), source:
        with target:
            finished = unfinished.with_name(_finished(source))
            _copy(source, target)
            os.fsync(target.fileno())  # A late write error is told once, so nobody else would hear.
            unfinished.rename(finished)
        # Whoever closes the old store last waits for its space to be freed. Let that be us.
        while os.fstat(source.fileno()).st_nlink and any(finished.parent.glob("*.duckdb")):
            time.sleep(0.2)


def _finished(store: BinaryIO) -> str:
    state = os.fstat(store.fileno())
    return f"ahead.{state.st_ino}-{state.st_size}-{state.st_mtime_ns}-{state.st_ctime_ns}.duckdb"


def _copy(source: BinaryIO, target: BinaryIO) -> None:
    """Where the file system lets files share blocks, as XFS and Btrfs do, it takes no time."""
    done = 0
    with suppress(OSError, AttributeError):  # If that was a fault, the plain way meets it too.
        while size := os.copy_file_range(source.fileno(), target.fileno(), _CHUNK, done, done):
            os.posix_fadvise(target.fileno(), done, size, os.POSIX_FADV_DONTNEED)  # Starts writing.
            done += size
    source.seek(done)
    target.seek(done)
    shutil.copyfileobj(source, target)
    target.flush()
