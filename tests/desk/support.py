"""A desk on a loopback port, and a client for it."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPMessage
from typing import NamedTuple
from unittest.mock import patch

from diceaudit.desk import worker
from diceaudit.desk.folder import OpenFolder
from diceaudit.desk.limits import DeskError
from diceaudit.desk.server import desk_server, listen

TOKEN = "correct horse+battery&staple"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
HOSTILE_ID = "<img src=x onerror=alert(1)>\"'"


class Reply(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client(NamedTuple):
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def send(self, method, path, body=None, headers=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path, headers=None):
        return self.send("GET", path, None, headers)

    def post(self, body, path="/api/tickets", headers=None):
        content = json.dumps(body) if isinstance(body, dict | list) else body
        return self.send(
            "POST", path, content, {"Content-Type": "application/json", **(headers or {})}
        )


class InProcess:
    """A worker's code without its process, which takes seconds to start."""

    def __init__(self, workdir):
        self.folder, self._lock = OpenFolder(workdir, None), threading.Lock()

    def do(self, job, *arguments):
        with self._lock, patch.object(worker, "allow"):
            outcome = worker.outcome(self.folder, job, arguments, 0)
        if isinstance(outcome, DeskError):
            raise outcome
        return outcome


@contextmanager
def serving(workers, workdir, token=None):
    server = desk_server(workers, workdir, token)
    with listen("127.0.0.1", 0, token) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Client(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()
