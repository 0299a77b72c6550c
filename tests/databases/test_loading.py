"""However the fetches fall, the store is that of one clean run."""

import pytest

from diceaudit.api import ticket_batch
from diceaudit.config import load_settings
from diceaudit.errors import InputError, NotFoundError
from diceaudit.pipeline.lock import sweep
from tests.databases.support import LIVE, at, configured, state
from tests.pipeline.kills import killed_everywhere, outside_scratch
from tests.pipeline.support import Site
from tests.suggestions.typing_in import output_of


def arrivals(saved):
    return saved.new_games, saved.grown_games, saved.replaced_games, saved.known_games


def test_any_history_gives_the_findings_of_one_clean_run(pg, site, clean):
    configured(site, clean)
    for game in (1, 2, 3, 4):
        pg.play(game, at(1))
    pg.run("UPDATE rolls SET die1 = -1 WHERE id IN (203, 403)")
    pg.play(5, at(2), range(10))
    pg.play(6, at(2), [*range(5), *range(6, 30)])
    pg.play(7, at(2))
    site.load()
    assert [each.game_id for each in site.ledger().set_aside.items] == ["g2", "g4"]

    pg.play(5, at(3), range(10, 30))
    pg.play(6, at(2, minute=-5), [5])  # It commits late, and renumbers the rest of its game.
    pg.run("DELETE FROM rolls WHERE id = 203")
    pg.play(2, at(3), [3])
    pg.run(f"UPDATE rolls SET die2 = -1, updated_at = {at(3)} WHERE id = 303")
    assert arrivals(site.load()) == (1, 1, 1, 1)
    assert [each.game_id for each in site.ledger().set_aside.items] == ["g3", "g4"]

    pg.play(8, at(4))
    found = site.findings()
    assert found == clean.findings()
    assert found["verdict"] != "inconsistent"
    assert state(site) == state(clean)


def test_a_query_is_read_as_its_export_would_be(lite, site, clean):
    lite.play(1, at(1))
    lite.play(2, at(2))
    configured(site, query="SELECT game_id, seat, die1, die2, updated_at FROM rolls ORDER BY -id")
    site.load(newest_first=True)
    rows = lite.connection.execute("SELECT game_id, seat, die1, die2 FROM rolls")
    clean.put(
        "a.csv", "\n".join(["game_id,seat,die1,die2", *(",".join(map(str, r)) for r in rows)])
    )
    clean.load()
    assert (site.totals(), site.sums()) == (clean.totals(), clean.sums())
    assert site.query("SELECT label, format, games FROM sources") == [
        ("database live", "sqlite", 2)
    ]
    assert arrivals(site.load()) == (0, 0, 0, 1)
    assert arrivals(site.load(newest_first=False)) == (0, 0, 2, 0)


def test_a_small_fetch_is_read_as_the_whole_table_was(lite, site):
    """One roll cannot show that the seats count from 0."""
    configured(site)
    lite.play(1, at(1), first_seat=0)
    lite.play(2, at(2), [1], first_seat=0)
    site.load()
    site.load()
    assert site.query("SELECT seat FROM rolls WHERE game_id = 'g2'") == [(2,)]


def test_a_silent_edit_needs_a_reread_and_a_deletion_needs_pruning(lite, site, clean):
    configured(site, clean)
    for game in (1, 2, 3):
        lite.play(game, at(game))
    site.load()
    lite.run(
        "UPDATE rolls SET die1 = 7 - die1 WHERE id = 100", "DELETE FROM rolls WHERE id / 100 = 2"
    )
    saved = site.load(reread=True)
    assert (arrivals(saved), saved.absent_games, len(site.games())) == ((0, 0, 1, 1), 1, 3)
    assert site.load(prune=True).pruned_games == 1
    clean.load()
    assert state(site) == state(clean)
    lite.run("DELETE FROM rolls")
    with pytest.raises(InputError, match="nothing is pruned"):
        site.load(prune=True)


@pytest.mark.parametrize(
    ("columns", "conflicts"),
    [("id % 100 + 1 AS roll_index", 0), ("seat", 1), ("updated_at AS rolled_at", 0)],
)
def test_a_purge_of_a_games_first_rows_loses_no_stored_roll(lite, site, columns, conflicts):
    query = f"SELECT game_id, die1, die2, 'balanced' AS rule, {columns} FROM rolls ORDER BY id"
    configured(site, query=query, changed=None)
    for roll in range(30):
        lite.play(1, at(1, minute=roll), [roll])
    site.load()
    before = site.totals(), site.sums()
    lite.run("DELETE FROM rolls WHERE id < 110")
    site.load()
    assert (site.totals(), site.sums()) == before
    assert site.ledger().conflicts.count == conflicts
    site.load(replace=True)
    assert (len(site.totals()["g1"]), site.ledger().conflicts.count) == (20, 0)


