import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

import diceaudit
from diceaudit.api import ticket_batch
from diceaudit.config import Epoch, Settings
from diceaudit.errors import InputError
from diceaudit.finding import to_json
from diceaudit.rolls.games import Game, from_table, to_table
from diceaudit.rolls.positions import Positions, encode
from diceaudit.rules import Dice, parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.sources.contract import Hints
from diceaudit.sources.discover import find_files
from diceaudit.sources.read import read_file
from diceaudit.tickets import service as service_module
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.reply.template import load_template
from diceaudit.tickets.scan import GameScan
from diceaudit.verdict.memory import audit_games
from diceaudit.workspace import Workspace
from tests.tickets.support import NO_SIX, ask, work_folder

TOTALS = [int(total) for total in NO_SIX.split()]
SEATS = [roll % 2 + 1 for roll in range(70)]


def simulated(games, rule="independent", defect=None, **scene):
    rng = np.random.default_rng(5)
    table = simulate_games(parse_rule(rule), games, rng, scene=Scene(**scene), defect=defect)
    return list(from_table(table))


def on_sixes():
    """Seat 1 is paid two cards by a 6, but is robbed of them from roll 61; seat 2 one by an 8."""
    positions = Positions.blank(70, 2, Dice())
    positions.playing[:] = True
    positions.paid[:60, 0, 4], positions.blocked[60:, 0, 4], positions.paid[:, 1, 6] = 2, 2, 1
    positions.built[9, 0] = True
    return encode(positions)


@pytest.fixture(scope="module")
def games():
    sound = simulated(120, table_sizes=(2,))
    sound[:12] = [
        replace(g, player_ids=["rival-1", "ann"][:: (-1) ** n]) for n, g in enumerate(sound[:12])
    ]
    disputed = Game(
        "disputed", "test", TOTALS, seats=SEATS, player_ids=["ann", "rival-2"], positions=on_sixes()
    )
    return [
        *sound,
        disputed,
        Game(
            "gappy",
            "test",
            [5, 8, 9, 4, 6, 8, 8, 8, 8, 6],
            indexes=[1, 2, 3, 4, 5, 6, 7, 21, 22, 23],
        ),
        Game("tally", "test", sorted(TOTALS), ordered=False),
        Game("doubled", "test", TOTALS[20::-1], seats=[1, 2, 2, *SEATS[:18]]),
        Game("empty", "test", []),
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, games):
    """The games made by hand are too tidy for fair dice, so they arrive after the audit."""
    folder = work_folder(
        tmp_path_factory.mktemp("work"), to_table(games), "independent", audited=False
    )
    audit = audit_games(to_table(games[:120]), "independent")
    Workspace(folder).findings.write_text(to_json(audit), encoding="utf-8")
    return folder


def test_a_game_is_answered_with_history_peers_and_the_audit(folder, games):
    os.utime(Workspace(folder).findings, (0, 1_772_539_200))
    ticket, reply = ask(folder, game="disputed", player="ann", claims=["drought:6"])

    def longest_without_six(game):
        runs = groupby(game.totals, lambda total: total == 6)
        return max(len(list(run)) for six, run in runs if not six)

    peers = ticket.claims[0].peers
    others = [*games[:120], games[-2]]
    assert (peers.among, peers.sampled) == (121, False)
    assert peers.games == sum(longest_without_six(game) >= 20 for game in others)

    own = np.concatenate([g.totals[g.seats == g.player_ids.index("ann") + 1] for g in games[:12]])
    history = ticket.history
    assert (history.games, history.own.rolls, history.worst.among) == (12, len(own), 13)
    assert history.own.sevens.observed == (own == 7).sum()
    assert history.own.sevens.expected == pytest.approx(len(own) / 6)
    assert history.own.rolls + history.opponents.rolls == sum(len(g.totals) for g in games[:12])

    assert (ticket.verdict, ticket.audit.verdict, ticket.twins) == ("ordinary", "consistent", [])
    for words in (
        f"{peers.games} of 121 other games",
        "On 3 March 2026",
        "rule out",
        "opponents",
    ):
        assert words in reply
    assert any("changed since the latest audit" in note for note in ticket.notes)
    assert "rival" not in reply + to_json(ticket)


