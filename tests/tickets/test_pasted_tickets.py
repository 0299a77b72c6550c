import re
from math import comb

import pytest

from diceaudit.errors import InputError
from diceaudit.tickets.claims.count import CountClaim
from diceaudit.tickets.claims.drought import DroughtClaim
from diceaudit.tickets.claims.luck import LuckClaim
from diceaudit.tickets.claims.registry import parse_claim
from diceaudit.tickets.verdict import escalation_threshold
from tests.tickets.support import COUNTS, NO_SIX, ask

JARGON = r"p-value|p ?[=<]|e-value|signific|chi-sq|hypothes|deviation|variance|fallacy|cohort|seed"


@pytest.mark.parametrize(
    ("rule", "noticed", "anywhere", "said"),
    [
        ("independent", (31 / 36) ** 20, 0.367687, ["1 game in 20,", "4 games in 10"]),
        # Fourteen of those rolls come from the first deck, and six from the second.
        (
            "balanced",
            comb(31, 14) / comb(36, 14) * comb(31, 6) / comb(36, 6),
            0.222453,
            ["1 game in 4"],
        ),
    ],
)
def test_no_six_for_twenty_rolls(rule, noticed, anywhere, said):
    ticket, reply = ask(rolls=NO_SIX, claims=["drought:6=20"], rule=rule)
    (answer,) = ticket.claims
    assert (answer.kind, answer.observed, ticket.verdict) == ("drought", 20, "ordinary")
    assert answer.as_noticed.value == pytest.approx(noticed)
    assert answer.chance == pytest.approx(anywhere, abs=1e-6)
    assert answer.chance < answer.equally_striking.value <= ticket.overall_chance + 0.05
    for words in [*said, "You are right", "rolls 11 to 30", "start at roll 1", "11-20:  7  8  9"]:
        assert words in reply


def test_a_drought_still_open_at_the_end_counts():
    ticket, reply = ask(rolls="6 " + "5 8 7 9 " * 2, claims=["drought:6"])
    assert (ticket.claims[0].observed, ticket.claims[0].still_open) == (8, True)
    assert "rolls 2 to 9, where the record ends" in reply


def test_a_streak_is_priced_for_any_number_unless_one_is_named():
    rolls = " ".join(["8", "8", *NO_SIX.split()[:48]])
    ticket, _ = ask(rolls=rolls, claims=["streak", "streak:8"])
    unnamed, eights = ticket.claims
    assert (unnamed.observed, unnamed.total, eights.observed) == (3, 8, 3)
    assert unnamed.chance == pytest.approx(0.458485, abs=1e-6)
    assert unnamed.as_noticed.value == pytest.approx((5 / 36) ** 3)
    assert eights.chance < unnamed.chance / 3


def test_every_claim_is_answered_in_plain_words():
    claims = ["drought:6", "streak", "streak:8", "count:7", "sevens", "shape", "repeat", "luck"]
    ticket, reply = ask(rolls=NO_SIX, claims=claims, players=3, rule="catanova-balanced")
    assert [each.kind for each in ticket.claims] == [each.split(":")[0] for each in claims]
    assert all(0 < each.chance <= 1 for each in ticket.claims[:-1])
    assert (ticket.claims[-1].lacking, ticket.income) == ("board", None)
    assert "unavailable" in reply
    assert not re.search(JARGON, reply, re.IGNORECASE)
    assert not any(note in reply for note in ticket.notes)
    simulated = ticket.claims[0].anywhere
    assert simulated.method == "simulated"
    assert simulated.standard_error == pytest.approx(0.003, abs=0.001)


def test_contradicted_claims_are_corrected_gently():
    claims = ["drought:6=35", "streak:8", "count:2=0", "count:7=few", "sevens:2"]
    ticket, reply = ask(rolls=NO_SIX, claims=claims, players=4)
    assert [each.borne_out for each in ticket.claims] == [False] * 5
    assert "You counted 35, but in the record the longest wait for the 6 was 20 rolls" in reply
    assert "The 8 never came twice in a row" in reply
    assert not re.search("you are right|wrong|mistaken", reply, re.IGNORECASE)


def test_the_scan_finds_what_a_player_would():
    rolls = NO_SIX.split()
    rolls[40:43] = ["12"] * 3
    ticket, reply = ask(rolls=" ".join(rolls), players=4)
    assert {each.kind for each in ticket.claims} == {
        "drought",
        "streak",
        "count",
        "sevens",
        "shape",
        "repeat",
        "doubled",
        "numbers",
    }
    assert (ticket.claims[0].kind, ticket.claims[0].total, ticket.verdict) == ("streak", 12, "rare")
    assert ticket.claims[0].chance < ticket.claims[0].equally_striking.value < ticket.overall_chance
    assert "rolls 41 to 43" in reply
    _, reply = ask(rolls=" ".join(rolls), claims=["drought:6"])
    assert "Something else is rare" in reply


