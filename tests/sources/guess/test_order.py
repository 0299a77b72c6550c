"""The order of rolls, as ids, times and indexes show it."""

import random
from datetime import datetime, timedelta

import pyarrow.csv
import pyarrow.parquet
import pytest

from tests.sources.guess.seasons import (
    answers,
    by_time,
    is_whole,
    season,
    shuffled,
    text,
    truth,
)
from tests.sources.written import read_path


@pytest.mark.usefixtures("in_pieces")
@pytest.mark.parametrize("header", ["id", "event_id", "Row ID", "seq"])
@pytest.mark.parametrize("arranged", [lambda rows: by_time(rows)[::-1], shuffled])
def test_an_id_orders_games_that_overlap(read, header, arranged):
    rows = season()
    assert is_whole(read(text(arranged(rows), **{header: lambda row: 7 * row["id"]})), rows)


def test_an_id_orders_games_that_all_run_at_once(read):
    rows = season(apart=0)
    assert is_whole(read(text(shuffled(rows), id="id")), rows)


def test_an_id_orders_the_rolls_of_a_round(read):
    rows = season()
    rounds = {"roll_index": lambda row: (row["n"] + 3) // 4}
    assert is_whole(read(text(shuffled(rows), id="id", seat="seat", **rounds)), rows)


def test_an_id_breaks_ties_in_time(read):
    rows = season(apart=0)
    minutes = {"rolled_at": lambda row: row["at"].replace(second=0)}
    assert is_whole(read(text(shuffled(rows), id="id", **minutes)), rows)
    assert "share a time" in read(text(shuffled(rows), **minutes)).notes


@pytest.mark.usefixtures("in_pieces")
@pytest.mark.parametrize("largest", [10**4, 10**9, 2**63])
def test_a_random_id_orders_nothing(read, largest):
    rows, rng = season(), random.Random(2)
    for row in rows:
        row["id"] = rng.randrange(largest)
    assert is_whole(read(text(rows, id="id")), rows)
    assert is_whole(read(text(by_time(rows), id="id", rolled_at="at")), rows)


def test_an_id_that_may_be_either_is_asked_about(read):
    rows = season(apart=0)
    mixed = sorted(shuffled(rows), key=lambda row: row["game_id"])
    in_order, as_written = answers(read, text(mixed, id="id"))
    assert is_whole(in_order, rows)
    assert is_whole(as_written, mixed)


@pytest.mark.parametrize("seconds", [3600, 1800, 300, 70])
@pytest.mark.parametrize("arranged", [list, by_time, lambda rows: by_time(rows)[::-1]])
def test_rows_in_true_order_stay_so_when_the_clock_goes_back(read, seconds, arranged):
    change = datetime(2025, 10, 26, 3)
    rows = season(games=25, start=change - timedelta(hours=1), apart=150)
    content = text(
        arranged(rows),
        rolled_at=lambda r: r["at"] - timedelta(seconds=seconds * (r["at"] >= change)),
    )
    result = read(content)
    assert is_whole(result, rows)
    assert "the clock goes back" in result.notes


def swapped(rows):
    rows = list(rows)
    for at in range(5, len(rows) - 1, 23):
        rows[at : at + 2] = rows[at + 1], rows[at]
    return rows


@pytest.mark.parametrize(
    "arranged",
    [
        shuffled,
        swapped,
        lambda rows: sorted(rows, key=lambda row: row["seat"]),
        lambda rows: sorted(rows, key=lambda row: row["seat"] % 2),
        lambda rows: sorted(rows, key=lambda row: row["n"] < 30),
        lambda rows: sorted(rows, key=lambda row: (0, 2, 1, 3)[(row["n"] - 1) // 15]),
        lambda rows: sorted(rows, key=lambda row: row["n"] == 40),
    ],
)
def test_rows_out_of_order_are_sorted_by_time(read, arranged):
    rows = season(games=40, start=datetime(2025, 10, 26), apart=300)
    assert is_whole(read(text(arranged(rows), rolled_at="at")), rows)


def events(most):
    rng = random.Random(3)
    steps = [rng.randint(1, most) for _ in range(100)]
    return lambda row: sum(steps[row["game_id"] :][: row["n"]])


@pytest.mark.parametrize(
    ("columns", "note"),
    [
        ({"turn": lambda row: row["n"] + 8}, "set-up"),
        ({"turn": lambda row: row["n"] + 2 * row["size"] - 1, "seat": "seat"}, "set-up"),
        ({"roll_index": lambda row: row["n"] + 2 * row["size"]}, "set-up"),
        ({"roll_index": lambda row: 10 * row["n"]}, "steps of 10"),
        ({"turn": lambda row: 2 * row["n"] - 1, "seat": "seat"}, "steps of 2"),
        ({"roll_index": events(6)}, "counts more"),
        ({"roll_index": events(2), "seat": "seat"}, "counts more"),
        ({"roll_index": "id"}, "counts more"),
        ({"roll_index": lambda row: 60 * row["game_id"] + row["n"]}, "counts more"),
        ({"roll_index": lambda row: (row["n"] - 1) // row["size"], "seat": "seat"}, "rounds"),
        ({"turn": lambda row: (row["n"] - 1) // row["size"]}, "rounds"),
    ],
)
def test_an_index_that_counts_other_things_leaves_no_gaps(read, columns, note):
    rows = season(seats=(3, 4))
    for arranged in [rows, rows[::-1], *[shuffled(rows)] * (note != "rounds")]:
        result = read(text(arranged, **columns))
        assert is_whole(result, rows)
        assert note in result.notes


@pytest.mark.parametrize(
    ("kept", "columns"),
    [
        (lambda row: row["n"] > 10, {"roll_index": "n"}),
        (lambda row: row["n"] > 10, {"roll_index": "n", "seat": "seat"}),
        (lambda row: row["n"] > 20 + row["game_id"], {"turn": "n"}),
        (lambda row: 1 not in (row["die1"], row["die2"]), {"roll_index": "n"}),
        (lambda row: row["die1"] > 4, {"turn": "n", "seat": "seat"}),
        (lambda row: row["seat"] == 1, {"roll_index": "n", "seat": "seat"}),
        (
            lambda row: row["id"] % 97 and row["id"] > 3,
            {"turn": lambda r: r["n"] + 8, "seat": "seat"},
        ),
        (lambda row: row["id"] % 97, {"roll_index": lambda row: 10 * row["n"]}),
    ],
)
def test_lost_rolls_stay_gaps(read, kept, columns):
    rows = list(filter(kept, season()))
    result = read(text(rows, **columns))
    assert result.totals == truth(rows)
    for game, indexes in result.column("indexes").items():
        numbers = [row["n"] for row in rows if row["game_id"] == int(game)]
        assert (indexes or list(range(1, len(numbers) + 1))) == numbers


def test_a_count_of_rolls_that_opens_at_nine_is_asked_about(read):
    rows = season()
    after_setup, lost = answers(read, text(rows, roll_index=lambda row: row["n"] + 8, seat="seat"))
    assert is_whole(after_setup, rows)
    assert {indexes[0] for indexes in lost.column("indexes").values()} == {9}


def test_a_turn_that_sometimes_jumps_is_asked_about(read):
    rows = season()
    other_events, lost = answers(read, text(rows, turn=lambda row: row["n"] * 5 // 4))
    assert is_whole(other_events, rows)
    assert lost.games["0"].indexes[:5].tolist() == [1, 2, 3, 5, 6]


@pytest.mark.usefixtures("in_pieces")
@pytest.mark.parametrize("more", [{}, {"seat": "seat"}, {"id": "id"}])
def test_rows_repeated_to_the_second_count_once(read, more):
    rows = season()
    doubled = [row for row in rows for _ in range(1 + (row["id"] % 40 == 0))]
    result = read(text(doubled, rolled_at="at", **more))
    assert is_whole(result, rows)
    assert "and 17 more" in result.notes.partition("count once")[2]


@pytest.mark.parametrize(
    "more",
    [
        {"id": "id"},
        {"round": "n"},
        {"id": lambda row: random.Random(row["id"]).getrandbits(40)},
        {"uuid": lambda row: f"{random.Random(row['id']).getrandbits(64):x}"},
    ],
)
def test_a_roll_with_an_id_of_its_own_is_never_a_double(read, more):
    rows = season()
    for at in (10, 200, 500):
        rows[at + 1] |= {name: rows[at][name] for name in ("at", "die1", "die2")}
    assert is_whole(read(text(rows, rolled_at="at", **more)), rows)
    assert not is_whole(read(text(rows, rolled_at="at")), rows)


@pytest.mark.parametrize(
    "column",
    [
        {"event_id": lambda row: f"evt_{row['id']:06}"},
        {"id": lambda row: f"R{row['id']}"},
        {"id": lambda row: f"{row['game_id']}-{row['n']}"},
        {"dice_log_id": "id"},
    ],
)
@pytest.mark.usefixtures("in_pieces")
def test_an_id_orders_rows_under_any_name_and_with_any_prefix(read, column):
    rows = season()
    assert is_whole(read(text(by_time(rows)[::-1], **column)), rows)
    assert is_whole(read(text(rows, **column)), rows)


@pytest.mark.parametrize(
    "column",
    [
        {"id": lambda row: f"r_{random.Random(row['id']).getrandbits(31)}"},
        {"offset": lambda row: random.Random(row["id"]).randrange(300)},
    ],
)
def test_what_only_looks_like_a_counter_orders_nothing(read, column):
    assert is_whole(read(text(rows := season(), **column)), rows)


@pytest.mark.parametrize("more", [{}, {"seat": "seat"}])
def test_games_that_go_on_from_another_file_do_not_hide_the_setup(read, more):
    rows = [row for row in season() if row["game_id"] > 7 or row["n"] > 10 + 3 * row["game_id"]]
    indexes = read(text(rows, turn=lambda row: row["n"] + 8, **more)).column("indexes")
    assert (indexes["0"][0], indexes["8"]) == (11, None)


def test_games_that_all_go_on_at_a_late_turn_are_not_asked_about(read):
    result = read(text([row for row in season() if row["n"] > 30], turn="n"))
    assert result.games["0"].indexes[0] == 31


def test_a_stretch_that_was_sent_again_counts_once(read):
    rows = season()
    assert is_whole(read(text(rows[:40] + rows[30:], rolled_at="at")), rows)


@pytest.mark.parametrize(
    ("pace", "time"),
    [((15, 80), lambda row: row["at"].replace(second=0)), ((0, 3), "at"), ((0, 30), "at")],
)
def test_true_repeats_are_kept_where_times_are_coarse_or_rolls_fast(read, pace, time):
    rows = season(games=60, pace=pace)
    assert is_whole(read(text(rows, rolled_at=time)), rows)


def test_dice_that_the_clock_seeds_are_not_mended(read):
    rows = season(pace=(0, 5))
    for row in rows:
        row["die1"], row["die2"] = random.Random(str(row["at"])).choices(range(1, 7), k=2)
    assert is_whole(read(text(rows, rolled_at="at")), rows)


def test_typed_columns_are_read_alike(tmp_path):
    rows, path = season(), tmp_path / "t.parquet"
    columns = {"event_id": "id", "server": lambda row: 1, "created_at": "at"}
    path.write_text(text(shuffled(rows), **columns))
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(path), path)
    assert is_whole(read_path(path), rows)
