"""Running summaries give what the games give, however those arrive, and spare reading them."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from diceaudit.analyses import summarising
from diceaudit.analyses.backgammon.findings import find_backgammon
from diceaudit.analyses.common import subject_rows
from diceaudit.analyses.common.reference import _shapes
from diceaudit.analyses.droughts.longest import longest
from diceaudit.analyses.groups.players import chosen_players
from diceaudit.analyses.suspects.findings import find_suspects
from diceaudit.analyses.twins import index
from diceaudit.analyses.twins.findings import find_twins
from diceaudit.config import Settings
from diceaudit.pipeline.forget import forget_player
from diceaudit.rolls.games import Fact, from_table, to_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.store.cohort import CohortGames
from diceaudit.store.connection import open_store
from diceaudit.store.schema import read_meta
from diceaudit.store.summaries import closed_day
from diceaudit.verdict.cohorts import stored_cohorts

FIRST_DAY = date(2026, 1, 1)
PER_ROLL = ("totals", "die1", "die2", "seats", "seconds")


@pytest.fixture(autouse=True)
def every_cohort_is_large(monkeypatch):
    monkeypatch.setattr(summarising, "FEWEST_GAMES", 20)


def season(rule, count, defect=None, **scene):
    scene = Scene(**{"games_a_day": 20, "pool": 48} | scene)
    rng = np.random.default_rng(1)
    return list(
        from_table(simulate_games(parse_rule(rule), count, rng, scene=scene, defect=defect))
    )


def troubled():
    """Twins near and far apart, a favoured group, and a player who rolls only 4+4."""
    games = season("independent", 240, "payer-sevens:weight=3", payers=True)
    for later, earlier in ((7, 3), (200, 50), (239, 130)):
        games[later] = replace(games[later], **{n: getattr(games[earlier], n) for n in PER_ROLL})
        games[later] = replace(games[later], facts=[])
    for number, game in enumerate(games):
        faces = {name: getattr(game, name).copy() for name in PER_ROLL[:3]}
        if number % 30 == 11:
            own = game.seats == 1
            faces["totals"][own], faces["die1"][own], faces["die2"][own] = 8, 4, 4
            faces["player_ids"] = ["cheat", *game.player_ids[1:]]
        games[number] = replace(game, facts=[*game.facts, Fact("room", str(number % 90))], **faces)
    return games


def begun(game):
    return replace(game, facts=[], **{name: getattr(game, name)[:30] for name in PER_ROLL})


def outcome(site, summarised):
    """What each summary bears on, for each cohort."""
    with open_store(site.workspace.store) as store:
        if not summarised:
            store.execute("CREATE TEMP TABLE summarised AS FROM summarised LIMIT 0")
        found = {}
        for data in stored_cohorts(
            store, Settings.model_validate_json(read_meta(store)["settings"])
        ):
            assert (closed_day(data.games) is not None) == (
                summarised and data.count("games") >= 20
            )
            found[data.label] = {
                "paths": {name: path.tolist() for name, path in data.evidence.family_paths.items()},
                "checks": [
                    (check.id, check.weight, check.log_peak) for check in data.evidence.checks
                ],
                "players": chosen_players(data).omnibus.steps.tolist(),
                "twins": find_twins(data).twins,
                "suspects": find_suspects(data),
                "backgammon": find_backgammon(data).backgammon,
                "droughts": longest(data).to_pylist(),
                "shapes": _shapes(data),
            }
        return found


def checked(site):
    found = outcome(site, summarised=True)
    assert found == outcome(site, summarised=False)
    return found


def night(site, games, **options):
    site.put(f"{len(list(site.workspace.inbox.iterdir()))}.csv", to_table(games))
    site.load(**options)


def test_nights_that_split_days_and_games_and_come_late_equal_one_clean_run(site, clean):
    games = troubled()
    night(site, [*games[25:70], begun(games[70])])
    night(site, [*games[70:130], begun(games[10])])
    checked(site)
    night(site, games[131:])
    checked(site)
    night(site, [games[130], *games[:25]])
    night(clean, games)
    (found,) = checked(site).values()
    assert [found] == list(outcome(clean, summarised=False).values())
    assert found["twins"].games == 3
    assert "cheat" in found["suspects"].suspects.players
    assert min(max(found["paths"][family]) for family in ("groups", "suspects", "twins")) > 5


def test_summaries_follow_corrections_epochs_and_forgetting(site, monkeypatch):
    monkeypatch.setattr(subject_rows, "FEW_ROWS", 400)
    monkeypatch.setattr(subject_rows, "BYTES_AT_ONCE", 80_000)
    monkeypatch.setattr(index, "NEW_KEYS_AT_ONCE", 900)
    games = troubled()
    night(site, games)
    aside = {game.game_id: "A test" for game in (games[50], *games[:20])}
    site.configure(set_aside=aside)
    site.load()
    assert [found["twins"].games for found in checked(site).values()] == [1]
    site.configure(epochs=[{"start": FIRST_DAY + timedelta(day)} for day in (5, 20)])
    site.load()
    assert [found["twins"].games for found in checked(site).values()] == [1, 1]
    forget_player(site.root, "cheat")
    assert not any(
        "cheat" in found["suspects"].suspects.players for found in checked(site).values()
    )
    assert b"cheat" not in site.workspace.store.read_bytes()


def test_backgammon_players_cross_their_tiers_within_a_day_and_between_nights(site):
    games = season("backgammon", 260, "computer-doubles:times=2", table_sizes=(2,), computer=True)
    for some in (games[5:95], games[95:180], games[:5] + games[180:]):
        night(site, some)
        (found,) = checked(site).values()
    assert found["backgammon"].off[0].player == "computer"
    assert any("-after-100-" in check for check, *_ in found["checks"])


def test_a_night_reads_no_closed_day_again_but_for_the_players_shown(site, monkeypatch):
    games, days = season("balanced", 400, pool=2000), []
    night(site, games[:370])
    sorting, streaming = subject_rows.SubjectRows._sorted, CohortGames.streamed

    def sorted_rows(self, found, axis):
        days.extend(found["day"].to_pylist())
        return sorting(self, found, axis)

    def streamed(self, columns, table="games"):
        if table == "games":
            days.extend(day for rows in streaming(self, "day") for day in rows["day"].to_pylist())
        return streaming(self, columns, table)

    monkeypatch.setattr("diceaudit.analyses.groups.players.MOST_PLAYERS", 0)
    monkeypatch.setattr(subject_rows.SubjectRows, "_sorted", sorted_rows)
    monkeypatch.setattr(CohortGames, "streamed", streamed)
    night(site, games[370:])
    outcome(site, summarised=True)
    assert max(days) - min(days) == 2