def test_lopsided_sevens_name_the_seat():
    rolls = [total if total != "7" else "6" for total in NO_SIX.split()]
    rolls[1:36:4] = ["7"] * 9
    ticket, reply = ask(rolls=" ".join(rolls), claims=["sevens"], players=4, seat=2)
    assert (ticket.claims[0].seat, ticket.claims[0].observed, ticket.claims[0].out_of) == (2, 9, 9)
    assert "you rolled 9 of the 9 sevens" in reply


def test_counts_answer_counts_and_admit_the_rest():
    ticket, reply = ask(counts=COUNTS, claims=["count:7", "drought:6"])
    sevens, drought, sixes = ticket.claims
    assert (sevens.observed, sevens.low, sevens.high) == (16, 6, 18)
    assert sevens.chance == pytest.approx(0.112059, abs=1e-6)
    assert (drought.lacking, sixes.kind, sixes.observed) == ("order", "count", 9)
    assert {each.kind for each in ticket.scan} == {"count", "numbers", "shape"}
    assert "Counts cannot show droughts" in reply
    assert ticket.rolls == []


@pytest.mark.parametrize(
    ("request_", "verdict", "why"),
    [
        ({"rolls": "7"}, "insufficient", "rolls"),
        ({"rolls": "7 7 7 7"}, "insufficient", "rolls"),
        ({"counts": COUNTS, "claims": ["streak"]}, "insufficient", "answers"),
        ({"counts": "6 " * 11, "rule": "dueness"}, "insufficient", "detail"),
        ({"rolls": "7 " * 8}, "rare", None),
        ({"rolls": "7 " * 10}, "escalate", "chance"),
        ({"counts": "0 0 0 0 0 60 0 0 0 0 0"}, "escalate", "chance"),
        ({"counts": "30 " * 11}, "escalate", "chance"),
        ({"rolls": (NO_SIX[:51] + " ") * 2, "rule": "colonist-balanced"}, "escalate", "chance"),
        (
            {"rolls": (NO_SIX[:51] + " ") * 2, "rule": "balanced", "excerpt": True},
            "escalate",
            "chance",
        ),
        ({"rolls": "6 2 8 2 5", "rule": "balanced"}, "escalate", "forbidden"),
        ({"rolls": "3+4 4+3 3+4", "rule": "balanced"}, "escalate", "forbidden"),
        ({"rolls": "6 2 8 2 5", "rule": "balanced", "excerpt": True}, "insufficient", "rolls"),
        ({"rolls": "2 2 2", "rule": "balanced", "excerpt": True}, "escalate", "forbidden"),
        ({"counts": COUNTS, "rule": "full-deck"}, "escalate", "forbidden"),
    ],
)
def test_verdicts(request_, verdict, why):
    ticket, reply = ask(**request_)
    assert ticket.verdict == verdict
    assert (ticket.reasons or [ticket.shortage]) == [why]
    assert ticket.overall_chance > 0
    assert ("We are passing this" in reply) == (verdict == "escalate")
    assert not re.search(JARGON, reply, re.IGNORECASE)


def test_a_forbidden_paste_may_be_an_excerpt():
    ticket, reply = ask(rolls="6 2 8 2 5", rule="balanced")
    assert ticket.forbidden.roll.roll == 4
    assert "middle of a game" in reply
    assert any("--excerpt" in note for note in ticket.notes)


def test_a_short_paste_is_also_priced_within_a_full_game():
    twenty = " ".join(NO_SIX.split()[10:30])
    ticket, _ = ask(rolls=twenty, claims=["drought:6"], rule="balanced", excerpt=True)
    assert ticket.claims[0].in_full_game.value == pytest.approx(0.222453, abs=1e-6)
    # Across a reshuffle, twenty rolls miss the six more easily than a game's first twenty do.
    assert ticket.claims[0].chance > 1.5 * 0.011586


def test_the_threshold_tightens_with_the_store():
    assert [escalation_threshold(0.01, games) for games in (0, 100)] == [1e-6, 1e-6]
    assert escalation_threshold(0.01, 1_000_000) == pytest.approx(1e-8)


def test_claims_as_written():
    assert parse_claim(" Drought:6=20") == DroughtClaim(total=6, stated=20)
    assert parse_claim("count:7=few") == CountClaim(total=7, direction="few")
    assert parse_claim("luck:2") == LuckClaim(seat=2)
    for text in ("", "shape:3", "count=3", "streak=many", "luck=3", "count:7:8"):
        with pytest.raises(InputError, match="The claims are"):
            parse_claim(text)
