"""Only an alarm that is the dice's, and touches the ticket, tells a player that they misbehaved."""

import json
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from diceaudit.finding import to_json
from diceaudit.rolls.event_die import series_of
from diceaudit.rolls.games import Game, from_table, to_table
from diceaudit.tickets.reply.template import load_template
from diceaudit.workspace import Workspace
from tests.analyses.test_suspects import BEST_FOUR, TOTALS, season, sevens
from tests.pipeline.support import Site
from tests.tickets.support import NO_SIX, ask, work_folder

FIRST_RELEASE = load_template(Path(__file__).parent / "first_release.md.j2")
BLAME = ("did not behave", "problem with these dice")
ALL_WELL = ("ordinary luck", "no fault", "nothing unusual", "nothing wrong")


def says(reply, phrases):
    return any(phrase in reply for phrase in phrases)


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    games = to_table(season(100, lambda *_: sevens(1.6)))
    return work_folder(tmp_path_factory.mktemp("faulty"), games, "independent")


def with_cause(faulty, folder, cause):
    path = Workspace(shutil.copytree(faulty, folder / "work")).findings
    findings = json.loads(path.read_text())
    (cohort,) = findings["cohorts"]
    cohort |= {"cause": cause, "headline": "The headline."}
    cohort["diagnosis"]["look_at"] = "Export again."
    if cause is None:
        del cohort["cause"], cohort["suspects"]
    path.write_text(json.dumps(findings))
    return folder / "work"


@pytest.mark.parametrize("cause", ["dice", "either", "record", None])
def test_the_reply_follows_the_cause(faulty, tmp_path, cause):
    folder = with_cause(faulty, tmp_path, cause)
    ticket, reply = ask(folder, game="3", seat=1)
    assert (ticket.verdict, ticket.reasons) == ("escalate", ["audit"])
    assert says(reply, BLAME) == says(FIRST_RELEASE.render(ticket), BLAME) == (cause == "dice")
    assert cause == "dice" or not says(reply, ALL_WELL)
    assert "The headline." in ticket.notes[0]
    assert "What to do: Export again." in ticket.notes
    assert "Export again" not in reply

    # Pasted rolls do not pass through the faulty record.
    pasted, reply = ask(folder, rolls=NO_SIX, rule="independent")
    assert pasted.reasons == ([] if cause == "record" else ["audit"])
    assert says(reply, BLAME) == (cause == "dice")


def test_an_impossible_roll_is_no_proof_against_the_dice():
    ticket, reply = ask(rolls="6 2 8 2 5", rule="balanced")
    assert ticket.verdict == "escalate"
    assert "written twice or mistyped" in reply
    assert "We do not know the cause yet" in reply


@pytest.fixture(scope="module")
def games():
    def weights(number, who):
        return BEST_FOUR if number == 20 else np.isin(TOTALS, [6, 7, 8]) if who == "u7" else 1

    return season(200, weights, pool=100)


@pytest.fixture(scope="module")
def suspected(tmp_path_factory, games):
    return work_folder(tmp_path_factory.mktemp("suspected"), to_table(games), "independent")


def test_a_suspect_player_or_game_escalates_and_says_why(suspected, games):
    ticket, reply = ask(suspected, player="u7")
    assert {"audit", "suspect"} <= set(ticket.reasons)
    played = sum("u7" in game.player_ids for game in games)
    assert "singled out your own rolls" in reply
    assert f"In {18 * played} rolls" in " ".join(ticket.notes)
    for request in ({"game": "20"}, {"player": games[20].player_ids[0]}):
        ticket, reply = ask(suspected, **request)
        assert "suspect" in ticket.reasons
        assert "singled out the rolls of this game" in reply
        assert any("the game '20' is off on its own" in note for note in ticket.notes)


def test_an_opponent_learns_of_the_game_but_not_who(suspected, games):
    shared = next(game for game in games if "u7" in game.player_ids[1:])
    ticket, reply = ask(suspected, game=shared.game_id, seat=1)
    assert ticket.verdict == "escalate"
    assert ticket.audit.suspect.seat == shared.player_ids.index("u7") + 1
    assert "u7" not in reply + to_json(ticket)


