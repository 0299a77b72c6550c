"""What the columns of the roll table mean, and which rows are bad."""

from datetime import datetime

import numpy as np
import pytest

from diceaudit.errors import InputError

HEADER = "game_id,roll_index,seat,die1,die2,total,rule,rolled_at,completed"
SOUND = f"{HEADER} / good,1,1,3,4,7,,, / bad,1,1,1,1,2,balanced,,"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("bad,2,2,3.6,4,,,,", "'3.6', which is not a whole number"),
        ("bad,2,2,0,4,4,,,", "'0', which is not one of its faces"),
        ("bad,2,2,-3,4,,,,", "'-3'"),
        ("bad,2,2,259,4,,,,", "'259'"),
        ("bad,2,2,,,263,,,", "'263', which no dice show"),
        ('bad,2,2,,,"3,6",,,', "'3,6', which is not a whole number"),
        ("bad,2,2,3,4,8,,,", "'8' is not the sum of '3' + '4'"),
        ("bad,2,2,3,,,,,", "die is missing"),
        ("bad,2,2,3,,3,,,", "die is missing"),
        ("bad,2,2,,4,,,,", "die is missing"),
        ("bad,1,1,3,4,7,,,", "differs from the roll 1 on line 3"),
        ("bad,1,2,1,1,2,,,", "differs from the roll 1 on line 3"),
        ("bad,,2,3,4,7,,,", "has no number"),
        ("bad,2.5,2,3,4,7,,,", "'2.5'"),
        ("bad,99999999999,2,3,4,7,,,", "'99999999999'"),
        ("bad,2,13,3,4,7,,,", "seat is '13'"),
        ("bad,2,2,3,4,7,flat,,", "changes from 'balanced' to 'flat'"),
        ("bad,2,2,3,4,7,,2024-13-45,", "'2024-13-45' is not understood"),
        ("bad,2,2,3,4,7,,,perhaps", "'perhaps'"),
        ("bad,2,2,3,4,7,,,,9", "more cells than the header"),
        (",2,2,3,4,7,,,", "no game id"),
    ],
)
def test_a_bad_row_sets_only_its_game_aside(read, row, reason):
    result = read(f"{SOUND} / {row} / good,2,2,2,2,4,,,")
    assert result.totals == {"good": [7, 4]}
    assert result.set_aside["bad"].place == "line 4"
    assert reason in result.set_aside["bad"].reason


@pytest.mark.parametrize(
    "content",
    ["7 / 4 / seven / 5 / 6", "7 4 / 5 / 3.6 8", "7 / 4 / maybe 8 / 5", "roll / 7 / 3+4=8"],
)
def test_a_bad_item_among_bare_rolls_is_not_passed_over(read, content):
    result = read(content)
    assert "read as missing on line 3" in result.notes or result.set_aside["t"].place == "line 3"


def test_an_identical_row_counts_once(read):
    result = read("roll_index,total / 1,7 / 2,4 / 1,7")
    assert result.totals == {"t": [7, 4]}
    assert "Repeated rows count once: line 4" in result.notes


@pytest.mark.parametrize(
    "content",
    [
        "roll_index,total / 1,7 / 3,4",
        "turn,total / 0,7 / 2,4",
        "turn,total / 1,7 / 2, / 3,4",
        "player,total / Ann,7 / Bo, / Ann,4",
        "7 / ? / 4",
        "[7, null, 4]",
    ],
)
def test_a_missing_roll_stays_a_gap(read, content):
    assert read(content).column("indexes") == {"t": [1, 3]}


def test_a_game_that_lacks_roll_zero_begins_with_a_gap(read):
    result = read("game,index,total / a,0,7 / a,1,4 / b,1,5")
    assert result.column("indexes") == {"a": None, "b": [2]}


def test_lines_follow_their_rolls(read):
    result = read("title / game,turn,total / a,2,7 /  / a,1,4 / b,1,5 / b,2,5")
    assert result.column("lines") == {"a": [5, 3], "b": None}
    assert result.games["b"].first_line == 6


def test_ids_stay_text(read):
    result = read('game_id,player_id,total / 007,01,7 / 7,1,4 / 7.0,NA,5 / #9,x,6 / "a,b",y,8')
    assert list(result.games) == ["007", "7", "7.0", "#9", "a,b"]
    assert [ids[0] for ids in result.column("player_ids").values()] == ["01", "1", "NA", "x", "y"]


@pytest.mark.parametrize(
    ("header", "cells", "ids", "takes_turns"),
    [
        ("seat", "1 2 1", None, True),
        ("seat", "0 1 0", None, True),
        ("player", "1 2 1", None, True),
        ("seat", "red blue Red", None, False),
        ("colour", "red blue red", None, False),
        ("player", "Zoë Al zoë", ["Zoë", "Al"], False),
        ("player", "907 12 907", ["907", "12"], False),
        ("player_id", "2 1 2", ["2", "1"], False),
    ],
)
def test_seats(read, header, cells, ids, takes_turns):
    rows = (f"{n},{cell},7" for n, cell in enumerate(cells.split(), 1))
    game = read(" / ".join([f"turn,{header},total", *rows])).only
    assert (game.seats.tolist(), game.player_ids, game.takes_turns) == ([1, 2, 1], ids, takes_turns)