def test_luck_is_counted_in_cards(folder):
    ticket, reply = ask(folder, game="disputed", seat=1, claims=["luck"])
    first, second = ticket.income
    assert (first.received, first.blocked) == (2 * TOTALS[:60].count(6), 2 * TOTALS[60:].count(6))
    assert (first.expected, second.expected) == pytest.approx((60 * 2 * 5 / 36, 70 * 5 / 36))
    # Nine sixes in sixty rolls: binomial, with ties counted as half.
    assert first.share_doing_worse == pytest.approx(0.613, abs=0.015)
    assert "You received 1 card more than expected" in reply
    assert (ticket.income_path.built, ticket.income_path.robbed) == ([10], list(range(61, 71)))


def test_versus_on_one_board_has_the_pages_figures(folder):
    ticket, _ = ask(folder, game="disputed", seat=1, claims="versus")
    (claim,), (own, other) = ticket.claims, ticket.income
    assert (claim.own.observed, claim.own.expected) == (own.received, own.expected)
    assert claim.observed == pytest.approx(
        other.received - other.expected - own.received + own.expected
    )
    # Seat 2's eights less twice seat 1's sixes, roll by roll.
    gaps = np.ones(1)
    for roll in range(70):
        six = 5 * (roll < 60)
        gaps = np.convolve(gaps, np.array([six, 0, 31 - six, 5]) / 36)
    place = other.received - own.received + 140
    assert claim.chance == pytest.approx(
        min(gaps[: place + 1].sum(), gaps[place:].sum()), abs=0.015
    )
    assert ask(folder, game="disputed", claims="versus")[0].claims[0].lacking == "player"


def test_a_copy_of_the_first_template_still_words_a_stored_game(folder):
    first = load_template(Path(__file__).parent / "first_release.md.j2")
    for claims in ([], ["luck", "drought:6", "count:7", "count:2", "shape", "repeat", "sevens"]):
        reply = first.render(ask(folder, game="disputed", seat=1, claims=claims)[0])
        for words in ("We went through the 70 rolls", "The dice paid 18", "Your other games"):
            assert words in reply


def test_tickets_asked_at_once_do_not_mix(folder, games):
    def answered(game):
        return diceaudit.ticket(workdir=folder, game=game.game_id, seat=1).to_dict()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answered, games[:4])) == list(map(answered, games[:4]))


def test_cards_over_other_games(folder, games):
    history = ask(folder, game=games[0].game_id, player="ann")[0].history
    own, theirs = history.own.cards, history.opponents.cards
    assert (history.games_with_boards, own.observed) == (1, 2 * TOTALS[:60].count(6))
    assert (own.expected, theirs.expected) == pytest.approx((120 * 5 / 36, 70 * 5 / 36))
    assert [own.low, own.high] == list(2 * binom.ppf([0.025, 0.975], 60, 5 / 36))


def test_a_player_is_ranked_among_that_many_games(folder, games):
    ticket, reply = ask(folder, player="ann")
    worst = ticket.history.worst
    assert ticket.game.id == worst.id
    assert ticket.history.games == 12
    assert worst.chance_among == pytest.approx(1 - (1 - worst.chance) ** 13)
    assert ticket.overall_chance > worst.chance
    each = [
        GameScan(ExaminedGame(parse_rule("independent"), game, Settings().seed)).overall.value
        for game in games[:12]
    ]
    assert worst.chance == min(each)
    assert "the one of your 13" in reply


def test_a_player_whose_own_rolls_are_loaded_is_escalated(tmp_path):
    loaded = simulated(40, defect="seat-weight:weight=2.5")
    loaded = [replace(game, player_ids=["ann", "b", "c", "d"]) for game in loaded]
    folder = work_folder(tmp_path, to_table(loaded), "independent", audited=False)
    ticket, reply = ask(folder, player="ann")
    assert (ticket.verdict, ticket.reasons) == ("escalate", ["chance"])
    assert "outside the normal range" in reply


