"""Tickets on which a plausible shortcut would clear faulty dice, or accuse sound ones."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from diceaudit.config import Settings, Watch
from diceaudit.rolls.games import Game, from_table, to_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from tests.tickets.support import briefly, first_sentence, sessions_folder, work_folder


def rng():
    return np.random.default_rng(0)


def simulated(rule, games, defect=None, **scene):
    return simulate_games(parse_rule(rule), games, rng(), scene=Scene(**scene), defect=defect)


def sessions(folder, totals):
    """One player's d20s, with ids that sort against their dates."""
    own = {"player_ids": ["ann"], "mode": "independent:dice=d20", "seatless": True}
    games = [
        Game(
            f"{999 - day}/d20",
            "",
            rolls,
            seats=[1] * len(rolls),
            started_at=datetime(2026, 1, 1) + timedelta(day),
            **own,
        )
        for day, rolls in enumerate(totals)
    ]
    return sessions_folder(folder, games)


def test_a_number_that_never_comes_is_seen_across_short_sessions(tmp_path):
    totals = rng().integers(1, 20, (50, 20))
    totals[0, 4] = 20
    folder = sessions(tmp_path, totals)
    ticket, reply = briefly(folder, player="ann", claims="drought:20=900")
    assert (ticket.verdict, ticket.claims[0].observed) == ("escalate", 995)
    assert "You are right: there was no 20 for 995 rolls of yours" in first_sentence(reply)
    ticket, reply = briefly(folder, player="ann")
    assert (ticket.verdict, ticket.history.furthest.total) == ("escalate", 20)
    assert "you got the 20" in first_sentence(reply)


def test_repeats_add_up_over_a_history(tmp_path):
    totals = rng().integers(1, 21, (50, 20))
    totals[:, 1::7] = totals[:, ::7]
    ticket, _ = briefly(sessions(tmp_path, totals), player="ann", claims="doubled")
    assert (ticket.verdict, ticket.history.furthest.measure) == ("escalate", "repeats")


def test_a_history_is_not_said_to_lack_a_repeat_that_it_has(tmp_path):
    totals = np.array([rng().permutation(20) + 1] * 12)
    totals[9, 10:13] = totals[9, :3]
    (claim,) = briefly(sessions(tmp_path, totals), player="ann", claims="repeat")[0].claims
    assert (claim.observed, claim.game_id) == (3, "990/d20")


def test_doubles_are_seen_unasked():
    pairs = rng().integers(1, 7, (70, 2))
    pairs[rng().permutation(70)[:38], 1] = 0
    ticket, reply = briefly(rolls=[(one, two or one) for one, two in pairs.tolist()])
    assert ticket.verdict == "escalate"
    assert "doubles in 70 rolls" in first_sentence(reply)


def test_a_long_series_keeps_its_order(tmp_path):
    doubled = np.repeat(rng().integers(1, 21, 6000), 2)
    folder = sessions(tmp_path, [doubled])
    ticket, reply = briefly(folder, game="999/d20")
    assert (ticket.verdict, ticket.also.kind) == ("escalate", "doubled")
    assert "the latest 10,000 of" in reply
    assert briefly(folder, game="999/d20", claims="count:1")[0].claims[0].rolls == 12_000
    assert briefly(folder, player="ann")[0].verdict == "escalate"


@pytest.mark.parametrize("claim", ["count:7=2", "count:6=25"])
def test_a_figure_on_the_wrong_side_is_not_right(claim):
    ticket, _ = briefly(counts="1 3 5 6 1 24 13 8 5 3 1", claims=claim)
    assert (ticket.claims[0].unusual, ticket.claims[0].borne_out) == (True, False)


def test_rolls_after_a_gap_are_not_silently_dropped(tmp_path):
    kept = np.r_[0:4, 5:60]
    games = [
        Game(
            g.game_id,
            "",
            g.totals[kept],
            seats=g.seats[kept],
            indexes=kept + 1,
            player_ids=list("abcd"),
        )
        for g in from_table(simulated("dueness", 10, lengths=(60, 60)))
    ]
    folder = work_folder(tmp_path, to_table(games), "dueness", audited=False)
    sevens = sum((game.totals == 7).sum() for game in games)
    ticket, reply = briefly(folder, player="a", claims=f"count:7={sevens}")
    assert (ticket.verdict, ticket.claims[0].borne_out) == ("insufficient", None)
    assert "Another 550 could not be used" in reply


def test_games_that_end_at_once_still_count_as_openings(tmp_path):
    sides = rng().integers(1, 3, 300)
    games = [
        Game(str(n), "", [4], [3], [1], [side], player_ids=["me", "it"])
        for n, side in enumerate(sides)
    ]
    folder = work_folder(tmp_path, to_table(games), "backgammon", audited=False)
    (claim, *_) = briefly(folder, player="me", claims="opening")[0].claims
    assert (claim.observed, claim.rolls, claim.expected) == ((sides == 2).sum(), 300, 150)


@pytest.mark.parametrize("games", [4, 10, 100])
def test_counts_added_up_over_games_are_not_one_long_deal(games):
    totals = np.concatenate([game.totals for game in from_table(simulated("full-deck", games))])
    ticket, _ = briefly(counts=np.bincount(totals)[2:], rule="full-deck")
    assert ticket.verdict in ("ordinary", "rare")


@pytest.mark.parametrize(
    ("claim", "rule", "said"),
    [
        ("streak:2=4", "balanced", "is not possible with these dice"),
        ("streak=30", "independent", "is too rare to put down to luck"),
        ("count:1=104", "d20", "5.0% of throws come to 1"),
    ],
)
def test_with_no_record_the_impossible_is_not_luck(claim, rule, said):
    assert said in first_sentence(briefly(claims=claim, rule=rule)[1])


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """Everybody's sevens weigh double from 23 February, and a later watch has seen it too."""
    defect = "total-weight:total=7,weight=2,from=2026-02-23"
    games = simulated("independent", 300, defect, games_a_day=3, pool=48)
    settings = Settings(watches={"sevens": Watch(since="2026-03-01", totals=[7])})
    folder = work_folder(tmp_path_factory.mktemp("w"), games, "independent", settings=settings)
    return folder, list(from_table(games))


def test_a_watch_does_not_move_the_onset(loaded):
    ticket, _ = briefly(loaded[0], game=loaded[1][3].game_id)
    assert (ticket.audit.timing, ticket.reasons) == ("before", [])
    assert "the watch 'sevens'" in " ".join(ticket.notes)


@pytest.mark.parametrize(
    ("claim", "confirmed"),
    [("count:7=25", True), ("count:7=2", False), ("drought:7", False), ("sevens", False)],
)
def test_the_audit_confirms_only_what_was_meant(loaded, claim, confirmed):
    ticket, _ = briefly(loaded[0], game=loaded[1][-1].game_id, claims=claim)
    assert (ticket.verdict, bool(ticket.audit.found)) == ("escalate", confirmed)


def test_one_early_game_does_not_clear_a_player(loaded):
    late = {player for game in loaded[1][-20:] for player in game.player_ids}
    player = next(each for each in loaded[1][0].player_ids if each in late)
    for claim in ("streak:2", "drought:7"):
        assert "audit" in briefly(loaded[0], player=player, claims=claim)[0].reasons
