"""A worker's process: `python -m diceaudit.desk.worker SOCKET`. It ends when the desk does."""

import gc
import signal
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from diceaudit.desk.folder import OpenFolder
from diceaudit.desk.jobs import DeskJob
from diceaudit.desk.limits import SECONDS_TO_COMPILE, DeskError
from diceaudit.errors import InputError, NotFoundError, RunError
from diceaudit.machine import machine_faults
from diceaudit.pipeline.compiling import on_compiling

IDLE_SECONDS = 300
"""Then the store is let go: a replaced one fills the disk, and may hold a forgotten player."""


def work(desk: Connection) -> None:
    folder = OpenFolder(*desk.recv())
    desk.send(outcome(folder, *desk.recv()))
    gc.freeze()  # The first job's objects are mostly those of imports.
    while True:
        if not desk.poll(IDLE_SECONDS):
            folder.close()
        desk.send(outcome(folder, *desk.recv()))


def outcome(folder: OpenFolder, job: DeskJob, arguments: tuple[Any, ...], seconds: float) -> Any:
    """What the job returns, or the `DeskError` to raise."""
    service = None
    allow(SECONDS_TO_COMPILE)
    try:
        with machine_faults(), on_compiling(lambda: allow(SECONDS_TO_COMPILE)):
            service = folder.service()
            allow(seconds)
            return job(service, *arguments)
    except InputError as error:
        if service is None:
            return DeskError(503, f"The desk cannot use its work folder. {error}")
        return DeskError(404 if isinstance(error, NotFoundError) else 422, str(error))
    except RunError as error:
        folder.close()
        return DeskError(503, str(error))
    except Exception:
        traceback.print_exc()
        folder.close()
        return DeskError(500, "The desk failed on this request. Its log has the details.")
    finally:
        allow(0)


def allow(seconds: float) -> None:
    """Left unhandled, the alarm ends the process, even inside a kernel or with the desk gone."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    with suppress(EOFError, ConnectionError):
        work(Connection(int(sys.argv[1])))
