"""Where one game ends and the next begins, under ids that are shared or used again."""

from datetime import timedelta

import pytest

from diceaudit.errors import InputError
from tests.sources.guess.seasons import (
    NOON,
    answers,
    by_time,
    is_whole,
    offered,
    season,
    shuffled,
    text,
    truth,
)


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


def test_evenings_are_not_asked_about_where_the_dice_have_no_memory(read):
    rows = season(games=4, apart=86400)
    content = text(rows, game_id=lambda row: "ours", rolled_at="at")
    assert len(answers(read, content)[0].games) == 4
    result = read(content, dice="2d6", memoryless=True)
    assert (len(result.only.totals), "If another begins there" in result.notes) == (240, True)
