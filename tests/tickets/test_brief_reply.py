"""What holds of every reply: its length, where its words come from, and what it offers next."""

import re
from datetime import datetime, time
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import yaml
from jinja2 import nodes
from scipy.stats import hypergeom

import diceaudit
from diceaudit.config import checked_settings
from diceaudit.errors import InputError
from diceaudit.rolls.games import Game, to_table
from diceaudit.tickets.claims.registry import CLAIMS, claims_in
from diceaudit.tickets.follow_up import tomorrow
from diceaudit.tickets.reply.template import ReplyTemplate, load_template, standard_template
from tests.tickets.support import COUNTS, NO_SIX, briefly, simulated_folder, work_folder

EVERY_FORM = [
    form.replace(":1,20", ":2,12").replace(":1-3", ":2-4").replace("idle:1", "idle:7")
    for claim in CLAIMS.values()
    for form in (*claim.forms, *claim.forms_with_figure)
]


@pytest.fixture(scope="module")
@mock.patch("diceaudit.stats.odds.layout.MOST_GAMES", 1000)  # Only the words matter here.
def tickets(tmp_path_factory):
    """Each claim, of a paste that breaks its rule, of no record, and of a store in alarm."""
    defect, scene = "total-weight:total=7,weight=2.5", {"boards": 1, "pool": 48, "audited": True}
    folder, games = simulated_folder(
        tmp_path_factory.mktemp("w"), "independent", 30, defect, **scene
    )
    sources = [
        {"rolls": "2 2 " + NO_SIX[:60], "rule": "balanced", "players": 3, "seat": 2},
        {"counts": COUNTS},
        {"workdir": folder, "game": games[0].game_id, "seat": 1},
        {},
    ]
    found = [briefly(**source, claims=form) for source in sources for form in EVERY_FORM]
    player = {"workdir": folder, "player": games[0].player_ids[0]}
    return found + [briefly(**player, claims=claims) for claims in ((), "versus", "drought:6=30")]


def test_one_claim_takes_at_most_150_words_and_opens_with_the_answer(tickets):
    for ticket, reply in tickets:
        assert len(reply.split()) <= 150, reply
        assert reply.startswith("**"), reply
        assert reply.count("as striking") <= 1, reply
        assert ticket.reply == reply
        assert not re.search(r"```|  |\bNone\b| [.,]", reply), reply


def test_only_the_unusual_or_an_exact_figure_is_right(tickets):
    for ticket, reply in tickets:
        claim = ticket.claims[0]
        if ticket.claimed and "You are right" in reply:
            assert claim.unusual or claim.stated is not None or ticket.audit.found, reply


def test_every_word_comes_from_the_template(tickets):
    """With each letter of the template changed, none of ours is left but the rule's description."""
    environment = load_template(None).compiled.environment
    tree = environment.parse(standard_template())
    literal = {
        word
        for node in tree.find_all(nodes.Const)
        for word in re.findall("[a-z]+", str(node.value).lower())
    }
    for node in tree.find_all(nodes.TemplateData):
        node.data = re.sub("[A-Za-z]", "ж", node.data)
    translated = ReplyTemplate(environment.from_string(tree))
    for ticket, _ in tickets:
        text = translated.render(ticket.model_copy(update={"rule_description": ""}), long=True)
        left = set(re.findall("[a-z]+", re.sub("`.*?`", "", text).lower()))
        assert {word for word in left if not {word, word.removesuffix("s")} & literal} == set()


