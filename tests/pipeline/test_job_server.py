"""A job that the server forks behaves as one that was started on its own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from importlib import import_module
from itertools import chain
from pathlib import Path

import pytest

from diceaudit.pipeline.groundwork import PIECES
from diceaudit.pipeline.job_server import job_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="There is no server elsewhere")
JOB = [sys.executable, "-m", "diceaudit.pipeline", "survey", "run-1"]


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/.runs/run-1").mkdir(parents=True)
    return tmp_path / "data/.runs/run-1/inputs.json"


def reader_of(pipe):
    """The process that is waiting on the pipe, once there is one."""
    for _ in range(6000):
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                opened = [link.readlink() for link in (process / "fd").iterdir()]
                if pipe in opened and int(process.name) != os.getpid():
                    return int(process.name)
        time.sleep(0.01)
    raise AssertionError("No job opened the pipe")


def is_gone(pid):
    for _ in range(1000):
        if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
            return True
        time.sleep(0.01)
    return False


def test_a_failure_has_the_same_log_and_status_with_or_without_a_server(inputs):
    with job_server():
        forked = subprocess.run(JOB, capture_output=True, text=True)
        gone = os.environ.copy()
    alone = subprocess.run(JOB, capture_output=True, text=True, env=gone)
    assert "in _do_job" in forked.stderr
    assert "in _do_job" not in alone.stderr
    assert forked.returncode == alone.returncode == 1
    assert forked.stderr.splitlines()[-1] == alone.stderr.splitlines()[-1]


def test_a_run_has_one_server_which_works_in_its_folder(inputs, tmp_path, monkeypatch):
    inputs.write_text("not JSON")
    monkeypatch.chdir("data")
    with job_server(tmp_path), job_server():
        said = subprocess.run(JOB, capture_output=True, text=True).stderr
    assert "JSONDecodeError" in said


def test_every_piece_of_groundwork_can_be_done():
    """The server passes over one that fails, and each job would then be slow without a word."""
    for piece in chain(*PIECES.values()):
        assert import_module(piece) if isinstance(piece, str) else piece() is None


@pytest.mark.parametrize("victim", ["command", "job"])
def test_a_job_and_its_command_die_together(inputs, victim):
    os.mkfifo(inputs)
    with job_server(), open(os.open(inputs, os.O_RDWR)):  # noqa: PTH123
        command = subprocess.Popen(JOB, stderr=subprocess.PIPE, text=True)
        job = reader_of(inputs)
        assert job != command.pid
        os.kill(job if victim == "job" else command.pid, signal.SIGKILL)
        _, said = command.communicate()
        assert command.returncode != 0
        assert is_gone(job)
        assert ("was killed" in said) == (victim == "job")
