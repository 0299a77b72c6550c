"""Complaints restated from public reports, each with the answer that the player should get."""

import re
from datetime import date, datetime
from math import comb

import numpy as np
import pytest
from scipy.stats import binom

from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import parse_rule
from diceaudit.tickets.game.examined import ExaminedGame
from tests.tickets.support import (
    briefly,
    first_sentence,
    sessions_folder,
    simulated_folder,
    work_folder,
)

ODDS = r"\d [a-z]+ in (?:\d|a trillion)|almost every"


def rng():
    return np.random.default_rng(0)


def answer(*arguments, **request):
    """Whatever it says, the reply is brief, opens with the answer and has one figure at most."""
    ticket, reply = briefly(*arguments, **request)
    assert len(reply.split()) <= 150
    assert reply.startswith("**")
    assert len(re.findall(ODDS, re.sub(r"\d+ (times|doubles|rolls|sevens) in ", "", reply))) <= 1
    return ticket, reply


def test_no_six_in_my_last_25_rolls_of_a_race(tmp_path):
    totals = rng().integers(1, 7, (40, 4))
    totals[14, 1], totals[15:, 1], totals[::3, 0] = 6, rng().integers(1, 6, 25), 6
    race = Game("race", "", totals.ravel(), seats=[1, 2, 3, 4] * 40, player_ids=list("abcd"))
    folder = work_folder(tmp_path, to_table([race]), "independent:dice=d6", audited=False)
    ticket, reply = answer(folder, game="race", player="b", claims="drought:6=25")
    (claim,) = ticket.claims
    assert (claim.whose, claim.observed, claim.rolls, claim.still_open) == ("mine", 25, 40, True)
    # The wait opens the 40 rolls, or follows a 6 at one of 15 places.
    assert claim.chance == pytest.approx((5 / 6) ** 25 * (1 + 15 / 6))
    assert reply.startswith("**You are right: there was no 6 for 25 rolls of yours")
    assert "your own d6 rolls" in reply

    ticket, reply = answer(folder, game="race", player="b", claims="drought:6=25", whose="table")
    assert (ticket.claims[0].whose, ticket.claims[0].borne_out) == ("table", False)
    assert "Your figure is right for other rolls: there was no 6 for 25 rolls of yours" in reply


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """Ann throws d6s in more sessions than d20s. In the last, the others' d20s show many 1s."""
    random, games, own = rng(), [], []
    for number in range(6):
        for die, sides in (("d6", 6), ("d20", 20))[: 1 + (number > 1)]:
            totals = random.integers(1, sides + 1, (60, 3))
            if (number, die) == (5, "d20"):
                totals[::2, 1:] = 1
            own += totals[:, 0].tolist() * (die == "d20")
            players = {"seats": [1, 2, 3] * 60, "player_ids": ["ann", "bo", "cy"]}
            mode = f"independent:dice={die}"
            games.append(
                Game(f"{number}/{die}", "", totals.ravel(), **players, mode=mode, seatless=True)
            )
    return sessions_folder(tmp_path_factory.mktemp("log"), games), np.array(own)


def test_i_roll_too_many_ones_means_my_d20s_over_all_sessions(log):
    folder, own = log
    ticket, reply = answer(folder, player="ann", claims="count:1=many")
    (claim,) = ticket.claims
    assert (ticket.dice, claim.whose, claim.games) == ("d20", "mine", 4)
    assert (claim.observed, claim.rolls, claim.expected) == ((own == 1).sum(), 240, 12)
    tail = (
        binom.sf(claim.observed - 1, 240, 0.05)
        if claim.observed >= 12
        else binom.cdf(claim.observed, 240, 0.05)
    )
    assert claim.chance == pytest.approx(tail)
    assert "your own d20 rolls over 4 of your sessions" in reply
    assert answer(folder, player="ann", claims="count:1", die="d6")[0].claims[0].rolls == 360
    assert answer(folder, game="3", player="ann")[0].game.id == "3/d20"
    assert answer(folder, game="3/d20", die="d6")[0].game.id == "3/d6"


@pytest.mark.parametrize("request_", [{}, {"game": "5/d20"}])
@pytest.mark.parametrize("claims", [(), "count:1=many"])
def test_the_others_ones_are_not_called_the_players(log, request_, claims):
    ticket, reply = answer(log[0], player="ann", claims=claims, **request_)
    assert not re.search("You are right|Your rolls|your own rolls as", reply)
    if claims or request_:
        assert ticket.verdict == "escalate"
        assert re.search("rolls by the others|everyone's d20 rolls", reply)