def test_the_watch_goes_into_the_config_and_alarms_when_the_reply_says():
    rolls = np.random.default_rng(0).integers(2, 11, 60)
    ticket, _ = briefly(rolls=rolls, die="d10", claims="count:1=few")

    def verdict(more):
        later = pd.DataFrame({"total": np.resize(rolls, more), "game_id": "g"})
        later["started_at"] = datetime.combine(tomorrow(), time(12))
        found = diceaudit.audit(later, "d10", config=yaml.safe_load(ticket.watch))
        return found.to_dict()["watches"][0]["verdict"]

    assert verdict(ticket.more_rolls) == "inconsistent" != verdict(ticket.more_rolls // 2)
    together = np.append(rolls, np.random.default_rng(1).integers(2, 11, ticket.more_rolls))
    assert briefly(rolls=together, die="d10", claims="count:1=few")[0].verdict == "escalate"


def test_a_players_id_stays_text_in_their_watch(tmp_path):
    name = """o'  "x"}: [#"""
    totals = np.random.default_rng(0).integers(2, 11, 140)
    game = Game("g", "", totals, seats=[1, 2] * 70, player_ids=[name, "b"])
    folder = work_folder(tmp_path, to_table([game]), "independent:dice=d10", audited=False)
    ticket, _ = briefly(folder, game="g", player=name, claims="drought:1")
    (watch,) = checked_settings(yaml.safe_load(" ".join(ticket.watch.split()))).watches.values()
    assert (watch.when, watch.totals) == ("""player_id = 'o''  "x"}: [#'""", ("1",))


def test_one_side_under_a_deck_has_the_decks_odds():
    ticket, _ = briefly(
        rolls=NO_SIX[:51], rule="balanced", players=2, seat=1, whose="mine", claims="count:7"
    )
    (claim,) = ticket.claims
    assert (claim.rolls, claim.observed) == (12, NO_SIX.split()[:24:2].count("7"))
    assert claim.chance == pytest.approx(hypergeom.sf(claim.observed - 1, 36, 6, 12), abs=0.01)


def test_a_figure_that_is_true_of_the_players_own_rolls_is_confirmed_of_those():
    rolls = NO_SIX.split()
    rolls[1:50:2] = [total.replace("8", "5") for total in rolls[1:50:2]]
    rolls[::10] = ["8"] * 7
    ticket, reply = briefly(rolls=rolls, players=2, seat=2, claims="drought:8=25")
    (claim,) = ticket.claims
    assert (ticket.whose, claim.whose, claim.other_reading.whose) == ("mine", "mine", "table")
    assert reply.startswith("**You are right: there was no 8 for")
    assert "but not everyone's" in reply


def test_a_drought_of_a_set_is_a_drought_of_one_commoner_total():
    ticket, _ = briefly(rolls="2 3 4 5 7 9 10 11 12 7 6 8 " + NO_SIX, claims="drought:6,8")
    (claim,) = ticket.claims
    assert (claim.total, claim.observed) == ("6 or 8", 10)
    # By the length of the open wait, roll by roll.
    waiting = np.eye(10)[0]
    for _ in range(82):
        waiting = np.append(waiting.sum() * 10 / 36, waiting[:-1] * 26 / 36)
    assert claim.chance == pytest.approx(1 - waiting.sum())
    assert claim.odds.value > claim.chance


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"rolls": "6 8", "claims": "count:2-12"}, "takes in every total"),
        ({"rolls": "6 8", "claims": "count:6,13"}, "from 2 to 12"),
        ({"rolls": "6 8", "whose": "me"}, "whose must be mine, table or others"),
        ({"rolls": "6 8", "whose": "mine", "rule": "balanced"}, "--players N"),
        ({"rolls": "6 8", "whose": "mine", "players": 2}, "--seat N"),
        ({"rolls": "6 8", "rule": "balanced", "die": "d20"}, "has 2d6, not d20"),
        ({"claims": "drought:6=99999"}, "at most 10,000"),
        ({}, "give a --claim"),
    ],
)
def test_refusals(request_, message):
    with pytest.raises(InputError, match=message):
        briefly(**request_)


def test_a_batch_cell_keeps_its_sets_whole():
    cell = "count:1, 20=many,drought:6,8; streak shape, count:hit,crit"
    assert claims_in(cell) == [
        "count:1,20=many",
        "drought:6,8",
        "streak",
        "shape",
        "count:hit,crit",
    ]
