from datetime import datetime

import pytest

from diceaudit.errors import InputError
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.facts import facts_by_roll, settled_afterwards
from diceaudit.rolls.games import Fact, Game, to_table
from diceaudit.rolls.side_facts import with_side_facts
from diceaudit.sources.side_table import read_side_table


def game(started_at, game_id="007", facts=()):
    when = started_at and datetime.fromisoformat(started_at)
    seats, ids = [1, 2, 3] * 3, ["ann", "007", None]
    return Game(game_id, "test", [7] * 9, seats=seats, player_ids=ids, started_at=when, facts=facts)


def first_rounds(tmp_path, text, *games):
    """Each fact's values on each game's first three rolls."""
    (tmp_path / "side.csv").write_text(text)
    side = read_side_table(str(tmp_path / "side.csv"))
    found = {}
    for name, values, codes in facts_by_roll(Rolls(with_side_facts(to_table(games), side))):
        labels = [values[code].as_py() if code >= 0 else None for code in codes]
        assert labels[6:9] == labels[:3]
        found[name] = [labels[first : first + 3] for first in range(0, len(labels), 9)]
    return found


def test_someone_who_pays_after_a_game_was_not_a_payer_during_it(tmp_path):
    text = (
        "Player ID,valid_from,valid_to,group_paid\n"
        "ann,2026-03-01T20:00:00+01:00,2026-03-02,yes\nann,,,no\n007,2026-03-01,,yes\n"
    )
    starts = ["2026-03-01T18:59", "2026-03-01T19:00", "2026-03-02T23:00", "2026-03-03T00:00", None]
    assert first_rounds(tmp_path, text, *map(game, starts))["paid"] == [
        ["no", None, None],
        ["yes", None, None],
        ["yes", "yes", None],
        ["no", "yes", None],
        ["no", None, None],
    ]


def test_facts_of_a_game_hold_for_all_its_rolls_unless_the_record_says_otherwise(tmp_path):
    text = "\ufeffgame_id;server;release\n007;eu;\n8;us;1.10\n"
    games = game(None), game(None, "8", [Fact("server", "asia")]), game(None, "7")
    assert first_rounds(tmp_path, text, *games) == {
        "server": [["eu"] * 3, ["asia"] * 3, [None] * 3],
        "release": [[None] * 3, ["1.10"] * 3, [None] * 3],
    }


@pytest.mark.parametrize("rows", ["", "nobody,,yes\n"])
def test_a_table_that_names_nobody_adds_nothing(tmp_path, rows):
    assert first_rounds(tmp_path, "player_id,valid_from,paid\n" + rows, game(None)) == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        (b"", "line 1: a side table needs"),
        (b"player_id,game_id,paid\n", "line 1: a side table needs"),
        (b"player_id,paid\nann,yes\n", "line 1: add a valid_from"),
        (b"game_id,server\n1,eu\n2\n", "line 3: Give each line 2 cells"),
        (b"game_id,server\n1,eu\n\n1,us\n", "line 4: an earlier line"),
        (b"player_id,valid_from,paid\nann,1/3/2026,yes\n", "line 2: Write '1/3/2026' as"),
        (b"player_id,valid_from,valid_to,x\nann,2026-03-02,2026-03-01,y\n", "comes before"),
        (b'game_id,server\n1,"eu\n2,us\n', "line 2: this is not CSV"),
        (b"PK\x03\x04", "is not text"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    if content is not None:
        (tmp_path / "side.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_side_table(str(tmp_path / "side.csv"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_is_read_as_spreadsheets_and_databases_save_it(tmp_path, encoding):
    saved = "sep=;\r\nPayers\r\n\r\nplayerId;Valid From;validTo;plan;;\r\n"
    saved += "zoé;NULL;NULL;café;;\r\nbo;;;NULL;;\r\n"
    (tmp_path / "side.csv").write_bytes(saved.encode(encoding))
    (tmp_path / "plain.csv").write_text("player_id,valid_from,plan\nzoé,,café\n", "utf-8")
    read, plain = (read_side_table(str(tmp_path / name)) for name in ("side.csv", "plain.csv"))
    assert read.rows.to_pylist() == plain.rows.to_pylist() != []


def test_facts_that_the_rolls_decide_are_known_by_name():
    after = ["won", "is_winner", "finalScore", "Game Result", "abandoned"]
    before = ["paid", "won_last_game", "win_streak", "windows", "rank", "victory_target"]
    assert list(filter(settled_afterwards, after + before)) == after
