"""The order of rolls and the bounds of games, as ids, times and indexes show them."""

import random
import re
import shlex
from datetime import datetime, timedelta

import pyarrow.csv
import pyarrow.parquet
import pytest

from diceaudit.errors import InputError
from tests.sources.written import read_path

NOON = datetime(2025, 6, 4, 12)


def season(games=12, rolls=60, start=NOON, apart=600, pace=(15, 80), seats=(4,)):
    """Rows by game. Games overlap, and `id` counts their rolls as they happen."""
    rng, rows = random.Random(games * rolls), []
    for game in range(games):
        time, size = start + timedelta(seconds=apart * game), seats[game % len(seats)]
        for n in range(rolls):
            time += timedelta(seconds=rng.randint(*pace))
            dice = {"die1": rng.randint(1, 6), "die2": rng.randint(1, 6)}
            rows.append(dict(game_id=game, n=n + 1, seat=n % size + 1, size=size, at=time, **dice))
    for number, row in enumerate(sorted(rows, key=lambda row: row["at"]), 1):
        row["id"] = number
    return rows


def text(rows, **columns):
    """Each column is a key of the rows, or a function of one."""
    columns = {"game_id": "game_id", **columns, "die1": "die1", "die2": "die2"}
    columns = {header: how for header, how in columns.items() if how}
    cells = (
        [row[how] if isinstance(how, str) else how(row) for how in columns.values()] for row in rows
    )
    return "\n".join(",".join(map(str, line)) for line in [columns, *cells])


def truth(rows):
    games = {}
    for row in rows:
        games.setdefault(str(row["game_id"]), []).append(row["die1"] + row["die2"])
    return games


def shuffled(rows):
    return random.Random(1).sample(rows, len(rows))


def by_time(rows):
    return sorted(rows, key=lambda row: row["id"])


def is_whole(result, rows):
    return result.totals == truth(rows) and not any(result.column("indexes").values())


def offered(message):
    """Each option in a message, as the keywords of `read`."""
    options = re.findall(r"add --column (\S*?)\.(?: |$)", str(message))
    return [dict([shlex.split(option)[0].split("=")]) for option in options]


