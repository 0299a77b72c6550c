"""In a hand-kept sheet or notes, one odd cell or row must not cost the game."""

import json

import pytest

from tests.sources.written import read_path, write_xlsx

SHEET = "game,turn,seat,roll,time / " + " / ".join(
    f"1,{turn},{1 + turn % 2},{roll},2026-03-01 18:0{turn}"
    for turn, roll in enumerate([9, 6, "{roll}", 8, 5, 10], 1)
)


@pytest.mark.parametrize(
    "cell", ["66", "13", "1", "0", "777", "-7", "seven", "7.5", "7?", "7 or 8", "7 (cocked)", "7x"]
)
def test_a_bad_roll_is_a_gap_with_a_note(read, cell):
    result = read(SHEET.format(roll=cell))
    assert result.totals == {"1": [9, 6, 8, 5, 10]}
    assert result.column("indexes") == {"1": [1, 2, 4, 5, 6]}
    assert "1 roll with a bad cell is read as missing on line 4." in result.notes


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("1,3,2,", "1,3rd,2,"), ("1,3,2,", "1,,2,"), ("1,3,2,", "1,3,22,"), ("18:03", "18:O3")],
)
def test_so_is_a_bad_turn_seat_or_time(read, right, wrong):
    result = read(SHEET.format(roll=7).replace(right, wrong))
    assert result.totals == {"1": [9, 6, 8, 5, 10]}
    assert "line 4" in result.notes


@pytest.mark.parametrize(
    "cell", ["7 (robber)", "7!", "7*", "7 robber", "7 - robber", "7 [ouch!]", "3+4 (robber)"]
)
def test_a_remark_beside_a_roll_is_passed_over(read, cell):
    assert read(SHEET.format(roll=cell)).totals == {"1": [9, 6, 7, 8, 5, 10]}


@pytest.mark.parametrize(
    ("notes", "totals", "place"),
    [
        ("Game 1 / Ann 6 / Bo 8 / Cy 7 / Ann 5 / Bo 88 / Cy 9", [6, 8, 7, 5, 9], "line 6"),
        ("Ann 6 / Bo 13 / Cy 7 / Ann 5", [6, 7, 5], "line 2"),
        ("Ann 6 / Bo x / Cy 7 / Ann 5 / Bo 4", [6, 7, 5, 4], "line 2"),
        ("Ann: 6 / Bo: 8 / Cy: 77 / Ann: 5 / Bo: 4", [6, 8, 5, 4], "line 3"),
        ("Ann 6 2 / Bo 3 4 / Cy 5 55 / Ann 6 1 / Bo 3 2", [8, 7, 7, 5], "line 3"),
        ("6 8 7 5 99 4 10", [6, 8, 7, 5, 4, 10], "line 1, roll 5"),
        ("Ann 6 / Bo 7 (robber) / Cy 8 / Ann 5", [6, 7, 8, 5], ""),
        ("Ann: 6 / Bo: 7 (robber) / Cy: 8 / Ann: 5", [6, 7, 8, 5], ""),
        ("6 8 7 (robber) 5 4 10", [6, 8, 7, 5, 4, 10], ""),
        ("6 / 8 / 7 (robber) / 5", [6, 8, 7, 5], ""),
    ],
)
def test_notes(read, notes, totals, place):
    result = read(notes)
    assert result.only.totals.tolist() == totals
    assert f"missing on {place}." in result.notes if place else result.only.indexes is None


def test_many_unreadable_cells_are_no_slips(read):
    result = read("game,roll / " + " / ".join(f"1,{cell}" for cell in "6x7y8z954"))
    assert result.set_aside["1"].place == "line 3"


@pytest.mark.parametrize("mark", ['""""', "''", "〃", "ditto"])
@pytest.mark.parametrize("header", ["game,player,roll", "game_id,player_id,total"])
def test_a_ditto_is_the_cell_above(read, header, mark):
    result = read(f"{header} / 1,Ann,6 / {mark},{mark},8 / {mark},Bo,{mark} / 2,Cy,4 / {mark},Di,9")
    assert result.totals == {"1": [6, 8, 8], "2": [4, 9]}
    assert result.column("player_ids") == {"1": ["Ann", "Bo"], "2": ["Cy", "Di"]}


