"""Which rows a fetch takes, and how it fails."""

import traceback
from contextlib import nullcontext
from urllib.parse import quote

import pytest
from adbc_driver_postgresql import dbapi

from diceaudit.errors import InputError
from diceaudit.sources.databases import fetch, snapshot
from diceaudit.sources.databases.result import QueryResult
from tests.databases.support import QUERY, Fetcher, at, inserting
from tests.postgres import PASSWORD


@pytest.fixture
def fetcher(tmp_path):
    return Fetcher(tmp_path)


def test_a_changed_row_brings_its_whole_game_and_no_other(db, fetcher):
    for game in (1, 2, 3):
        db.play(game, at(game))
    assert (fetcher.games(), fetcher.got.whole) == (["g1", "g2", "g3"], True)
    db.run(f"UPDATE rolls SET die1 = 1, updated_at = {at(4)} WHERE id = 105")
    assert [int(row["roll_index"]) for row in fetcher.rows()] == [*range(1, 31)] * 2
    assert (fetcher.games(), fetcher.got.whole) == (["g1"], False)


def test_a_transaction_that_commits_late_is_not_lost(pg, postgres, fetcher):
    pg.play(1, at(1))
    with dbapi.connect(postgres.url()) as slow, slow.cursor() as cursor:
        cursor.execute(inserting(2, at(2, minute=-90)))
        pg.play(3, at(2))
        assert fetcher.games() == ["g1", "g3"]
        slow.commit()
    assert fetcher.games() == ["g2", "g3"]


def test_a_fetch_is_one_snapshot(db, fetcher, monkeypatch):
    if "sqlite" in repr(db.connection):
        db.run("PRAGMA journal_mode = WAL")
    db.play(1, at(1))
    write = QueryResult.write
    monkeypatch.setattr(QueryResult, "write", lambda *a: db.play(2, at(2)) or write(*a))
    assert fetcher.games() == ["g1"]


def test_rows_with_no_time_or_a_future_one_hide_nothing(db, fetcher):
    db.play(1, "NULL")
    assert (fetcher.games(), fetcher.mark.value) == (["g1"], None)
    for game, when in [(2, at(1)), (3, at(2)), (4, "'2999-01-01 00:00:00'")]:
        db.play(game, when)
    fetcher.games()
    db.play(5, at(3))
    assert fetcher.games() == ["g1", "g3", "g4", "g5"]


@pytest.mark.parametrize(
    ("value", "overlap", "again"),
    [
        ("id / 100 * 6000", None, ["g2", "g3"]),
        ("id / 100", 0, ["g3"]),
        ("1700000000.666666 + id / 100", 0, ["g3"]),
        ("1700000000000 + id / 100 * 5000000", None, ["g2", "g3"]),
        ("CASE game_id WHEN 'g1' THEN 9e9 ELSE 17e8 + id * 1000 END", None, ["g1", "g3"]),
    ],
)
def test_changed_may_be_a_counter_or_an_epoch(db, tmp_path, value, overlap, again):
    for game in (1, 2, 3):
        db.play(game, "NULL")
    query = f"SELECT game_id, die1, die2, {value} AS stamp FROM rolls ORDER BY id"
    fetcher = Fetcher(tmp_path, query=query, changed="stamp", overlap=overlap)
    assert list(fetcher.rows()[0]) == ["game_id", "die1", "die2"]
    assert fetcher.games() == again


def test_text_times_go_by_their_meaning(lite, fetcher):
    lite.play(1, "'2025-03-02T01:00:00Z'")
    fetcher.games()
    lite.play(2, "'2025-03-01 20:00:00-08:00'")
    lite.play(3, "'yesterday'")
    assert fetcher.games() == ["g1", "g2", "g3"]
    assert fetcher.games() == ["g2", "g3"]


def test_all_is_read_again_where_the_mark_cannot_be_trusted(pg, postgres, fetcher, monkeypatch):
    def is_whole():
        return fetcher.games() and fetcher.got.whole

    pg.play(1, at(1))
    pg.play(2, at(2))
    assert [is_whole(), is_whole()] == [True, False]
    fetcher.settings["query"] = QUERY.replace("seat, ", "")
    assert [is_whole(), is_whole()] == [True, False]
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    fetcher.settings["url"] = f"postgresql://dice@/postgres?host=%2F{postgres.folder[1:]}"
    assert [is_whole(), is_whole()] == [True, False]
    fetcher.settings["url"] = fetcher.settings["url"].replace("dice@", "dice:${PGPASSWORD}@")
    assert not is_whole()
    pg.run("DELETE FROM rolls WHERE game_id = 'g2'")  # As when a backup is restored.
    assert [is_whole(), is_whole()] == [True, False]
    monkeypatch.setattr(fetch, "MOST_GAMES", 0)
    assert is_whole()


def test_the_games_column_is_never_guessed(lite, tmp_path):
    lite.play(1, at(1))
    query = "SELECT game_id AS room, die1, die2, updated_at FROM rolls ORDER BY id"
    fetcher = Fetcher(tmp_path, query=query)
    fetcher.rows()
    assert [note[:22] for note in fetcher.got.notes] == ["Every run reads all of"]
    for _ in range(2):
        fetcher.rows(game_id="room+breaks")
    assert not fetcher.got.whole


