"""Starts Snakemake, and keeps its chatter in a log."""

import os
import re
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import IO

from diceaudit.errors import InputError, RunError
from diceaudit.machine import MachineError, MachineFault, fault_in, fault_of_signal
from diceaudit.sources.discover import printable
from diceaudit.workspace import Workspace

_START = (
    "import diceaudit.pipeline.garbage as garbage, runpy; garbage.collect_seldom(); "
    "runpy.run_module('snakemake', run_name='__main__', alter_sys=True)"
)
"""As `-m snakemake`, but a fifth sooner."""
_FLAGS = ["--show-failed-logs", "--scheduler", "greedy", "--nocolor"]
_KEPT_LINES = 5000
_LAST_WORDS = 12
_POLL_SECONDS = 0.1
_STOP_SECONDS = 5


def snakefile() -> Path:
    package = Path(__file__).resolve().parents[1]
    shipped = package / "_workflow" / "Snakefile"
    return shipped if shipped.exists() else package.parents[1] / "Snakefile"


def slurm_arguments() -> list[str]:
    if not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError(
            "--slurm needs the slurm extra. In a checkout: pip install '.[slurm]'; "
            "otherwise: pip install snakemake-executor-plugin-slurm"
        )
    return ["--profile", str(snakefile().parent / "workflow/profiles/slurm")]


def run_snakemake(
    workspace: Workspace,
    arguments: Sequence[str],
    env: Mapping[str, str] | None = None,
    meanwhile: Callable[[], object] = str,
    lock: IO[str] | None = None,
) -> tuple[str, str]:
    """Returns Snakemake's standard output, and the end of its standard error.

    With `lock`, Snakemake holds it too. `meanwhile` is called ten times a second.
    """
    command = [sys.executable, "-P", "-c", _START, "--snakefile", str(snakefile())]
    workspace.log.parent.mkdir(parents=True, exist_ok=True)
    said: deque[bytes] = deque(maxlen=_KEPT_LINES)
    printed: deque[bytes] = deque()
    with (
        workspace.log.open("wb", buffering=0) as log,
        subprocess.Popen(
            [*command, *_FLAGS, *arguments],
            cwd=workspace.root,
            env=os.environ | dict(env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[lock.fileno()] if lock else [],
        ) as process,
        _stopped_with_us(process),
    ):
        listeners = [
            Thread(target=_listen, args=(stream, log, lines), daemon=True)
            for stream, lines in [(process.stdout, printed), (process.stderr, said)]
        ]
        for listener in listeners:
            listener.start()
        while process.poll() is None:
            meanwhile()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        for listener in listeners:
            listener.join(_STOP_SECONDS)
    output = b"".join(said).decode(errors="replace")
    # Snakemake's own copies of the log would pile up, one a night.
    for name in re.findall(r"^Complete log.*/(.+\.snakemake\.log)$", output, re.MULTILINE):
        (workspace.root / ".snakemake/log" / name).unlink(missing_ok=True)
    if process.returncode:
        raise _failure(process.returncode, output, workspace.log)
    return b"".join(printed).decode(errors="replace"), output


def _listen(stream: IO[bytes], log: IO[bytes], said: deque[bytes]) -> None:
    for line in stream:
        said.append(line)
        with suppress(OSError):  # The disk may be full, which is when we most need to hear.
            log.write(line)


def _machine_fault(status: int, output: str) -> MachineFault | None:
    """By how a job ended, or Snakemake itself; else by their last words."""
    statuses = [int(each) for each in re.findall(r"exit status (\d+)\.", output)]
    if told := [MachineFault(each) for each in statuses if each in list(MachineFault)]:
        return told[0]
    if 2 in statuses:  # A job refused the input, and may have quoted anything.
        return None
    signals = [-status, *(each - 128 for each in statuses)]  # As a shell tells of one.
    signals += map(int, re.findall(r"died with <Signals\.\w+: (\d+)>", output))
    return fault_in(output) or next(filter(None, map(fault_of_signal, signals)), None)


def _failure(status: int, output: str, log: Path) -> Exception:
    if fault := _machine_fault(status, output):
        return MachineError(fault)
    lines = [line for line in output.splitlines() if line.strip()]
    if lines and (misuse := lines[-1].partition(": error: ")[2]):
        return InputError(f"Snakemake does not accept what follows `--`: {misuse}")
    if lines and lines[-1].startswith("diceaudit: "):
        return InputError(lines[-1].removeprefix("diceaudit: "))
    cause = [line for line in lines if _names_an_error(line)][:1] or lines[-_LAST_WORDS:]
    shown = "".join(f"  {printable(line.strip())}\n" for line in cause)
    return RunError(
        f"The run failed.\n{shown}"
        f"The store and the last reports are whole. The details are in {log}."
    )


def _names_an_error(line: str) -> bool:
    name, colon, message = line.partition(": ")
    return bool(colon and message and " " not in name and name.endswith(("Error", "Exception")))


@contextmanager
def _stopped_with_us(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Ctrl-C or SIGTERM stops the jobs too. They are safe to stop at any moment."""
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        if process.poll() is None:
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            process.kill()
