"""The real processes: the command, many clients at once, and a ticket that never ends."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

import diceaudit
from diceaudit.desk import jobs, limits
from diceaudit.desk.limits import DeskError
from diceaudit.desk.workers import DeskWorker, DeskWorkers
from tests.desk.support import BEARER, TOKEN, Client
from tests.pipeline.support import Site, totals_csv

CLIENTS = 8
ENDLESS = """
def weights(past, seat):
    while len(past) > 110:
        pass
    return {total: 1 for total in range(2, 13)}
"""


def files_in(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def test_eight_clients_during_a_run_get_the_commands_answers(tmp_path):
    """One worker is quicker to start, and is never idle. `benchmarks.desk` does this with two."""
    site = Site(tmp_path)
    games = {f"g{n}": [2 + (n + 1) * roll % 11 for roll in range(9 + n)] for n in range(CLIENTS)}
    site.put("monday.csv", totals_csv(**games))
    site.load()
    site.put("tuesday.csv", totals_csv(new=[6, 8, 7]))
    asked = [{"game": game} if n % 2 else {"rolls": games[game]} for n, game in enumerate(games)]

    def commands_answers():
        return [diceaudit.ticket(**each, workdir=tmp_path).to_dict() for each in asked]

    def keep_asking(question):
        """The last request is sent after the run has ended."""
        answers, last = [], False
        while not last:
            last = ran.is_set()
            answers.append(desk.post(question, headers=BEARER).json)
            ran.wait(2)
        return answers

    before, files, ran = commands_answers(), files_in(tmp_path), threading.Event()
    with subprocess.Popen(
        [sys.executable, "-m", "diceaudit", "serve", "--port=0", "--workers=1"],
        cwd=tmp_path,
        env=os.environ | {"DICEAUDIT_TOKEN": TOKEN},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as command:
        try:
            said = command.stdout.readline()
            desk = Client(int(re.search(r"http://127\.0\.0\.1:(\d+)", said)[1]))
            assert desk.post(asked[0]).status == 401
            assert desk.post({"game": "new"}, headers=BEARER).status == 404
            assert desk.post(asked[1], "/desk/evidence.pdf", BEARER).body.startswith(b"%PDF")
            assert files_in(tmp_path) == files
            with ThreadPoolExecutor(CLIENTS) as clients:
                answers = clients.map(keep_asking, asked)
                try:
                    site.load()
                finally:
                    ran.set()
            assert desk.post({"game": "new"}, headers=BEARER).status == 200
        finally:
            command.send_signal(signal.SIGINT)
        # The workers hold this pipe too, so its end shows that they have gone.
        assert command.stdout.read() == ""
    assert command.returncode == 0
    assert TOKEN not in said

    after = commands_answers()
    assert before != after
    for got, old, new in zip(answers, before, after, strict=True):
        assert got[-1] == new
        assert all(each in (old, new) for each in got)


def test_an_endless_ticket_is_stopped_and_the_queue_is_bounded(tmp_path, monkeypatch):
    (tmp_path / "endless.py").write_text(ENDLESS)
    Site(tmp_path).configure(rules={"endless": "endless.py"})
    monkeypatch.setattr(limits, "MOST_WAITING", 0)
    monkeypatch.setattr(DeskWorker, "warm_up", lambda _: None)
    workers = DeskWorkers(tmp_path, None, 1)
    workers.start()
    try:
        # Compiling is allowed longer, so it is got out of the way.
        assert json.loads(workers.do(jobs.as_json, {"rolls": "7", "rule": "endless"}))["verdict"]
        workers.seconds = 0.5
        endless = {"rolls": "7 " * 120, "rule": "endless"}
        with ThreadPoolExecutor() as clients:
            both = [clients.submit(workers.do, jobs.as_json, endless) for _ in range(2)]
            busy, stopped = (each.exception() for each in as_completed(both))
        assert (busy.status, stopped.status) == (503, 422)
        assert "stopped after 0.5 seconds" in stopped.message
        workers.seconds = limits.SECONDS
        with pytest.raises(DeskError, match="Roll 1 is '13'"):
            workers.do(jobs.as_json, {"rolls": "13"})
    finally:
        workers.stop()


def test_other_commands_do_not_wait_for_the_desk():
    code = "import sys, diceaudit.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"fastapi", "uvicorn", "diceaudit.desk"} & set(loaded)
