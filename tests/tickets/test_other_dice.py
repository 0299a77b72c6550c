"""Tickets on dice that are not plain, and on a table's sessions."""

import re

import numpy as np
import pytest
from scipy.stats import binom

import diceaudit
from diceaudit.errors import InputError
from diceaudit.rolls.games import Game
from tests.tickets.support import ask, sessions_folder

FATE = [0, -1, 2, -2, 0, 1, -2, -2, 3, 1, -4, 1, -1, 0, 2, -2, 1, 1, -1, -3]


@pytest.mark.parametrize("rolls", [FATE, " ".join(f"{roll:+}" for roll in FATE)])
def test_claims_and_rolls_are_true_results(rolls):
    ticket, reply = ask(rolls=rolls, rule="4dF", claims=["count:-2=many", "drought:0"])
    count, drought = ticket.claims
    assert (count.total, count.observed, drought.total, drought.observed) == (-2, 4, 0, 8)
    assert count.chance == pytest.approx(binom.sf(3, 20, 10 / 81))
    assert [roll.total for roll in ticket.rolls] == FATE
    assert [bar.total for bar in ticket.chart] == list(range(-4, 5))
    assert "The -2 came 4 times" in reply


def test_symbols_are_named():
    rule = "d{hit,hit,miss,big hit}"
    ticket, _ = ask(rolls="hit miss MISS, big hit, miss", rule=rule, claims="streak:Miss")
    assert [roll.total for roll in ticket.rolls] == ["hit", "miss", "miss", "big hit", "miss"]
    assert (ticket.claims[0].total, ticket.claims[0].observed) == ("miss", 2)


def test_a_band_is_never_passed_off_as_one_result():
    with pytest.raises(InputError, match="Use count:11-to-20"):
        ask(rolls="13 900 17", rule="d1000", claims="count:13")
    ticket, _ = ask(rolls="13 900 17", rule="d1000", claims="count:11-to-20")
    assert (ticket.claims[0].observed, ticket.rolls[1].total) == (2, 900)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"rolls": "1 5", "rule": "4dF"}, "Roll 2 is '5'.* from -4 to 4"),
        ({"rolls": "5 6", "rule": "d6!"}, "Roll 2 is '6'.* from 1 up"),
        ({"rolls": "1", "rule": "4dF", "claims": "count:9"}, "from -4 to 4"),
        ({"rolls": "6", "claims": "drought:six"}, "from 2 to 12"),
    ],
)
def test_what_the_dice_cannot_show_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        ask(**given)


SPEAKERS = [f"u{number}" for number in range(1, 15)]
D20S = np.random.default_rng(0).integers(1, 21, (3, 140))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    def session(number, die, results):
        return Game(
            f"game {number}/{die}",
            "test",
            results,
            seats=np.arange(len(results)) % len(SPEAKERS) + 1,
            player_ids=SPEAKERS,
            player_names=[speaker.replace("u", "Elf ") for speaker in SPEAKERS],
            mode=f"independent:dice={die}",
            seatless=True,
        )

    games = [session(number, "d20", results) for number, results in enumerate(D20S)]
    return sessions_folder(tmp_path_factory.mktemp("table"), [*games, session(0, "d4", [3] * 14)])


def test_a_session_has_no_seats(table):
    ticket, reply = ask(table, game="game 0/d20", claims=["count:20", "sevens", "repeat"])
    assert (ticket.game.seats, ticket.game.doubled_rolls) == ([], [])
    assert ticket.claims[0].observed == (D20S[0] == 20).sum()
    assert "session `game 0/d20`" in reply
    assert "seat" not in reply
    with pytest.raises(InputError, match="has no seats"):
        ask(table, game="game 0/d20", seat=2)


def test_the_page_and_the_notes_speak_of_sessions(table):
    result = diceaudit.ticket(workdir=table, game="game 0/d20", player="u14")
    page = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", result._html().decode())
    said = re.sub(r"game \d/d20", "ID", " ".join([page, *result.notes]))
    assert not re.findall(r"(?i).{,30}(?:\bgames?\b|independent:).{,30}", said)
    assert re.search("session of .* is 'ID'", said)


def test_a_player_is_answered_on_their_own_rolls(table):
    ticket, reply = ask(table, game="game 0/d20", player="Elf 14")
    own = D20S[:, 13::14]
    assert [roll.total for roll in ticket.rolls] == own[0].tolist()
    assert ticket.history.own.high_rolls.observed == (own[1:] > 10).sum()
    assert "10 rolls of yours" in reply


def test_a_player_alone_is_answered_on_one_kind_of_dice(table):
    ticket, _ = ask(table, player="u14")
    assert (ticket.rule, ticket.history.worst.among) == ("independent:dice=d20", 3)
    assert ask(table, player="u14", rule="d4")[0].game.id == "game 0/d4"
    with pytest.raises(InputError, match=r"no rolls under independent:dice=d8.*d20 and d4"):
        ask(table, player="u14", rule="d8")
