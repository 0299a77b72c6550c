"""A private PostgreSQL server, on a socket in a temporary folder and on no network."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import pytest

PASSWORD = "s3cr3t/w@rd"
_SETTINGS = ("listen_addresses=", "fsync=off", "autovacuum=off", "jit=off", "shared_buffers=16MB")


class Server(NamedTuple):
    folder: str

    def url(self, password=PASSWORD, folder=None):
        host = quote(str(folder or self.folder), safe="")
        return f"postgresql://dice:{quote(password, safe='')}@/postgres?host={host}"


def _programs():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not found[0]:
        pytest.skip("no PostgreSQL server is installed")
    return Path(found[0]).parent


@pytest.fixture(scope="session")
def postgres():
    with running_server() as server:
        yield server


@contextmanager
def running_server(*settings):
    programs = _programs()
    # Not pytest's folder, which only its owner may enter, and whose path is long for a socket.
    with tempfile.TemporaryDirectory(prefix="pg-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        how = {"cwd": folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            how |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
            for path in (folder, Path(folder, "password")):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        options = "-D data -U dice -A md5 --pwfile password -E UTF8 --no-sync"
        subprocess.run(
            [programs / "initdb", *options.split()], check=True, stdout=subprocess.DEVNULL, **how
        )
        log = Path(folder, "log")
        command = [
            programs / "postgres",
            "-D",
            "data",
            "-k",
            folder,
            *(f"--{s}" for s in (*_SETTINGS, *settings)),
        ]
        with log.open("w") as said, subprocess.Popen(command, stderr=said, **how) as server:
            try:
                while "ready to accept" not in log.read_text():
                    assert server.poll() is None, log.read_text()
                    time.sleep(0.02)
                yield Server(folder)
            finally:
                server.send_signal(signal.SIGQUIT)
