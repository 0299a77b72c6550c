import csv
import json
import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from diceaudit.cli.app import app
from diceaudit.errors import InputError
from diceaudit.tickets.claims.shape import ShapeClaim
from diceaudit.tickets.files import file_stem
from diceaudit.tickets.intake.arguments import read_request
from diceaudit.tickets.intake.request import TicketRequest
from tests.tickets.support import COUNTS, NO_SIX


def ticket(folder, *options):
    arguments = ["ticket", "--workdir", str(folder), *map(str, options)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_the_command_prints_the_reply_and_writes_every_file(tmp_path):
    command = [
        sys.executable,
        "-m",
        "diceaudit",
        "ticket",
        "--rolls",
        NO_SIX,
        "--claim",
        "drought:6",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    files = {"".join(path.suffixes): path for path in (tmp_path / "reports/tickets").iterdir()}
    assert set(files) == {".md", ".html", ".pdf", ".json", ".notes.txt"}
    assert done.stdout == files[".md"].read_text()
    assert files[".notes.txt"].read_text() in done.stderr
    assert "--rule" in done.stderr
    assert "--rule" not in done.stdout + files[".html"].read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["reports"]


def test_json_has_the_promised_keys_and_is_reproducible(tmp_path):
    options = ("--counts", COUNTS, "--claim", "count:7", "--json")
    printed = ticket(tmp_path, *options).stdout
    found = json.loads(printed)
    assert (found["verdict"], 0 < found["overall_chance"] < 1) == ("ordinary", True)
    (claim,) = found["claims"]
    assert (claim["kind"], claim["observed"], round(claim["chance"], 6)) == ("count", 16, 0.112059)
    assert ticket(tmp_path, *options).stdout == printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rolls", "6 13"], "Roll 2 is '13'.*from 2 to 12"),
        (["--counts", "1 " * 10], "10 counts were given. Give 11"),
        (["--rolls", " "], "--rolls holds no rolls. Write totals"),
        (["--rolls", "6", "--claim", "cursed"], "no claim 'cursed'.*drought:T"),
        (["--rolls", "6", "--claim", "drought:13"], "drought:13.*from 2 to 12"),
        (["--rolls", "6", "--rule", "magic"], "no rule 'magic'.*independent"),
        (["--rolls", "6", "--players", "0"], "--players must be from 1"),
        (["--rolls", "6", "--counts", COUNTS], "Start from one of"),
        ([], "Start from one of"),
        (["--game", ""], "--game is empty"),
        (["--game", "7", "--excerpt"], "pasted"),
        (["--game", "7"], "There is no store"),
        (["--batch", "absent.csv"], "absent.csv cannot be read"),
        (["--batch", "absent.csv", "--claim", "shape"], "the file's columns"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        ticket(tmp_path, *options)
    assert not list(tmp_path.iterdir())


def test_the_standard_template_can_be_printed(tmp_path):
    printed = ticket(tmp_path, "--show-template").stdout
    assert "{% block greeting %}" in printed
    options = ("--rolls", NO_SIX, "--claim", "drought:6", "--claim", "luck")
    standard = ticket(tmp_path, *options).stdout
    (tmp_path / "config.yaml").write_text("reply_template: copy.j2")
    (tmp_path / "copy.j2").write_text(printed.replace("longest wait", "hiding"), encoding="utf-8")
    assert (
        ticket(tmp_path, *options).stdout == standard.replace("longest wait", "hiding") != standard
    )


def test_other_commands_do_not_wait_for_the_claims():
    script = "import sys, diceaudit.cli.app; assert 'diceaudit.tickets' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_no_id_leaves_the_folder_or_shares_a_file():
    ids = [
        "a",
        "A",
        "a/",
        "../a",
        "..",
        "/etc/a",
        "a\\b",
        "a b",
        "a-b",
        "a_b",
        "a.md",
        "é",
        "e\u0301",
    ]
    ids += ["con", "a\x00", "a\n", "x" * 300, "x" * 301, "骰", "子"]
    requests = [TicketRequest(game=each) for each in ids] + [
        TicketRequest(player=each) for each in ids
    ]
    requests += [TicketRequest(game="a", seat=1), TicketRequest(game="a", claims=(ShapeClaim(),))]
    requests += [
        TicketRequest(rolls="6"),
        TicketRequest(rolls="6", excerpt=True),
        TicketRequest(counts="6"),
    ]
    requests.append(TicketRequest(game=file_stem(TicketRequest(game="A")).removeprefix("game-")))
    stems = [file_stem(request) for request in requests]
    assert len(set(stems)) == len(stems)
    assert all(re.fullmatch("[a-z][a-z0-9_-]{1,90}", stem) for stem in stems)
    assert stems[0] == "game-a"


@pytest.mark.parametrize(
    ("arguments", "stem"),
    [
        ({"game": "A"}, "game-a_16d1851912582e92"),
        ({"game": "a", "seat": 2, "claims": ["drought:6=20"]}, "game-a_a22415c67bb51809"),
        (
            {
                "rolls": "6 8",
                "players": 2,
                "excerpt": True,
                "rule": "flat",
                "claims": ["count:7=few", "luck:2", "shape"],
            },
            "rolls_a99c12eca8a1e944",
        ),
    ],
)
def test_file_names_are_those_of_the_first_release(arguments, stem):
    assert file_stem(read_request(**arguments)) == stem


def test_a_batch_answers_what_it_can_and_lists_the_rest(tmp_path):
    file = tmp_path / "Monday queue.csv"
    file.write_text(
        "\ufeffTicket;Rolls;Counts;Claim;Message\n"
        f"=1+1;{NO_SIX};;drought:6 streak;rigged!\n\n"
        "T2;6 13;;;\n"
        f"T3;;{COUNTS};;\n"
    )
    with pytest.raises(InputError, match="1 of 3 tickets could not be answered"):
        ticket(tmp_path, "--batch", file, "--rule", "balanced")
    folder = tmp_path / "reports/tickets"
    (summary,) = folder.glob("batch-monday-queue_*.csv")
    first, second, third = csv.DictReader(summary.read_text(encoding="utf-8-sig").splitlines())
    assert not first["ticket"].startswith("=")
    assert "9 games in 10" in (folder / first["reply"]).read_text()
    assert "Roll 2 is '13'" in second["problem"]
    assert (folder / third["reply"]).with_suffix(".pdf").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a header"),
        ("game\n", "no tickets"),
        ("game,cliam\n1,shape\n", "Did you mean 'claim'"),
        ("game,game_id\n1,2\n", "two columns"),
        ("rolls\n6,8,7\n", "1 of 1"),
    ],
)
def test_bad_batches(tmp_path, text, message):
    (tmp_path / "queue.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        ticket(tmp_path, "--batch", tmp_path / "queue.csv")