@pytest.mark.parametrize(
    ("ending", "ordered"),
    [
        ("", False),
        ("ORDER BY game_id; -- ORDER BY id", False),
        ('ORDER BY r."game_id" DESC LIMIT 99', False),
        ("ORDER BY 1", False),
        ("WHERE id = 100", True),
        ("ORDER BY game_id DESC, id", True),
        ("order by abs(r.id)", True),
    ],
)
def test_rolls_in_no_certain_order_are_refused(lite, tmp_path, ending, ordered):
    lite.play(1, at(1))
    query = f"SELECT game_id, die1, die2 FROM rolls r {ending}"
    with nullcontext() if ordered else pytest.raises(InputError, match="rolls in order"):
        assert Fetcher(tmp_path, query=query, changed=None).games() == ["g1"]


def test_a_late_row_with_yesterdays_date_is_not_lost(db, tmp_path):
    fetcher = Fetcher(tmp_path, query=QUERY.replace("updated_at", "date(updated_at) AS updated_at"))
    db.play(1, at(2))
    fetcher.games()
    db.play(2, at(1))
    assert fetcher.games() == ["g1", "g2"]


def test_a_question_mark_in_a_password_begins_no_parameters(pg, postgres, tmp_path):
    pg.run("CREATE ROLE reader LOGIN PASSWORD 'pa?ss'")
    url = f"postgresql://reader:pa?ss@{quote(postgres.folder, safe='')}/postgres"
    assert Fetcher(tmp_path, url=url, query="SELECT 7 AS total", changed=None).rows()


def test_values_come_as_an_export_would_spell_them(pg, tmp_path):
    uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    query = f"SELECT '{uuid}'::uuid AS game_id, 7::numeric AS total, current_date - 1 AS day"
    fetcher = Fetcher(tmp_path, query=query, changed="day")
    for _ in range(2):
        assert [(row["game_id"], row["total"]) for row in fetcher.rows()] == [(uuid, "7")]
    assert not fetcher.got.whole


def test_a_column_of_sqlite_may_hold_anything(lite, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "_SQLITE_BATCH_ROWS", 1)
    rows = "(1, 'it''s', NULL), (2, 'it''s', 3), (3, x'00ff', 'six')"
    lite.run(f"INSERT INTO rolls (id, game_id, die1) VALUES {rows}")
    fetcher = Fetcher(tmp_path, query="SELECT game_id, die1, id FROM rolls", changed="id")
    for _ in range(2):
        assert [(row["game_id"], row["die1"]) for row in fetcher.rows()] == [
            ("it's", ""),
            ("it's", "3"),
            ("00ff", "six"),
        ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"query": "SELECT * FROM rols"}, "rols.* Check its query"),
        ({"query": "DELETE FROM rolls RETURNING *"}, "must be one SELECT"),
        ({"changed": "updated"}, "no such column. Did you mean 'updated_at'"),
        ({"query": "SELECT NULL AS game_id, 7 AS total", "changed": None}, "no 'game_id'"),
        ({"url": "${UNSET_DICE_DB}"}, "variable UNSET_DICE_DB, which is not set"),
        ({"url": "mysql://localhost/game"}, "must begin with postgresql://"),
        ({"url": "sqlite:///absent.db"}, "no file /.*absent.db"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(db, tmp_path, settings, message):
    with pytest.raises(InputError, match=f"^database live.*{message}"):
        Fetcher(tmp_path, **settings).rows()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT game_id, game_id FROM rolls", "two columns called 'game_id'"),
        ("SELECT game_id, 'x'::text AS updated_at FROM rolls", "neither times nor numbers"),
        ("SELECT game_id, id AS updated_at FROM rolls FOR UPDATE", "read-only transaction"),
        ("SELECT 1 AS updated_at, 1 / (9999 - n) FROM generate_series(1, 9999) n", "by zero"),
        (
            "SELECT 1 AS updated_at, n < 9999 OR pg_terminate_backend(pg_backend_pid()) "
            "FROM generate_series(1, 20000) n",
            "cannot be read",
        ),
    ],
)
def test_a_query_that_fails_on_the_server_is_never_a_short_result(pg, tmp_path, query, message):
    pg.play(1, at(1))
    with pytest.raises(InputError, match=message):
        Fetcher(tmp_path, query=query).rows()


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("dice:hunter2@/postgres?host={up}", "password authentication failed.* Check that"),
        ("dice:hunter2@/postgres?host={down}", "Check that the server is up"),
        ("dice:hunter2@hunter2@/postgres?host={up}", "percent-encode"),
        ("dice:hunter2/hunter2@/postgres?host={up}", "percent-encode"),
        ("dice:hunter2%zz@/postgres?host={up}", "percent-encode"),
        ("dice@/postgres?host={up}&password=a&hunter2", "percent-encode"),
        ("dice:hunter2@[/postgres?host={up}", "malformed"),
    ],
)
def test_no_error_holds_the_password(postgres, tmp_path, url, message):
    url = "postgresql://" + url.format(up=postgres.folder, down=tmp_path)
    with pytest.raises(InputError, match=message) as raised:
        Fetcher(tmp_path, url=url).rows()
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