def test_gaps_counts_and_doubled_rolls(folder):
    ticket, reply = ask(folder, game="gappy", claims=["streak:8", "drought:7"])
    assert [answer.observed for answer in ticket.claims] == [2, 7]
    assert "lacks 13 other rolls" in reply
    assert "21-23:  8  8  6" in reply
    assert ask(folder, game="tally", claims=["drought:6"])[0].claims[0].lacking == "order"
    assert "twice running, at roll 3" in ask(folder, game="doubled", claims=["repeat"])[1]


def test_a_large_store_is_sampled_and_says_so(folder, monkeypatch):
    monkeypatch.setattr(service_module, "PEER_GAMES", 40)
    ticket, reply = ask(folder, game="disputed", claims=["drought:6"])
    assert 15 < ticket.claims[0].peers.among < 60
    assert "a sample of" in reply


def test_a_paste_finds_its_game(folder):
    ticket, reply = ask(folder, rolls=NO_SIX[:40])
    assert any("'disputed' opens with these rolls" in note for note in ticket.notes)
    assert "disputed" not in reply


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"game": "Disputd"}, "no game 'Disputd'.*Did you mean 'disputed'"),
        ({"game": "https://example.org/replay/disputed"}, "Did you mean 'disputed'"),
        ({"game": "' OR 1=1 --"}, "There is no game"),
        ({"game": "empty"}, "has 0 rolls"),
        ({"player": "anne"}, "Did you mean 'ann'"),
        ({"game": "disputed", "player": "rival-1"}, "has no player 'rival-1'"),
        ({"game": "disputed", "seat": 3}, "no seat 3.*1 and 2"),
        ({"game": "disputed", "claims": ["sevens:3"]}, "no seat 3"),
        ({"game": "disputed", "rule": "independent:dice=d6"}, "does not fit"),
    ],
)
def test_refusals(folder, request_, message):
    with pytest.raises(InputError, match=message):
        ask(folder, **request_)


def test_rule_serves_only_a_record_that_names_none(folder, games):
    assert ask(folder, game="disputed", rule="balanced")[0].rule == "balanced"
    named, _ = ask(folder, game=games[0].game_id, rule="balanced")
    assert named.rule == "independent"
    assert any("--rule was not used" in note for note in named.notes)


def test_twins_and_alarms_escalate_until_a_new_epoch(tmp_path):
    early = simulated(30, "balanced", games_a_day=10)
    copy = replace(early[0], game_id="twin-of-first", started_at=early[1].started_at)
    settings = Settings(epochs=(Epoch(start=early[-1].started_at.date()),))
    folder = work_folder(tmp_path, to_table([*early, copy]), "balanced", settings=settings)
    for game, other in ((early[0], copy), (copy, early[0])):
        ticket, reply = ask(folder, game=game.game_id, claims=["repeat"])
        assert ticket.reasons == ["twin", "audit"]
        assert "You are right: from roll 1" in reply
        assert (ticket.twins[0].game_id, ticket.twins[0].length) == (
            other.game_id,
            len(copy.totals),
        )
        assert other.game_id not in reply
    assert ask(folder, game=early[2].game_id)[0].reasons == ["audit"]
    assert ask(folder, game=early[-1].game_id)[0].reasons == []


def test_a_ticket_outlives_the_store_being_replaced(tmp_path, games):
    old = work_folder(tmp_path / "old", to_table(games[-5:]), "independent", audited=False)
    new = work_folder(tmp_path / "new", to_table(games[:3]), "independent", audited=False)
    Workspace(old).findings.write_text("{ cut short")
    with ticket_batch(old) as answer:
        Workspace(new).store.replace(Workspace(old).store)
        ticket = answer(game="disputed")._findings
    assert (ticket.store_games, ticket.audit) == (5, None)


def test_real_games_read_plainly(corpus, tmp_path):
    files = find_files([corpus / "colonist-replays"])[:3]
    real = [
        game for f in files for read in read_file(f, Hints()) for game in from_table(read.games)
    ]
    folder = work_folder(tmp_path, to_table(real), "colonist-balanced", audited=False)
    for game in real:
        ticket, reply = ask(folder, game=game.game_id, seat=1)
        assert ticket.verdict in ("ordinary", "rare")
        assert re.search(r"\*\*You received .* expected\.\*\*", reply)
        assert len(reply.split("Here are the rolls")[0].split()) < 350
