"""Telling games apart, and rolls from what else a table holds."""

import pytest

from diceaudit.errors import InputError
from tests.sources.written import read_path, write_xlsx

FIRST = [7, 8, 5, 11, 4, 9, 6, 3, 10, 7, 8, 12]
SECOND = [2, 7, 9, 6, 10, 5, 8, 7, 4, 8, 11, 6]


def table(header, row, games=(FIRST, SECOND)):
    rows = [
        row.format(game=game, turn=at + 1, round=at // 3 + 1, who="ABC"[at % 3], total=total)
        for game, totals in enumerate(games, 1)
        for at, total in enumerate(totals)
    ]
    return " / ".join([header, *rows])


@pytest.mark.parametrize(
    ("header", "row", "answer"),
    [
        ("night,total", "n{game},{total}", "night"),
        ("tbl,turn,total", "10{game},{turn},{total}", "tbl"),
        ("turn,total", "{turn},{total}", "breaks"),
        ("round,player,total", "{round},{who},{total}", "breaks"),
        ("date,player,total", "2025-03-2{game},{who},{total}", "date"),
        ("game,match_id,total", "Catan,{game},{total}", "match_id"),
    ],
)
def test_several_games_are_asked_about_and_each_answer_works(read, header, row, answer):
    text = table(header, row)
    with pytest.raises(InputError, match=f"add --column game_id={answer}\\."):
        read(text)
    assert list(read(text, game_id=answer).totals.values()) == [FIRST, SECOND]
    assert sorted(read(text, game_id="", roll_index="").only.totals) == sorted(FIRST + SECOND)


def test_a_date_that_names_a_game_also_dates_it(read):
    games = read(table("date,total", "2025-03-2{game},{total}"), game_id="date").games
    assert [game.started_at.day for game in games.values()] == [21, 22]


def test_the_roll_tables_own_time_never_divides_it(read):
    assert read(table("rolled_at,total", "2025-03-2{game},{total}")).totals == {"t": FIRST + SECOND}


def test_a_large_file_divides_where_its_index_starts_again(read, in_pieces):
    games = [FIRST, SECOND] * 60
    text = table("turn,total", "{turn},{total}", games)
    assert list(read(text, game_id="breaks", threads=2).totals.values()) == games


def test_blank_lines_divide_games_only_on_request(read):
    text = " /  / ".join(" ".join(map(str, game)) for game in (FIRST, SECOND))
    assert read(text).totals == {"t": FIRST + SECOND}
    assert "--column game_id=breaks" in read(text).notes
    assert read(text, game_id="breaks").totals == {"t/1": FIRST, "t/2": SECOND}


def test_each_json_list_is_a_game(read):
    assert read(str([FIRST, SECOND])).totals == {"t/1": FIRST, "t/2": SECOND}


def test_tables_side_by_side_are_games(read):
    rows = [f"{n},{a},,{n},{b}" for n, (a, b) in enumerate(zip(FIRST, SECOND, strict=True), 1)]
    assert read(" / ".join(["Turn,Roll,,Turn,Roll", *rows])).totals == {"t/1": FIRST, "t/2": SECOND}


def test_columns_beside_rounds_may_be_players(read):
    text = "Round,Ann,Bo / 1,7,8 / 2,5,11 / 3,4,"
    with pytest.raises(InputError, match="left to right, add --column rolls=all"):
        read(text)
    assert read(text, rolls="all").totals == {"t": [7, 8, 5, 11, 4]}
    assert read(text, rolls="all").column("seats") == {"t": [1, 2, 1, 2, 1]}
    assert read(text, total="all").totals == {"Ann": [7, 5, 4], "Bo": [8, 11]}


def test_other_events_are_not_taken_for_rolls(read):
    text = "game,action,value / a,roll,7 / a,trade,4 / a,DICE_ROLL,9"
    with pytest.raises(InputError, match="add --column event=action"):
        read(text)
    assert read(text, event="action").totals == {"a": [7, 9]}
    assert read(text, event="").totals == {"a": [7, 4, 9]}


def test_twelve_turns_beside_a_histogram_are_not_a_d12(read):
    rows = [f"{n},{t},,{n + 1},{FIRST.count(n + 1)}" for n, t in enumerate(FIRST[:11], 1)]
    assert read(" / ".join(["turn,roll,,number,count", *rows, "12,12,,,"])).totals == {"t": FIRST}


def test_a_foot_may_go_on_below_its_total(read):
    text = table("turn,roll", "{turn},{total}", [FIRST])
    assert read(f"{text} / Total,90 / Sevens,2").totals == {"t": FIRST}


@pytest.mark.parametrize("null", ["NULL", "\\N", "N/A", "#N/A", "nan"])
def test_a_null_id_is_no_game(read, null):
    result = read(f"game_id,total / NA,7 / NA,4 / b,5 / b,6 / {null},8")
    assert result.totals == {"NA": [7, 4]}
    assert "no game id" in result.set_aside["b"].reason


def test_dice_that_became_dates_are_explained(read):
    with pytest.raises(InputError, match="turns 3-4 into one"):
        read("Turn,Roll / 1,2025-03-04 / 2,2025-06-02")


def test_sheets_may_reuse_names_and_hold_scores(tmp_path):
    sheets = {
        "March": [["Game", "Roll"], *([1, total] for total in FIRST)],
        "April": [["Game", "Roll"], *([1, total] for total in SECOND)],
        "Scores": [["Player", "Total"], ["Ann", 10], ["Bo", 7]],
    }
    result = read_path(write_xlsx(tmp_path / "club.xlsx", sheets))
    assert result.totals == {"March/1": FIRST, "April/1": SECOND}
    assert "'Scores' was left out" in result.notes