def test_a_file_that_disagrees_is_a_conflict_until_it_is_replaced(lite, site):
    site.put("old.csv", "game_id,die1,die2\n" + "g1,1,1\ng1,6,6\n" * 3)
    site.load()
    configured(site)
    lite.play(1, at(1))
    lite.play(2, at(2))
    for _ in range(2):
        site.load()
        assert [(c.game_id, c.file) for c in site.ledger().conflicts.items] == [
            ("g1", "database live")
        ]
    site.load(replace=True)
    assert (site.ledger().conflicts.count, len(site.totals()["g1"])) == (0, 30)


def test_a_new_name_or_new_ids_count_no_game_twice(lite, site):
    configured(site)
    lite.play(1, at(1))
    site.load()
    site.configure(databases={"eu": LIVE})
    lite.run("UPDATE rolls SET die1 = 7 - die1 WHERE id = 100")
    assert site.load().replaced_games == 1
    assert [each.label for each in site.ledger().sources.items] == ["database eu"]
    site.load(separate_ids=True)
    assert list(site.games()) == ["eu/g1"]


def test_a_failure_leaves_the_store_and_its_mark(lite, site, monkeypatch):
    configured(site)
    lite.play(1, at(1))
    site.load()
    site.put("more.csv", "game_id,total\na,7\n")
    before = site.workspace.store.read_bytes()
    for query, message in [("SELECT absent", "no such column"), ("SELECT 'x' AS y", "live")]:
        configured(site, query=query, changed=None)
        with pytest.raises(InputError, match=message):
            site.load()
    configured(site)
    monkeypatch.delenv("DICE_DB")
    with pytest.raises(InputError, match="DICE_DB"):
        site.load()
    assert site.workspace.store.read_bytes() == before
    with ticket_batch(site.root) as answer, pytest.raises(NotFoundError, match="g9"):
        answer(game="g9")


def test_a_kill_at_any_point_is_recovered_from(pg, site, clean, tmp_path):
    """tests/pipeline/test_crashes.py goes on to the reports."""
    configured(site, clean)
    pg.play(1, at(1))
    pg.play(2, at(2), range(10))
    site.load()
    pg.play(2, at(3), range(10, 30))
    pg.play(3, at(4))
    pg.run(f"UPDATE rolls SET die1 = 7 - die1, updated_at = {at(3)} WHERE id = 129")

    def state_of(root):
        return outside_scratch(root), [file.stat().st_size for file in root.rglob("database-*")]

    with killed_everywhere(site.root, tmp_path, state_of) as (points, states):
        site.load()
    assert len(points) > 15
    assert len(states) > 3
    pg.play(4, at(5))
    clean.load()
    for root in states:
        sweep(root)
        Site(root).load()
        assert state(Site(root)) == state(clean)


def test_convert_previews_the_query(pg, site):
    configured(site)
    for game in (1, 2, 3):
        pg.play(game, at(game))
    assert "database live: Read as a query" in (said := output_of("convert", site.root))
    assert "\n3 games: " in said
    assert "\n2 games: " in output_of("convert --database live --games 2", site.root)
    assert "Did you mean 'live'" in output_of("convert --database liv", site.root)
    assert not site.workspace.store.exists()


@pytest.mark.parametrize(
    "text",
    [
        "databases: postgresql://dice:hunter2@db/game",
        "databases: {live: 'postgresql://dice:hunter2@db/game'}",
        "databases: {'postgresql://dice:hunter2@db/game': {query: x}}",
        "databases: {live: {url: postgresql://dice:a,hunter2@db/game, query: x}}",
        "databases: {live: {url: 'postgresql://dice:hunter2@db/game', qeury: x}}",
    ],
)
def test_a_mistake_in_the_config_does_not_quote_the_url(tmp_path, text):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InputError, match=r"Write databases: |Did you mean 'query'") as raised:
        load_settings(workdir=tmp_path)
    assert "hunter2" not in str(raised.value)
    assert raised.value.__cause__ is None