def test_a_ditto_in_a_spreadsheet(tmp_path):
    rows = [["game", "roll"], ["a", 6], ['"', 8], ["b", 4], ['"', 9]]
    assert read_path(write_xlsx(tmp_path / "t.xlsx", {"S": rows})).totals == {
        "a": [6, 8],
        "b": [4, 9],
    }


@pytest.mark.parametrize(
    "foot",
    ["1,Most common,7", "1,Average,6.25", "1,Total,25", ",Highest,7", "1,Mean,6 / 1,Max,7"],
)
def test_a_summary_under_the_players_is_no_roll(read, foot):
    result = read(f"game,player,roll / 1,Ann,6 / 1,Bo,7 / 1,Ann,7 / 1,Bo,5 / {foot} / 2,Ann,4")
    assert result.totals == {"1": [6, 7, 7, 5], "2": [4]}
    assert "Skipped as totals or averages: line 6" in result.notes


@pytest.mark.parametrize("name", ["Count", "Max", "Mode"])
def test_a_player_may_have_such_a_name(read, name):
    result = read(
        f"game,player,roll / 1,Ann,6 / 1,{name},7 / 1,Cy,3 / 1,Ann,7 / 1,{name},5 / 1,Cy,9"
    )
    assert result.totals == {"1": [6, 7, 3, 7, 5, 9]}


@pytest.mark.parametrize("first", [2**64, 10**30, -(2**63) - 2, 2**63])
@pytest.mark.parametrize("as_lines", [False, True])
def test_long_ids_in_json_stay_exact(read, first, as_lines):
    rolls = [{"game_id": first + n, "total": 5 + n, "note": f"at {10**25}"} for n in (0, 1)]
    text = " / ".join(map(json.dumps, rolls)) if as_lines else json.dumps(rolls)
    assert read(text).totals == {str(first): [5], str(first + 1): [6]}


def test_nested_events(read):
    events = [
        {"type": kind, "match": {"id": "m"}, "actor": {"id": actor}, "payload": payload}
        for kind, actor, payload in [
            ("dice.rolled", "a", {"dice": [2, 3]}),
            ("card.bought", "a", {"card": 4}),
            ("dice.rolled", "b", {"dice": [4, 4]}),
        ]
    ]
    game = read(" / ".join(map(json.dumps, events)), player_id="actor.id").only
    assert (game.game_id, game.totals.tolist(), game.indexes) == ("m", [5, 8], None)
    assert game.player_ids == ["a", "b"]


@pytest.mark.parametrize(
    ("moves", "totals", "undone"),
    [
        ("g6 g8 g. b2 b.", [8, 2], "line 6."),
        ("g6 g5 g8 g. b2 b.", [8, 2], "line 6 and 1 more."),
        ("g6 g. g8 g. b2 b.", [8, 2], "line 6."),
        ("g6 g. b4 g8 g. b2 b.", [8, 2], "line 6 and 1 more."),
        ("g6 g. b. r. g8 g.", [6, 8], None),
        ("g6 b4 r5 g8", [6, 4, 5, 8], None),
    ],
)
def test_catanlog_leaves_out_a_roll_that_was_undone(read, moves, totals, undone):
    colours = {"g": "green", "b": "blue", "r": "red"}
    lines = ["catanlog v0.10.0"]
    lines += [f"name: {c}, color: {c}, seat: {n}" for n, c in enumerate(colours.values(), 1)]
    lines += ["...CATAN!"]
    for move in moves.split():
        what = "ends turn after 1s" if move[1] == "." else f"rolls {move[1]}"
        lines.append(f"{colours[move[0]]} {what}")
    result = read(" / ".join(lines))
    assert result.only.totals.tolist() == totals
    assert result.notes.endswith(undone) if undone else not result.notes
