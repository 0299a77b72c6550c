"""The JSON route, and its description."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from typer.testing import CliRunner

import diceaudit
from diceaudit.cli.app import app
from diceaudit.desk import jobs
from diceaudit.desk.fields import EXAMPLE, FIELDS, to_request, without_flags
from diceaudit.desk.limits import MOST_BYTES, MOST_CLAIMS, DeskError
from diceaudit.rules.own.loading import STARTER
from diceaudit.tickets import files
from diceaudit.tickets.intake.batch import COLUMNS
from tests.desk.support import TOKEN, InProcess
from tests.pipeline.support import Site, totals_csv

MANUAL = Path(__file__).parents[2] / "docs/reference/desk.md"


def test_the_answer_is_what_the_command_prints(desk, site, monkeypatch):
    monkeypatch.setattr(files, "save", lambda *_: None)
    monkeypatch.setattr(files, "write_pages", lambda *_: None)
    words = "ticket --json --game 1042 --player Ann --claim drought:6=20 --whose table --long"
    printed = CliRunner().invoke(app, [*words.split(), "--workdir", str(site.root)]).stdout
    asked = {"game": 1042, "player": "Ann", "claim": "drought:6=20", "whose": "table", "long": True}
    reply = desk.post(asked)
    assert (reply.status, reply.body.decode()) == (200, printed)
    assert reply.json["claims"][0]["observed"] == 20


def test_the_described_example_gets_the_described_answer(desk):
    description = desk.get("/openapi.json").json
    route, schemas = (
        description["paths"]["/api/tickets"]["post"],
        description["components"]["schemas"],
    )
    reply = desk.post(route["requestBody"]["content"]["application/json"]["example"])
    assert reply.status == 200
    described = route["responses"]["200"]["content"]["application/json"]["schema"]
    jsonschema.validate(reply.json, described | {"components": description["components"]})
    assert reply.json["reply"]
    assert set(reply.json) == set(schemas["Ticket"]["properties"])
    assert tuple(schemas["TicketQuestion"]["properties"]) == COLUMNS
    assert set(desk.post({}).json) == set(schemas["DeskProblem"]["properties"])
    assert desk.get("/docs").status == 404


@pytest.mark.skipif(not shutil.which("curl"), reason="no curl on PATH")
def test_the_manuals_example_works(locked):
    manual = MANUAL.read_text("utf-8")
    command = re.search(r"(?ms)^curl .*?(?=^```)", manual)[0]
    assert "http://127.0.0.1:8000" in command
    script = f"DICEAUDIT_TOKEN='{TOKEN}'\n" + command.replace(
        "http://127.0.0.1:8000", f"--noproxy '*' {locked.url}"
    )
    answer = json.loads(subprocess.check_output(["sh", "-c", script]))
    assert answer["claims"][0]["observed"] == 4


def test_json_types_mean_what_their_text_does(desk):
    natural = {
        "ticket": 7,
        "rolls": [6, [3, 4], "8", 7],
        "claims": ["drought:6, 8", "streak"],
        "players": 2,
        "excerpt": True,
        "game": None,
    }
    text = {"rolls": "6 3+4 8 7", "claim": "drought:6,8; streak", "players": "2", "excerpt": "yes"}
    assert to_request({"counts": [1, 2, 3]}) == to_request({"counts": "1 2 3", "seat": " "})
    reply = desk.post(natural)
    assert (reply.status, reply.body) == (200, desk.post(text).body)


def test_a_claim_needs_no_record(desk):
    asked = {"claim": "drought:6=20", "rule": "balanced"}
    assert desk.post(asked).status == 200
    assert b"<svg" not in desk.post(asked, "/desk/answer").body
    assert desk.post(asked, "/desk/evidence.pdf").body.startswith(b"%PDF")


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        ({"game": "1043"}, 404, "no game '1043'"),
        ({"game": "../../config.yaml"}, 404, "no game '../../config.yaml'"),
        ({"game": "' OR 1=1 --seat"}, 404, "OR 1=1 --seat"),
        ({"player": "Anne"}, 404, "Did you mean 'Ann'"),
        ({}, 422, "`game`"),
        ({"rolls": "6 8 13"}, 422, "Roll 3 is '13'"),
        ({"rolls": "7 " * 10_001}, 422, "10,000"),
        ({"rolls": [[]]}, 422, "Roll 1"),
        ({"rolls": {"a": 1}}, 422, "`rolls` cannot take"),
        ({"game": True}, 422, "`game` cannot take"),
        ({"game": "\ud800"}, 422, "game"),
        ({"game": "x" * 2001}, 422, "2,000 characters"),
        ({"rolls": "7", "seat": -1}, 422, "seat"),
        ({"rolls": "7", "clam": "streak"}, 422, "Did you mean 'claim'"),
        ({"rolls": "7", "workdir": "/"}, 422, "no field 'workdir'"),
        ({"rolls": "7", "claim": "streak", "claims": "shape"}, 422, "two names"),
        ({"rolls": "7", "claim": ["streak"] * (MOST_CLAIMS + 1)}, 422, f"takes {MOST_CLAIMS}"),
        ({"rolls": "7", "rule": "house.py"}, 422, "loaded only from the config"),
        ({"rolls": "7", "rule": "99999d99999"}, 422, "99999"),
        ({"rolls": "7", "rule": "100d100kh50"}, 422, "too large"),
        ({"rolls": "7", "rule": "deck:copies=999999999"}, 422, "copies"),
        ([], 422, "one JSON object"),
        (b"{", 422, "one JSON object"),
        (b"\xff{}", 422, "body"),
        (b"[" * 100_000, 422, "body"),
        (b" " * (MOST_BYTES + 1), 413, "256 KB"),
        ((b" " * 1024 for _ in range(MOST_BYTES // 1024 + 1)), 413, "256 KB"),
    ],
    ids=lambda value: ascii(value)[:17],
)
def test_a_refusal_says_why(desk, body, status, says):
    reply = desk.post(body)
    assert reply.status == status
    assert says in reply.json["detail"]


def test_options_are_named_as_fields():
    message = "The player's game '--game' is odd: give --seat N, not --workdir."
    assert without_flags(message, True) == message.replace("--seat N", "“Seat”")
    assert without_flags(message, False) == message.replace("--seat N", "`seat`")


def test_every_column_is_explained_and_on_the_page(desk):
    page = desk.get("/").body.decode()
    assert set(re.findall(r'id="\w+" name="(\w+)"', page)) == set(COLUMNS) - {"ticket"}
    assert "As in a batch." not in [field.meaning for field in FIELDS.values()]


def test_a_paste_needs_no_folder_and_makes_none(tmp_path):
    workers = InProcess(tmp_path / "none")
    expected = diceaudit.ticket(rolls="6 8 7", workdir=tmp_path).to_dict()
    assert json.loads(workers.do(jobs.as_json, {"rolls": "6 8 7"})) == expected
    with pytest.raises(DeskError, match=r"404.*no stored games"):
        workers.do(jobs.as_json, {"game": "1"})
    assert list(tmp_path.iterdir()) == []


def test_a_first_run_and_edited_files_are_seen(tmp_path):
    site, workers = Site(tmp_path), InProcess(tmp_path)

    def ask(**given):
        return json.loads(workers.do(jobs.as_json, given))

    assert ask(rolls="6 8")["rule"] == "independent"
    site.put("a.csv", totals_csv(first=[6, 8, 7]))
    site.load()
    assert ask(game="first")["game"]["rolls"] == 3

    (tmp_path / "house.py").write_text(STARTER)
    site.configure(reply_template="mine.j2", rules={"house": "house.py"})
    with pytest.raises(DeskError, match=r"503.*mine\.j2"):
        ask(**EXAMPLE)
    for words in ("Hello.", "Hallo."):
        (tmp_path / "mine.j2").write_text(words)
        assert ask(rolls="6 8")["reply"].strip() == words
    (tmp_path / "house.py").write_text(STARTER.replace('"2d6"', '"nonsense"'))
    with pytest.raises(DeskError, match=r"503.*nonsense"):
        ask(**EXAMPLE)
    workers.folder.close()
