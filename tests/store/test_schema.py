import gzip
from datetime import datetime

import duckdb
import pytest

from diceaudit.errors import InputError
from diceaudit.store import schema
from diceaudit.store.connection import memory_store, open_store
from diceaudit.store.games import STORED
from tests.store.versions.make_sample import FOLDER, stock

COLUMNS = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal"

SESSION = """game_id,player_id,player_name,rule,total
s,u1,Ann,independent:dice=d20,20
s,u2,Bo,independent:dice=4dF,-3
s,u1,Ann,independent:dice=d1000,640
s,u2,Bo,independent:dice=d{ship/blue},blue
"""


def restore(site, version):
    sample = (FOLDER / f"{version}.duckdb.gz").read_bytes()
    site.workspace.store.write_bytes(gzip.decompress(sample))


@pytest.mark.parametrize("version", range(1, len(schema.MIGRATIONS) + 1))
def test_a_store_of_each_version_carries_on_like_a_new_one(site, clean, version):
    """It fails if a released step is edited. Under conda it also crosses DuckDB versions."""
    restore(site, version)
    stock(clean)
    for each in (site, clean):
        each.put("more.csv", "game_id,total\nlater,8\n")
        each.put("session.csv", SESSION)
        each.configure(windows=[5])
    assert site.findings() == clean.findings()
    assert sorted(site.query(COLUMNS)) == sorted(clean.query(COLUMNS))
    assert site.query("FROM rolls ORDER BY ALL") == clean.query("FROM rolls ORDER BY ALL")


def test_stored_sums_are_todays_or_else_are_rescored(site, clean):
    """It fails if the tallies change and `TALLIES_VERSION` does not."""
    restore(site, len(schema.MIGRATIONS))
    stock(clean)
    for each in (site, clean):
        each.put("more.csv", "game_id,total\nlater,8\n")
    assert site.findings() == clean.findings()


def test_a_later_step_is_applied_by_a_run_and_not_by_a_reader(site, monkeypatch):
    restore(site, 1)
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "CREATE TABLE next AS SELECT 1"))
    with pytest.raises(InputError, match="older release"):
        open_store(site.workspace.store)
    site.load()
    assert site.query("FROM next") == [(1,)]


def test_a_failed_migration_changes_nothing(site, monkeypatch):
    restore(site, 1)
    before = site.workspace.store.read_bytes()
    monkeypatch.setattr(
        schema, "MIGRATIONS", (*schema.MIGRATIONS, "DROP TABLE games; FROM nowhere")
    )
    with pytest.raises(duckdb.CatalogException):
        site.load()
    assert site.workspace.store.read_bytes() == before


def test_a_newer_store_is_refused_unchanged(site):
    with open_store(site.workspace.store, read_only=False) as store:
        schema.write_meta(store, schema_version="99")
    before = site.workspace.store.read_bytes()
    stock(site)
    with pytest.raises(InputError, match=r"newer release \(schema version 99"):
        site.load()
    assert site.workspace.store.read_bytes() == before


def test_other_files_are_not_taken_for_a_store(site):
    duckdb.connect(site.workspace.store).execute("CREATE TABLE mine AS SELECT 1").close()
    with pytest.raises(InputError, match="not a store"):
        site.load()
    site.workspace.store.write_text("not a database" * 1000)
    with pytest.raises(InputError, match="cannot be opened"):
        site.load()


def test_the_file_is_in_the_format_that_older_duckdbs_read(site):
    stock(site)
    site.load()
    ((tags,),) = site.query("SELECT tags FROM duckdb_databases() WHERE NOT internal")
    assert tags["storage_version"].startswith("v1.4")


def test_the_games_table_has_the_stored_shape():
    assert sorted(memory_store().sql("FROM games").columns) == sorted(STORED.names)


def test_the_rolls_view_gives_back_the_records(site):
    stock(site)
    site.load()
    rows = site.query(
        "SELECT * EXCLUDE (started_at, player_name, symbol, chosen) FROM rolls "
        "WHERE seat = 2 ORDER BY ALL"
    )
    assert rows == [
        ("007", 2, 2, 6, 6, 12, "balanced", "bob", datetime(2026, 1, 1, 10, 11, 40), True),
        ("gap", 300, 2, 2, 2, 4, "independent", "cy", datetime(2026, 1, 2, 9, 30), False),
    ]
    assert site.query("SELECT count(*) FROM rolls") == [(5,)]


def test_the_rolls_view_shows_true_results_and_who_rolled(site):
    site.put("session.csv", SESSION)
    site.load()
    assert site.query(
        "SELECT total, symbol, seat, player_id, player_name FROM rolls ORDER BY 1"
    ) == [
        (-3, None, None, "u2", "Bo"),
        (20, None, None, "u1", "Ann"),
        (640, None, None, "u1", "Ann"),
        (None, "blue", None, "u2", "Bo"),
    ]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_reader_finds_todays_columns_in_an_older_store(site, version):
    restore(site, version)
    game = site.games()["007"]
    assert (game.totals.tolist(), game.results, game.seatless) == ([7, 12, 3], None, False)
