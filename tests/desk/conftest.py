from dataclasses import replace

import pytest

from diceaudit.rolls.games import Game, from_table, to_table
from tests.desk.support import HOSTILE_ID, TOKEN, InProcess, serving
from tests.pipeline.support import Site, simulated
from tests.tickets.support import NO_SIX


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """An audited work folder. Ann's game 1042 has no 6 for twenty rolls."""
    games = list(from_table(simulated("independent", 12, table_sizes=(2,))))
    totals = [int(total) for total in NO_SIX.split()]
    games[0] = Game("1042", "test", totals, seats=[1, 2] * 35, player_ids=["Ann", "bot"])
    games[1] = replace(games[1], game_id="20", player_ids=["Ann", "rival_77"])
    games[2] = replace(games[2], game_id="7f3a-C9/d6")
    games[3] = replace(games[3], game_id=HOSTILE_ID)
    site = Site(tmp_path_factory.mktemp("site"))
    site.put("games.parquet", to_table(games))
    site.publish()
    (site.workspace.reports / "audit.html").write_text(
        '<!doctype html><link rel="icon" href="data:,"><h1>The latest audit</h1>'
    )
    return site


@pytest.fixture(scope="session")
def workers(site):
    workers = InProcess(site.root)
    yield workers
    workers.folder.close()


@pytest.fixture(scope="session")
def desk(site, workers):
    with serving(workers, site.root) as desk:
        yield desk


@pytest.fixture(scope="session")
def locked(site, workers):
    with serving(workers, site.root, TOKEN) as desk:
        yield desk
