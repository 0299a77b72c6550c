import doctest
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

import diceaudit
from diceaudit import InputError
from diceaudit.cli.app import app
from diceaudit.rolls.games import Game, to_table
from tests.tickets.support import COUNTS, NO_SIX, work_folder

TOTALS = [int(total) for total in NO_SIX.split()]
PAIRS = [(3, 4), (1, 1), (6, 2), (5, 4)]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def findings(**arguments):
    """Without the notes, which also say how a table was read."""
    return diceaudit.ticket(**arguments).to_dict() | {"notes": None}


def test_it_writes_nothing_and_finds_what_the_command_does(tmp_path):
    result = diceaudit.ticket(rolls=NO_SIX, claims="drought:6", rule="balanced", players=4, seat=2)
    assert not list(tmp_path.iterdir())
    options = ["--claim", "drought:6", "--rule", "balanced", "--players", "4", "--seat", "2"]
    printed = CliRunner().invoke(app, ["ticket", "--rolls", NO_SIX, *options, "--json"]).stdout
    assert result.to_dict() == json.loads(printed)
    assert (result.verdict, result.notes) == ("ordinary", result.to_dict()["notes"])
    assert re.fullmatch(r"<TicketResult ordinary: 70 rolls under balanced, .{,25}>", repr(result))

    files = {path.suffix: path for path in (tmp_path / "reports/tickets").iterdir()}
    assert result.reply == files[".md"].read_text()
    assert result.save_html("pages/a.html").read_bytes() == files[".html"].read_bytes()
    assert "Your dice, checked" in PdfReader(result.save_pdf("a.pdf")).pages[0].extract_text()
    with pytest.raises(InputError, match="pages cannot be written"):
        result.save_html("pages")


def test_a_paste_does_not_wait_for_pandas_or_for_drawing():
    script = (
        "import sys, diceaudit; diceaudit.ticket(rolls=[6, 8, 7]);"
        "assert not {'pandas', 'matplotlib'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_examples_are_true():
    examples = doctest.DocTestParser().get_doctest(diceaudit.ticket.__doc__, {}, "ticket", None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert (failed, tried > 2) == (0, True)


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        (
            NO_SIX,
            [
                TOTALS,
                NO_SIX.split(),
                np.array(TOTALS, np.uint8),
                pd.Series(TOTALS, dtype=float),
                pa.chunked_array([TOTALS]),
                pd.DataFrame({"total": TOTALS}),
                pa.table({"game_id": ["g"] * 70, "total": TOTALS}),
            ],
        ),
        (
            "3+4 1+1 6+2 5+4",
            [
                PAIRS,
                np.array(PAIRS),
                pd.Series(PAIRS),
                pd.DataFrame(PAIRS, columns=["die1", "die2"]),
            ],
        ),
    ],
)
def test_every_form_of_the_rolls_gives_the_same_findings(text, forms):
    expected = findings(rolls=text, players=2)
    for rolls in forms:
        assert findings(rolls=rolls, players=np.int64(2)) == expected


def test_counts_may_be_a_sequence():
    counts = [int(count) for count in COUNTS.split()]
    assert findings(counts=pd.Series(counts, range(2, 13))) == findings(counts=COUNTS)


def test_a_table_keeps_its_rule_seats_and_gaps():
    table = pd.DataFrame(
        {"roll_index": range(1, 71), "seat": [1, 2] * 35, "total": TOTALS, "rule": "balanced"}
    )
    result = diceaudit.ticket(rolls=table.drop([40, 41]), rule="flat")
    found = result.to_dict()
    game = found["game"]
    assert (found["rule"], game["seats"], game["missing_rolls"]) == ("balanced", [1, 2], 2)
    assert any("--rule was not used" in note for note in result.notes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Start from one of"),
        ({"rolls": 7}, "rolls must be text such as"),
        ({"rolls": b"6 8"}, "not the bytes"),
        ({"rolls": {6, 8}}, "not the set"),
        ({"rolls": np.array(7)}, "rolls must be"),
        ({"rolls": []}, "holds no rolls"),
        ({"rolls": [6, 13]}, "Roll 2 is '13'"),
        ({"rolls": [6, 7.5]}, "Roll 2 must be a total"),
        ({"rolls": [6, ""]}, "Roll 2 must be a total"),
        ({"rolls": [6, ()]}, "Roll 2 must be a total"),
        ({"rolls": [True]}, "Roll 1 must be a total"),
        ({"rolls": pd.Series([6, None])}, "Roll 2 must be a total"),
        ({"rolls": [(3, 4), (3, 7)]}, r"Roll 2 is '3\+7'"),
        ({"rolls": pd.DataFrame({"total": [6, 13]})}, "The table of rolls, row 2: The roll is 13"),
        ({"rolls": pd.DataFrame({"game_id": ["a", "b"], "total": 6})}, "holds 2 games"),
        ({"rolls": pd.DataFrame({"total": [6], "rule": "magic"})}, "'magic' is not a known rule"),
        ({"rolls": pd.DataFrame({"total": [6] * 10_001})}, "has 10,001 rolls"),
        ({"rolls": pd.DataFrame({"total": [6], "seat": 1}), "players": 2}, "Leave out players"),
        ({"rolls": pd.DataFrame()}, "The table of rolls"),
        ({"counts": {7: 3}}, "counts must be"),
        ({"counts": [1, -2]}, "Count 2 must be a whole number"),
        ({"counts": pd.Series(TOTALS).value_counts()}, "sort_index"),
        ({"game": 1042}, "game must be text"),
        ({"rolls": "6", "claims": [6]}, "Each claim must be text"),
        ({"rolls": "6", "claims": 6}, "claims must be"),
        ({"rolls": "6", "rule": 2}, "rule must be text"),
        ({"rolls": "6", "seat": "2"}, "seat must be a whole number"),
        ({"rolls": "6", "players": True}, "players must be a whole number"),
        ({"rolls": "6", "excerpt": "no"}, "excerpt must be True or False"),
        ({"rolls": "6", "workdir": None}, "workdir must be a path"),
        ({"rolls": "6", "config": {"alpha": 0.1}}, "config must be a path"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        diceaudit.ticket(**arguments)


def test_a_notebook_shows_ids_as_text(tmp_path):
    name = "<img src=x>"
    work_folder(tmp_path, to_table([Game(name, "test", TOTALS)]), "independent", audited=False)
    for arguments in ({"game": name}, {"rolls": TOTALS}):  # In the reply, then in a note.
        shown = diceaudit.ticket(**arguments)._repr_html_()
        assert "<strong>ordinary</strong>" in shown
        assert "&lt;img src=x&gt;" in shown
        assert name not in shown