def answers(read, content):
    with pytest.raises(InputError, match="ambiguous") as question:
        read(content, dice="2d6")
    return [read(content, dice="2d6", **option) for option in offered(question.value)]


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
@pytest.mark.parametrize("header", ["server", "group_region"])
@pytest.mark.parametrize("more", [{}, {"roll_index": "n"}, {"rolled_at": "at"}])
def test_ids_that_two_servers_share_are_asked_about(read, header, more):
    rows = season(apart=60)
    columns = {header: lambda row: ("eu", "us")[row["game_id"] // 6], **more}
    apart, _ = answers(read, text(rows, game_id=lambda row: row["game_id"] % 6, **columns))
    games = truth(rows)
    assert apart.totals == {f"{('eu', 'us')[n // 6]}/{n % 6}": games[str(n)] for n in range(12)}
    assert is_whole(read(text(rows, **columns)), rows)


def test_a_game_whose_index_runs_on_may_change_servers(read):
    rows = season()
    assert is_whole(read(text(rows, server=lambda row: row["n"] // 30, roll_index="n")), rows)


@pytest.mark.parametrize(
    "region", [lambda row: row["seat"] % 2, lambda row: row["game_id"] == 3 and row["n"] > 30]
)
def test_players_from_two_regions_and_a_change_of_server_are_one_game(read, region):
    rows = season()
    assert is_whole(read(text(rows, group_region=region)), rows)
    assert is_whole(read(text(by_time(rows := season(apart=0)), group_region=region)), rows)


def test_a_long_game_between_regions_is_one_game(read):
    rows = season(games=1, rolls=200)
    assert is_whole(read(text(rows, seat="seat", region=lambda row: row["seat"] % 2)), rows)


def test_a_room_that_comes_back_with_other_players_is_another_game(read):
    rows = season(apart=86_400, rolls=20)
    player = {"player_id": lambda row: f"u{row['game_id'] + row['seat']}"}
    result = read(text(rows, game_id=room, rolled_at="at", **player))
    assert sorted(result.totals.values()) == sorted(truth(rows).values())


def room(row):
    return "AB"[row["game_id"] % 2]


@pytest.mark.usefixtures("in_pieces")
@pytest.mark.parametrize("arranged", [list, shuffled, lambda rows: rows[::-1]])
def test_a_room_whose_index_starts_again_is_several_games_with_lasting_ids(read, arranged):
    rows, columns = season(apart=86_400), {"game_id": room, "roll_index": "n", "rolled_at": "at"}
    nights = [read(text(arranged(rows[:end]), **columns)).totals for end in (120, 300, 720)]
    assert sorted(nights[2].values()) == sorted(truth(rows).values())
    assert nights[0].items() < nights[1].items() < nights[2].items()
    assert f"A@{rows[120]['at'].isoformat()}" in nights[1]


def test_rounds_that_start_again_are_another_game(read):
    rows = season(games=4)
    result = read(text(rows, game_id=room, round=lambda row: (row["n"] + 3) // 4, seat="seat"))
    assert sorted(result.totals.values()) == sorted(truth(rows).values())


def test_a_room_that_is_used_again_within_the_hour_is_asked_about(read):
    rows = season(apart=5400)
    apart, _ = answers(read, text(rows, game_id=lambda row: "A", rolled_at="at"))
    assert list(apart.totals.values()) == list(truth(rows).values())


def test_without_times_a_reused_id_is_numbered_but_a_second_copy_is_no_game(read):
    rows = season(games=4)
    result = read(text(rows, game_id=room, roll_index="n"))
    assert result.totals == dict(zip(["A", "B", "A#2", "B#2"], truth(rows).values(), strict=True))
    assert is_whole(read(text(rows + rows, roll_index="n")), rows)


@pytest.mark.parametrize(
    "columns",
    [
        {"game_id": room, "rolled_at": "at"},
        {"game_id": room, "date": lambda row: row["at"].date()},
        {"game_id": room, "id": "id", "rolled_at": "at"},
        {"game_id": room},
        {"game_id": None, "rolled_at": "at"},
    ],
)
def test_an_id_that_comes_back_with_another_games_worth_is_asked_about(read, columns):
    rows = season(apart=86_400)
    apart, together = answers(read, text(rows, **columns))
    assert sorted(apart.totals.values()) == sorted(truth(rows).values())
    assert len(together.games) <= 2


@pytest.mark.parametrize("games", [1, 12])
def test_a_game_that_pauses_or_passes_midnight_stays_one(read, games):
    rows = season(games=games, start=NOON + timedelta(hours=11, minutes=35), apart=30)
    paused = read(text(rows, rolled_at=lambda row: row["at"] + timedelta(days=3 * (row["n"] > 30))))
    assert is_whole(paused, rows)
    assert offered(paused.notes) == [{"game_id": "game_id+breaks"}]
    assert is_whole(read(text(rows, date=lambda row: row["at"].date())), rows)


@pytest.mark.parametrize("divider", ["", ",", "die1,die2"])
def test_blocks_as_long_as_games_are_asked_about(read, divider):
    rows = season(rolls=25)
    blocks = [text(rows[at : at + 25], game_id=None).partition("\n")[2] for at in range(0, 300, 25)]
    apart, together = answers(read, "die1,die2\n" + f"\n{divider}\n".join(blocks))
    assert list(apart.totals.values()) == list(truth(rows).values())
    assert len(together.only.totals) == 300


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


@pytest.mark.parametrize("header", ["gs", "group_gs"])
@pytest.mark.parametrize(
    ("more", "arranged"),
    [({}, list), ({"rolled_at": "at"}, list), ({"roll_index": "n"}, by_time)],
)
def test_a_server_is_known_by_its_values(read, header, more, arranged):
    rows = season(apart=60)
    columns = {header: lambda row: row["game_id"] % 2, **more}
    content = text(arranged(rows), game_id=lambda row: row["game_id"] // 2, **columns)
    with pytest.raises(InputError, match=f"more than one '{header}'") as question:
        read(content)
    apart = read(content, **offered(question.value)[0])
    assert apart.totals == {f"{int(n) % 2}/{int(n) // 2}": own for n, own in truth(rows).items()}


@pytest.mark.parametrize("more", [{"seat": "seat"}, {"rolled_at": "at"}, {"turn": "n"}])
def test_a_column_that_changes_while_a_game_runs_on_is_no_server(read, more):
    rows = season(rolls=120)
    columns = {"phase": lambda row: row["n"] > 60, "low": lambda row: row["die1"] < 4}
    assert is_whole(read(text(rows, **columns, **more), dice="2d6"), rows)


def test_a_table_that_takes_turns_is_one_game_whichever_node_serves_each_roll(read):
    rows = season(games=3, rolls=200)
    content = text(rows, seat="seat", node=lambda row: row["die1"] % 2)
    assert is_whole(read(content), rows)


@pytest.mark.parametrize("more", [{}, {"seat": "seat"}])
def test_games_that_go_on_from_another_file_do_not_hide_the_setup(read, more):
    rows = [row for row in season() if row["game_id"] > 7 or row["n"] > 10 + 3 * row["game_id"]]
    indexes = read(text(rows, turn=lambda row: row["n"] + 8, **more)).column("indexes")
    assert (indexes["0"][0], indexes["8"]) == (11, None)


def test_games_that_all_go_on_at_a_late_turn_are_not_asked_about(read):
    result = read(text([row for row in season() if row["n"] > 30], turn="n"))
    assert result.games["0"].indexes[0] == 31


def test_evenings_are_not_asked_about_where_the_dice_have_no_memory(read):
    rows = season(games=4, apart=86400)
    content = text(rows, game_id=lambda row: "ours", rolled_at="at")
    assert len(answers(read, content)[0].games) == 4
    result = read(content, dice="2d6", memoryless=True)
    assert (len(result.only.totals), "If another begins there" in result.notes) == (240, True)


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