def test_a_history_names_the_side_that_is_off(tmp_path):
    totals = rng().integers(1, 21, (40, 20, 2))
    totals[..., 1] = np.minimum(totals[..., 1], rng().permutation(totals[..., 1]))
    players = {"seats": [1, 2] * 20, "player_ids": ["ann", "bo"]}
    games = [Game(str(number), "", own.ravel(), **players) for number, own in enumerate(totals)]
    folder = work_folder(tmp_path, to_table(games), "independent:dice=d20", audited=False)
    assert "the other players got" in first_sentence(answer(folder, player="ann")[1])
    assert "you got" in first_sentence(answer(folder, player="bo")[1])


@pytest.mark.parametrize("claims", [(), "repeat", "streak", "doubled"])
def test_every_roll_twice_is_escalated_as_doubled(claims):
    rolls = np.repeat([17, 3, 9, 12, 5, 20, 8, 14, 2, 11, 6, 19, 1, 15, 10, 4], 2)
    ticket, reply = answer(rolls=rolls, die="d20", claims=claims)
    assert (ticket.verdict, ticket.scan[0].kind) == ("escalate", "doubled")
    assert ticket.scan[0].chance == pytest.approx(0.05**16)
    assert "rolls came doubled: 16 of 16" in first_sentence(reply)


@pytest.mark.parametrize("claims", [(), "streak"])
def test_seven_repeats_in_eight_are_escalated(claims):
    ticket, reply = answer(rolls="13 13 13 13 4 4 4 4 4", die="d20", claims=claims)
    assert ticket.verdict == "escalate"
    assert ticket.scan[0].chance == pytest.approx(8 * 0.05**7 * 0.95 + 0.05**8)
    assert "7 of 8 rolls repeated" in first_sentence(reply)


@pytest.mark.parametrize("claims", [(), "count:1,20", "count:20,1=many"])
def test_eighteen_ones_and_twenties_in_thirty_are_escalated(claims):
    rolls = rng().permutation([1, 20] * 9 + list(range(4, 16)))
    ticket, reply = answer(rolls=rolls, die="d20", claims=claims)
    assert ticket.verdict == "escalate"
    assert ticket.claims[0].chance == pytest.approx(binom.sf(17, 30, 0.1))
    assert ticket.claims[0].chance == pytest.approx(2.6e-11, rel=0.02)
    # Any two of the twenty faces could have been picked.
    assert ticket.quoted_odds.value > comb(20, 2) * 2.6e-11
    assert "1 or 20 came 18 times in 30 rolls" in first_sentence(reply)


@pytest.mark.parametrize("claims", [(), "drought:1", "count:1=0"])
def test_no_one_in_sixty_d10s_is_rare_and_more_rolls_would_settle_it(claims):
    ticket, reply = answer(rolls=rng().integers(2, 11, 60), die="d10", claims=claims)
    assert ticket.verdict == "rare"
    assert ticket.claims[0].chance == pytest.approx(0.9**60)
    assert ticket.quoted_odds.value > 0.9 * 10 * 0.9**60  # Any face would have done.
    assert f"About {ticket.more_rolls} more rolls would settle it" in reply
    assert ticket.watch in ticket.notes[-1]


def test_104_ones_in_2000_is_about_the_usual():
    counts = [104, *[100] * 15, *[99] * 4]
    ticket, reply = answer(counts=counts, die="d20", claims="count:1=many")
    assert (ticket.verdict, ticket.claims[0].borne_out) == ("ordinary", False)
    assert "That is about the usual 100" in reply
    assert "You are right" not in reply
    assert answer(counts=counts, die="d20", claims="count:1=104")[1].startswith("**You are right")


@pytest.fixture(scope="module")
def doubling(tmp_path_factory):
    scene = {"table_sizes": (2,), "computer": True, "pool": 48, "audited": True}
    folder = tmp_path_factory.mktemp("bot")
    folder, games = simulated_folder(
        folder, "backgammon", 150, "computer-doubles:times=1.6", **scene
    )
    return folder, next(each for each in games[0].player_ids if each != "computer")


@pytest.mark.parametrize("claims", [(), "doubles", "versus"])
def test_the_bots_doubles_lead_where_the_audit_has_found_them(doubling, claims):
    ticket, reply = answer(doubling[0], player=doubling[1], claims=claims)
    assert (ticket.verdict, ticket.audit.found.kind) == ("escalate", "doubles")
    assert "an opponent of yours gets too many doubles" in first_sentence(reply)
    assert not re.search("wait|computer", reply)


def test_another_claim_is_not_confirmed_by_the_doubles(doubling):
    ticket, reply = answer(doubling[0], player=doubling[1], claims="drought:5")
    assert (ticket.verdict, ticket.audit.found) == ("escalate", None)
    assert "wider checks have found a problem" in reply


@pytest.fixture(scope="module")
def catan(tmp_path_factory):
    return simulated_folder(tmp_path_factory.mktemp("catan"), "balanced", 100, boards=1, pool=48)