def test_seats_without_an_index_promise_no_turns(read):
    assert not read("seat,total / 1,7 / 2,4").only.takes_turns


def test_a_seat_that_changes_hands_has_no_one_player(read):
    result = read("seat,player_id,total / 1,a,7 / 2,b,4 / 1,a,5 / 2,bot,6")
    assert result.only.player_ids == ["a", None]


def test_the_table_size(read):
    result = read("game,seat,players,total / a,1,4,7 / b,3,2,7")
    assert result.column("players") == {"a": 4}
    assert "Seat 3 rolls in a game of 2" in result.set_aside["b"].reason


def test_the_last_word_on_completion_stands_and_blanks_take_the_games_rule(read):
    result = read(
        "game,turn,total,dice_mode,completed / a,2,7,Balanced,yes / a,1,7,,no / a,3,7,balanced, "
        "/ b,1,7,,TRUE / b,2,7,,0 / c,1,7,,"
    )
    assert result.column("completed") == {"a": True, "b": False, "c": True}
    assert result.column("mode") == {"a": "Balanced", "b": None, "c": None}


def test_groups_become_facts(read):
    game = read("total,group_paid,Group Release / 7,TRUE,v2 / 4,false,v2 / 5,true,v2 / 6,,v2").only
    facts = {(fact.name, fact.value): fact.rolls for fact in game.facts}
    assert facts == {("paid", "true"): b"\x05", ("paid", "false"): b"\x02", ("release", "v2"): None}


MOMENT, MIDNIGHT = datetime(2024, 3, 25, 18, 30), datetime(2024, 3, 25)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-03-25T18:30:00Z", MOMENT),
        ("2024-03-25 18:30", MOMENT),
        ("2024-03-26T00:00:00+05:30", MOMENT),
        ("2024-03-25 13:30:00.123456789-05", MOMENT),
        ("2024-03-25 18:30:00 UTC", MOMENT),
        ("1711391400", MOMENT),
        ("1711391400000", MOMENT),
        ("45376.7708333333", MOMENT),
        ("25/03/2024 18:30", MOMENT),
        ("3/25/24 6:30 PM", MOMENT),
        ("Mon, 25 Mar 2024 19:30:00 +0100", MOMENT),
        ("March 25th, 2024 at 6:30 pm", MOMENT),
        ("Mon Mar 25 2024 19:30:00 GMT+0100 (Central European Time)", MOMENT),
        ("25.03.2024", MIDNIGHT),
        ("25. März 2024", MIDNIGHT),
        ("25-Mar-24", MIDNIGHT),
        ("2024/03/25", MIDNIGHT),
        ("20240325", MIDNIGHT),
        ("45376", MIDNIGHT),
        ("03.04.2024", datetime(2024, 4, 3)),
        ("04/04/2024", datetime(2024, 4, 4)),
        ("", None),
    ],
)
def test_dates(read, cell, expected):
    assert read(f"date\ttotal / {cell}\t7").only.started_at == expected


def test_day_and_month_are_asked_for_unless_some_date_shows_them(read, in_pieces):
    content = "game,date,total" + " / a,03/04/2024,7" * 300
    with pytest.raises(InputError, match=r"--date-order day-first.*--date-order month-first"):
        read(content)
    assert read(content, date_order="month-first").only.started_at == datetime(2024, 3, 4)
    assert read(content + " / b,13/04/2024,7").games["a"].started_at == datetime(2024, 4, 3)


def test_dates_in_both_orders_are_asked_about(read):
    with pytest.raises(InputError, match="--date-order"):
        read("game,date,total / a,13/04/2024,7 / b,04/13/2024,7")


def test_times_order_rolls_and_become_seconds(read):
    game = read(
        "rolled_at,total / 2024-03-27T18:30:00,5 / 2024-03-25T18:30:09.5,4 / "
        "2024-03-25T18:30:00,7 / 2024-03-25T18:30:09.2,8"
    ).only
    assert (game.totals.tolist(), game.started_at) == ([7, 8, 4, 5], MOMENT)
    assert np.array_equal(game.seconds, [0, 9, 9, 2 * 86_400])


def test_a_log_that_is_newest_first_is_reversed_whole(read):
    result = read("date,time,total / 2024-03-25,18:31,5 / 2024-03-25,18:30,4 / 2024-03-25,18:30,7")
    assert (result.totals, result.only.started_at) == ({"t": [7, 4, 5]}, MOMENT)


def test_a_time_column_that_holds_no_times_is_not_used(read):
    result = read("time,total / 45,7 / 12,4")
    assert (result.totals, result.only.started_at) == ({"t": [7, 4]}, None)