def test_others_are_not_told_that_their_dice_were_faulty(suspected, games):
    apart = {"u7", *games[20].player_ids}
    game = next(game for game in games if not apart & set(game.player_ids))
    for request in ({"game": game.game_id}, {"player": game.player_ids[0]}, {"rolls": NO_SIX}):
        ticket, reply = ask(suspected, **request)
        assert ticket.reasons == []
        assert not says(reply + FIRST_RELEASE.render(ticket), BLAME)
        assert "a few games or players" in reply
        assert "u7" not in reply + to_json(ticket)


def published(folder, games, **settings):
    site = Site(folder)
    site.configure(**settings)
    site.put("games.csv", games)
    site.publish()
    return folder


def dated(change):
    """Forty games of sound dice, but for `change`."""
    totals = np.random.default_rng(0).integers(1, 7, (40, 60, 2)).sum(axis=2)
    return to_table(
        Game(str(number), "test", change(own), started_at=datetime(2020, 3, 1))
        for number, own in enumerate(totals)
    )


def test_a_watch_in_alarm_is_no_all_clear(tmp_path):
    def sevens_now_and_then(totals):
        totals[2::20] = np.where(totals[:3] > 7, 7, totals[2::20])
        return totals

    watch = {"since": "2020-03-01", "when": "roll_index % 20 = 3", "totals": [7]}
    folder = published(tmp_path, dated(sevens_now_and_then), watches={"about-ann": watch})
    assert json.loads(Workspace(folder).findings.read_text())["cohorts"][0]["cause"] is None
    for asked in ({"game": "3"}, {"rolls": NO_SIX}):
        ticket, reply = ask(folder, **asked)
        # The store first sees the watch after these games, so they may have prompted it.
        assert (ticket.verdict, ticket.audit.cause) == ("escalate", "either")
        assert "has raised an alarm" in reply
        assert not says(reply, [*BLAME, "no fault", "nothing wrong", "recorded", "about-ann"])
        assert "about-ann" in " ".join(ticket.notes)
    assert ask(folder, rolls=NO_SIX, rule="balanced")[0].audit is None


def test_a_watch_on_other_rolls_does_not_reach_a_ticket(tmp_path):
    games = [
        replace(game, seats=[1, 2] * 30, player_ids=["ann" if number < 20 else "cy", "bo"])
        for number, game in enumerate(from_table(dated(list)))
    ]
    games[:20] = [
        replace(g, totals=np.where((np.arange(60) % 20 == 2) & (g.totals > 8), 7, g.totals))
        for g in games[:20]
    ]
    watch = {
        "since": "2020-03-01",
        "when": "player_id = 'ann' AND roll_index % 20 = 3",
        "totals": [7],
    }
    folder = published(tmp_path, to_table(games), watches={"about-ann": watch})
    assert ask(folder, game="3")[0].audit.by_watch
    for asked in ({"game": "30"}, {"player": "cy"}, {"rolls": NO_SIX}):
        ticket, _ = ask(folder, **asked)
        assert "audit" not in ticket.reasons
        assert "do not reach this ticket: the watch 'about-ann'" in " ".join(ticket.notes)


def test_a_loaded_event_die_is_told_apart_from_the_two_dice(tmp_path):
    games = dated(list)
    ships = series_of(games[:5].combine_chunks(), np.resize([1, 1, 1, 1, 2, 1, 1, 3, 1, 4, 1], 300))
    folder = published(tmp_path, pa.concat_tables([games, ships]))
    ticket, reply = ask(folder, game="3")
    assert (ticket.reasons, ticket.audit.verdict) == ([], "consistent")
    assert "an alarm on it" in reply
    assert "'3/event-die'" in " ".join(ticket.notes)
    assert "event die" not in ask(folder, game="30")[1]
