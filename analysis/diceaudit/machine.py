"""Tells a fault of the machine from a fault of the input, however it was raised or wrapped.

Readers turn whatever goes wrong into an `InputError`. So whatever would skip a file, remember a
problem or show one to the user first looks at its causes, inside `machine_faults`.
"""

import errno
import os
import re
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from diceaudit.errors import RunError


class MachineFault(IntEnum):
    """Each value is also the exit status of a job, which may have no room to write its log."""

    FILE_SIZE = errno.EFBIG
    DISK_FULL = errno.ENOSPC
    OPEN_FILES = errno.EMFILE
    MEMORY = errno.ENOMEM
    THREADS = errno.EAGAIN
    INPUT_OUTPUT = errno.EIO
    READ_ONLY = errno.EROFS
    SCRATCH = errno.ENOTDIR
    KILLED = errno.EINTR


_ADVICE = {
    MachineFault.FILE_SIZE: (
        "The disk is full as far as diceaudit may use it: a file reached the file size limit",
        "Raise it (`ulimit -f`, or LimitFSIZE under systemd)",
    ),
    MachineFault.DISK_FULL: (
        "The disk is full",
        "A run needs room for a copy of the store and for the new records, unpacked. "
        "Free some space",
    ),
    MachineFault.OPEN_FILES: (
        "There are too many open files",
        "Raise the limit (`ulimit -n`, or LimitNOFILE under systemd)",
    ),
    MachineFault.MEMORY: (
        "diceaudit ran out of memory",
        "Free some memory or raise its limit (`ulimit -v`, or the container's), "
        "or use fewer --cores or smaller files",
    ),
    MachineFault.THREADS: (
        "A thread or process could not be started",
        "Raise the limits on processes and memory (`ulimit -u`, `ulimit -v`), or use fewer --cores",
    ),
    MachineFault.INPUT_OUTPUT: (
        "The system reported an input/output error",
        "Check the disk or the network mount",
    ),
    MachineFault.READ_ONLY: (
        "The file system is read-only",
        "Mount it for writing, or work elsewhere",
    ),
    MachineFault.SCRATCH: (
        "The folder for temporary files is missing or cannot be written",
        "Check that you may write to the work folder, and set TMPDIR to a folder where you may too",
    ),
    MachineFault.KILLED: (
        "A job was killed by a signal, perhaps for want of memory",
        "See the system's log and the limits on memory and time, or use fewer --cores",
    ),
}
_BY_ERRNO = {
    **{
        fault.value: fault
        for fault in MachineFault
        if fault not in (MachineFault.SCRATCH, MachineFault.KILLED)
    },
    errno.EDQUOT: MachineFault.DISK_FULL,
    errno.ENFILE: MachineFault.OPEN_FILES,
    **dict.fromkeys((errno.ESTALE, errno.ETIMEDOUT, errno.ENOTCONN), MachineFault.INPUT_OUTPUT),
}
_BY_WORDS = {
    "Failed to launch worker thread": MachineFault.THREADS,
    "can't start new thread": MachineFault.THREADS,
    **{os.strerror(number): fault for number, fault in _BY_ERRNO.items()},
    "database or disk is full": MachineFault.DISK_FULL,
    "disk I/O error": MachineFault.INPUT_OUTPUT,
    "No usable temporary directory": MachineFault.SCRATCH,
    **dict.fromkeys(
        (
            *("MemoryError", "Out of Memory", "out of memory", "bad_alloc", "emory allocation"),
            *("failed to map segment", "cannot allocate memory"),
        ),
        MachineFault.MEMORY,
    ),
    "terminated abruptly": MachineFault.KILLED,
}
"""DuckDB, Arrow, SQLite, the loader and other processes give only words."""
_QUOTED = re.compile(r"""(?<!\w)'[^'\n]*'|"[^"\n]*\"""")
_WORDY = {
    *("OSError", "ImportError", "RuntimeError", "ArrowException"),
    *("OperationalError", "FatalException"),
}
"""Classes by name, so that no library need be imported. Others may quote a user's values."""
_SENT = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU, signal.SIGBUS)
"""Signals that come from outside, unlike those of a crash."""


class MachineError(RunError, OSError):
    """The machine lacked room, memory or a sound disk. The message gives the remedy.

    Nothing is held against the records, and the same call can be made again.
    """

    def __init__(self, fault: MachineFault, place: str = "") -> None:
        super().__init__()
        self.args, self.errno = (fault, place), int(fault)
        self.fault, self.place = fault, place

    @property
    def advice(self) -> str:
        what, remedy = _ADVICE[self.fault]
        return f"{what}{f' ({self.place})' if self.place else ''}. {remedy}."

    def __str__(self) -> str:
        return (
            f"{self.advice} Then try again: nothing is held against the records, and the store "
            "and the last reports are whole."
        )


@contextmanager
def machine_faults(reading: str = "") -> Iterator[None]:
    """Turns any error that the machine caused into a `MachineError`. `reading` names a record."""
    callers_own = sys.exception()
    try:
        yield
    except Exception as error:
        for cause in _causes(error, callers_own):
            if fault := fault_of(cause):
                place = f"while reading {reading}" if reading else _place(cause)
                if isinstance(error, MachineError) and error.place == place:
                    raise
                raise MachineError(fault, place) from error
        raise


def raise_if_machine(error: Exception) -> None:
    """For a handler that would otherwise carry on without the file."""
    if fault := fault_of(error):
        raise MachineError(fault, _place(error)) from error


def fault_of(error: BaseException) -> MachineFault | None:
    if isinstance(error, MachineError):
        return error.fault
    if isinstance(error, MemoryError):
        return MachineFault.MEMORY
    if isinstance(error, OSError) and error.errno:
        callers = (frame.f_globals for frame, _ in traceback.walk_tb(error.__traceback__))
        in_scratch = any(each.get("__name__") == "tempfile" for each in callers)
        return _BY_ERRNO.get(error.errno, MachineFault.SCRATCH if in_scratch else None)
    is_wordy = any(kind.__name__ in _WORDY for kind in type(error).__mro__)
    # Arrow's errors about a value are ValueErrors, and quote it.
    return fault_in(str(error)) if is_wordy and not isinstance(error, ValueError) else None


def fault_in(words: str) -> MachineFault | None:
    """What a library or a failed process said, less the names and values that it quoted."""
    words = _QUOTED.sub("", words)
    return next((fault for sign, fault in _BY_WORDS.items() if sign in words), None)


def fault_of_signal(number: int) -> MachineFault | None:
    if number == signal.SIGXFSZ:
        return MachineFault.FILE_SIZE
    return MachineFault.KILLED if number in _SENT else None


def _causes(error: BaseException | None, stop: BaseException | None) -> Iterator[BaseException]:
    seen = {id(stop)}
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _place(error: BaseException) -> str:
    if isinstance(error, MachineError):
        return error.place
    name = (error.filename2 or error.filename) if isinstance(error, OSError) else None
    return f"at {os.fsdecode(name)!r}" if isinstance(name, str | bytes | os.PathLike) else ""
