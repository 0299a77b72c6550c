"""Groups and players through the store: changed side tables, grown games, any order of arrival."""

from dataclasses import replace

import pytest

from diceaudit.errors import InputError
from diceaudit.rolls.games import from_table, to_table
from tests.pipeline.support import Site, simulated

GAMES = simulated("independent", 30, payers=True)


def groups(findings):
    return findings["cohorts"][0]["groups"]


def test_a_changed_side_table_rescores_and_is_not_taken_for_a_record(tmp_path):
    site, player = Site(tmp_path), GAMES["player_ids"][0][0].as_py()
    site.put("games.csv", GAMES)
    site.configure(side_table="data/records/players.csv")
    with pytest.raises(InputError, match="cannot be read"):
        site.load()
    for region in ("north", "south"):
        site.put("players.csv", f"player_id,valid_from,region\n{player},,{region}\n")
        effects = groups(site.findings())["effects"]
        assert [one["value"] for one in effects if one["fact"] == "region"] == [region]
    assert site.ledger().unreadable.count == 0


def test_games_that_grow_give_the_findings_of_one_clean_run(tmp_path):
    def begun(game):
        per_roll = ("totals", "die1", "die2", "seats", "seconds")
        return replace(game, completed=False, **{n: getattr(game, n)[:16] for n in per_roll})

    grown, clean = Site(tmp_path / "grown"), Site(tmp_path / "clean")
    grown.put("early.csv", to_table(map(begun, from_table(GAMES.slice(5)))))
    grown.load()
    for site in (grown, clean):
        site.put("whole.csv", GAMES)
    assert groups(clean.findings())["effects"]
    assert groups(grown.findings()) == groups(clean.findings())
