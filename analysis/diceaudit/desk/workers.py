"""The processes that answer, and the bounded queue in front of them."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

from diceaudit.desk import jobs, limits
from diceaudit.desk.access import TOKEN_VARIABLE
from diceaudit.desk.limits import DeskError

BUSY = "The desk is busy with other tickets. Try again in a few seconds."


class DeskWorker:
    """One process, for one thread at a time."""

    def __init__(self, workdir: Path, config: Path | None) -> None:
        self._folder = workdir, config
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def launch(self) -> None:
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        environment.pop(TOKEN_VARIABLE, None)
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                # Without -P, a file in the current folder could stand in for a module.
                [sys.executable, "-P", "-m", "diceaudit.desk.worker", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env=environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the desk, which lets tickets finish.
            )
        self._pipe.send(self._folder)

    def warm_up(self) -> None:
        self.do(jobs.warm_up, (), limits.SECONDS_TO_COMPILE)

    def do(self, job: jobs.DeskJob, arguments: tuple[Any, ...], seconds: float) -> Any:
        assert self._process
        try:
            self._pipe.send((job, arguments, seconds))
            outcome = self._pipe.recv()
        except (EOFError, OSError):
            if self._process.wait() != -signal.SIGALRM:
                raise DeskError(503, "The desk's worker was stopped. Try again.") from None
            raise DeskError(
                422,
                f"This ticket was stopped after {seconds:g} seconds of work, which is the desk's "
                "limit. Ask about fewer rolls or claims, or have it run with `diceaudit ticket`.",
            ) from None
        if isinstance(outcome, DeskError):
            raise outcome
        return outcome

    def stop(self) -> None:
        """It only reads, so there is nothing to wait for."""
        if self._process:
            self._process.kill()
            self._process.wait()


class DeskWorkers:
    def __init__(self, workdir: Path, config: Path | None, count: int) -> None:
        self.seconds = limits.SECONDS
        self._all = [DeskWorker(workdir, config) for _ in range(count)]
        # The last to be used has the most in its caches.
        self._idle = LifoQueue[DeskWorker]()
        self._places = threading.Semaphore(count + limits.MOST_WAITING)
        self._launching, self._stopped = threading.Lock(), False

    def start(self) -> None:
        """Returns once every worker is warm."""
        for worker in self._all:
            worker.launch()
        threads = ThreadPoolExecutor(len(self._all))
        try:
            list(threads.map(DeskWorker.warm_up, self._all))
        finally:
            threads.shutdown(wait=False)  # After Ctrl-C, they end only when `stop` is called.
        for worker in self._all:
            self._idle.put(worker)

    def stop(self) -> None:
        with self._launching:
            self._stopped = True
            for worker in self._all:
                worker.stop()

    def do(self, job: jobs.DeskJob, *arguments: Any) -> Any:
        """Blocks until a worker has done the job."""
        if not self._places.acquire(blocking=False):
            raise DeskError(503, BUSY)
        try:
            worker = self._take()
            try:
                return worker.do(job, arguments, self.seconds)
            finally:
                self._hand_back(worker)
        finally:
            self._places.release()

    def _take(self) -> DeskWorker:
        try:
            worker = self._idle.get(timeout=limits.SECONDS_WAITING)
        except Empty:
            raise DeskError(503, BUSY) from None
        if not worker.alive:
            self._revive(worker)
        return worker

    def _hand_back(self, worker: DeskWorker) -> None:
        def replace() -> None:
            self._revive(worker)
            self._idle.put(worker)

        if worker.alive:
            self._idle.put(worker)
        else:
            threading.Thread(target=replace, daemon=True).start()

    def _revive(self, worker: DeskWorker) -> None:
        """If this fails, the worker's next job says so, and tries again."""
        with suppress(DeskError, OSError):
            with self._launching:
                if self._stopped:
                    return
                worker.launch()
            worker.warm_up()
