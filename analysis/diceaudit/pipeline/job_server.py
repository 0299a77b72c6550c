"""Starts a run's local jobs by forking one process, so that each library is imported once.

Imports are most of a small job. Each job is still a process of its own, with its own log and exit
status, and dies with the command that Snakemake started. Where there is no server, as on a
cluster, that command does the job itself.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import NoReturn

from diceaudit.pipeline.groundwork import Groundwork
from diceaudit.pipeline.job_client import ADDRESS_VARIABLE, KILLED_STATUS, STARTED, is_ours

_LONGEST_REQUEST = 1 << 16


@contextmanager
def job_server(folder: str | os.PathLike[str] = ".") -> Iterator[None]:
    """Serves the jobs that this process's children start in `folder`, unless they have a server.

    Forking these libraries is safe only on Linux.
    """
    if sys.platform != "linux" or ADDRESS_VARIABLE in os.environ:
        yield
        return
    name = f"diceaudit-{os.urandom(16).hex()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(f"\0{name}")  # An abstract address leaves no file behind.
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            cwd=folder,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
        )
    os.environ[ADDRESS_VARIABLE] = name
    try:
        with server:  # It ends when its input closes, even if this process is killed.
            yield
    finally:
        del os.environ[ADDRESS_VARIABLE]


def _serve(listener: socket.socket) -> None:
    groundwork, jobs = Groundwork(), []
    while True:
        ready = select.select([listener, sys.stdin], [], [], 0 if groundwork.due else None)[0]
        if sys.stdin in ready:
            break
        if not ready:
            groundwork.do_next()
            continue
        # A request that fails here is closed unanswered, so its sender does the job.
        with suppress(OSError, ValueError), listener.accept()[0] as link:
            if not is_ours(link):
                continue
            request, outputs, _, _ = socket.recv_fds(link, _LONGEST_REQUEST, 2)
            arguments, environment = json.loads(request)
            groundwork.reach(arguments[0])
            if not (job := os.fork()):
                listener.close()
                _do_job(link, outputs, arguments, environment)
            jobs.append(job)
            for output in outputs:
                os.close(output)
    listener.close()
    for job in jobs:
        os.waitpid(job, 0)


def _do_job(
    link: socket.socket, outputs: list[int], arguments: list[str], environment: dict[str, str]
) -> NoReturn:
    def die_with_the_sender() -> None:
        with suppress(OSError):
            link.recv(1)
        os._exit(KILLED_STATUS)

    status = 1
    try:
        for target, output in enumerate(outputs, 1):
            os.dup2(output, target)
        os.environ.update(environment)
        link.send(STARTED)
        Thread(target=die_with_the_sender, daemon=True).start()
        from diceaudit.pipeline.jobs import main

        status = main(*arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        with suppress(OSError):
            link.send(bytes([status]))
        os._exit(status)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # Tearing down the imports would only keep the run waiting.
