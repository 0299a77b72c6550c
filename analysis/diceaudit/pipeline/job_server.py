"""Starts a run's local jobs by forking one process, so that each library is imported once.

Imports are most of a small job. Each job is still a process of its own, with its own log and exit
status, and dies with the command that Snakemake started. Where there is no server, as on a
cluster, that command does the job itself.
"""

import gc
import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Thread
from typing import NoReturn

_ADDRESS_VARIABLE = "DICEAUDIT_JOB_SERVER"
_IMPORTS = {
    "survey": ("pandas", "diceaudit.pipeline.jobs", "diceaudit.pipeline.survey"),
    "read": ("diceaudit.pipeline.read",),
    "merge": ("diceaudit.pipeline.merge",),
    "score": ("diceaudit.pipeline.score", "numba.np.arraymath"),
    "save": ("diceaudit.pipeline.save",),
    "analyse": ("diceaudit.pipeline.analyse",),
    "findings": (),
    "render": ("diceaudit.pipeline.render", "diceaudit.report.svg"),
    "publish": ("diceaudit.pipeline.publish",),
}
"""In the order of the steps. Arrow and DuckDB import pandas on first use, so every job needs it."""
_STARTED, _KILLED_STATUS, _LONGEST_REQUEST = b"+", 137, 1 << 16


@contextmanager
def job_server() -> Iterator[None]:
    """Serves the jobs that this process starts. Forking these libraries is safe only on Linux."""
    if sys.platform != "linux":
        yield
        return
    name = f"diceaudit-{os.urandom(16).hex()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(f"\0{name}")  # An abstract address leaves no file behind.
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
        )
    os.environ[_ADDRESS_VARIABLE] = name
    try:
        with server:  # It ends when its input closes, even if this process is killed.
            yield
    finally:
        del os.environ[_ADDRESS_VARIABLE]


def run_on_server(arguments: Sequence[str]) -> int | None:
    """The job's exit status, or None if no server took it."""
    name = os.environ.pop(_ADDRESS_VARIABLE, None)
    if name is None:
        return None
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as link:
        try:
            link.connect(f"\0{name}")
            if not _is_ours(link):
                return None
            socket.send_fds(link, [json.dumps([arguments, dict(os.environ)]).encode()], [1, 2])
            if link.recv(1) != _STARTED:
                return None
        except OSError:
            return None
        if status := link.recv(1):
            return status[0]
    print("The job was killed, perhaps for want of memory.", file=sys.stderr)
    return _KILLED_STATUS


def _is_ours(link: socket.socket) -> bool:
    _, user, _ = struct.unpack("3i", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return bool(user == os.geteuid())


def _serve(listener: socket.socket) -> None:
    steps, jobs = list(_IMPORTS), []
    _import_for(steps[0])
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        # A request that fails here is closed unanswered, so its sender does the job.
        with suppress(OSError, ValueError), listener.accept()[0] as link:
            if not _is_ours(link):
                continue
            request, outputs, _, _ = socket.recv_fds(link, _LONGEST_REQUEST, 2)
            arguments, environment = json.loads(request)
            _import_for(arguments[0])
            if not (job := os.fork()):
                listener.close()
                _do_job(link, outputs, arguments, environment)
            jobs.append(job)
            for output in outputs:
                os.close(output)
            link.close()
            for following in steps[steps.index(arguments[0]) + 1 :][:1]:
                _import_for(following)
    for job in jobs:
        os.waitpid(job, 0)


def _import_for(step: str) -> None:
    """What fails here fails again in the job, where it is logged."""
    gc.disable()
    for module in _IMPORTS[step]:
        with suppress(Exception):
            import_module(module)
    # What imports create lives to the end, so collections need not look at it again.
    gc.freeze()
    gc.enable()


def _do_job(
    link: socket.socket, outputs: list[int], arguments: list[str], environment: dict[str, str]
) -> NoReturn:
    def die_with_the_sender() -> None:
        with suppress(OSError):
            link.recv(1)
        os._exit(_KILLED_STATUS)

    status = 1
    try:
        for target, output in enumerate(outputs, 1):
            os.dup2(output, target)
        os.environ.update(environment)
        link.send(_STARTED)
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
    os._exit(0)  # Tearing down the imports would only keep Snakemake waiting.