def test_the_claim_chooses_the_game(catan):
    folder, games = catan
    player = games[0].player_ids[0]
    theirs = [game for game in games if player in game.player_ids]
    ticket, reply = answer(folder, player=player, claims="luck")
    rule = parse_rule("balanced")
    seats = [g.player_ids.index(player) + 1 for g in theirs]
    worse = [
        ExaminedGame(rule, g, 1, 4000).income.seats[s].share_doing_worse
        for g, s in zip(theirs, seats, strict=True)
    ]
    worst = ticket.claims[0]
    assert (ticket.game.id, worst.observed < 0) == (theirs[np.argmin(worse)].game_id, True)
    assert ticket.claims[0].odds.value == pytest.approx(1 - (1 - worst.chance) ** len(theirs))
    assert f"the one of your {len(theirs)}" in reply

    waits = [max(map(len, bytes(game.totals).split(bytes([6])))) for game in theirs]
    assert answer(folder, player=player, claims="drought:6")[0].claims[0].observed == max(waits)


def test_a_game_before_the_onset_came_before_the_fault(tmp_path):
    defect = "total-weight:total=7,weight=2,from=2026-02-23"
    folder, games = simulated_folder(
        tmp_path, "independent", 240, defect, games_a_day=3, audited=True
    )
    early, late = games[3], games[-1]
    assert early.started_at.date() == date(2026, 1, 2)
    ticket, reply = answer(folder, game=early.game_id, claims="count:7=many")
    assert (ticket.audit.timing, ticket.reasons) == ("before", [])
    assert abs((ticket.audit.onset - date(2026, 2, 23)).days) <= 2
    assert "Your game came before a fault" in reply
    assert not re.search("problem|did not behave|You are right", reply)
    assert ticket.audit.headline in " ".join(ticket.notes)

    ticket, reply = answer(folder, game=late.game_id, claims="count:7=many")
    assert ticket.verdict == "escalate"
    assert "have found that the 7 comes too often" in first_sentence(reply)
    assert answer(folder, game=late.game_id, claims="count:7=few")[0].audit.found is None


def test_each_of_the_missing_claims_is_answered(catan, tmp_path):
    player = catan[1][0].player_ids[0]
    for claim in ("trailing:7", "opening"):
        assert answer(catan[0], player=player, claims=claim)[0].claims[0].chance > 0

    totals = rng().integers(1, 7, 400)
    timed = {
        "seconds": np.cumsum(np.resize([5, 5, 5, 200, 5], 400)),
        "started_at": datetime(2026, 1, 1),
    }
    game = Game("g", "", totals, seats=[1, 2] * 200, player_ids=["me", "it"], **timed)
    folder = work_folder(tmp_path, to_table([game]), "independent:dice=d6", audited=False)
    idle = answer(folder, player="me", claims="idle:1")[0].claims[0]
    assert (idle.observed, idle.rolls) == ((totals[8::10] == 1).sum(), 40)
    hits = answer(folder, player="me", claims="count:1-3=many", whose="others")[0].claims[0]
    assert (hits.observed, hits.rolls, hits.expected) == ((totals[1::2] <= 3).sum(), 200, 100)


def test_with_no_log_there_are_typical_odds_and_what_to_send():
    ticket, reply = answer(claims="drought:6=20", rule="balanced")
    (claim,) = ticket.claims
    assert (ticket.verdict, claim.observed, claim.rolls) == ("insufficient", None, 70)
    assert claim.chance == pytest.approx(0.222453, abs=1e-6)
    assert "is common" in first_sentence(reply)
    assert "send us its id, or its rolls in order" in reply


@pytest.mark.parametrize("rule", ["independent", "balanced"])
def test_counts_of_100000_rolls_are_answered(rule):
    counts = np.array([2778, 5556, 8333, 11111, 13889, 16667, 13889, 11111, 8333, 5556, 2777])
    counts += [0, 30, -50, 0, 40, 60, -80, 0, 20, -20, 0]
    ticket, _ = answer(counts=counts, claims="count:7", rule=rule)
    assert (ticket.verdict, ticket.game.rolls) == ("ordinary", 100_000)
    if rule == "independent":
        assert ticket.claims[0].chance == pytest.approx(binom.sf(16726, 100_000, 1 / 6))
    counts += [0, 0, 0, 0, -500, 1000, -500, 0, 0, 0, 0]
    assert answer(counts=counts, rule=rule)[0].verdict == "escalate"


def test_pools_of_dice_can_be_asked_about():
    assert "98.6% of throws come to 113 to 165" in answer(rule="40d6", claims="count:113-165")[1]
    reply = answer(rule="5d6>=3 + 14d6>=4", claims="count:<=5")[1]
    assert "1.2% of throws come to 5 or less" in reply
