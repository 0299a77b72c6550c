from dataclasses import replace

import numpy as np
import pytest

from diceaudit.analyses import benefit, groups, luck
from diceaudit.report.document import Document
from diceaudit.report.html import to_html
from diceaudit.report.pdf import to_pdf
from diceaudit.rolls.games import Fact, Game, from_table, to_table
from diceaudit.rolls.positions import Positions, encode, facts_where
from diceaudit.rules import Dice, parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.verdict.memory import results_of
from tests.report.hostile import HOSTILE


def document(games, rule):
    audit, frames = results_of(games, rule)
    cohort, parts = audit.cohorts[0], (groups.ANALYSIS, benefit.ANALYSIS, luck.ANALYSIS)
    sections = (part.section(cohort, cohort, part.page_tables(cohort, frames)) for part in parts)
    return Document("Test", [block for section in sections for block in section])


def test_the_page_names_the_favoured_group_and_keeps_names_as_text(visit):
    scene, rng = Scene(payers=True, boards=1), np.random.default_rng(1)
    games = simulate_games(
        parse_rule("balanced"), 300, rng, scene=scene, defect="payer-sevens:weight=0.4"
    )
    marked = [
        replace(
            game,
            player_ids=[name, *game.player_ids[1:]],
            facts=[
                *game.facts,
                Fact("won", "1"),
                *facts_where(HOSTILE[0], {name: game.seats == 1}),
            ],
        )
        for game, name in zip(from_table(games), HOSTILE * 300, strict=False)
    ]
    report = document(to_table(marked), "balanced")
    seen = visit(to_html(report), width=375)
    text = seen.page.locator("body").text_content()
    for words in (
        "most strongly for sevens where paid is yes",
        "One-look",
        "99% interval:",
        "won. Such",
    ):
        assert words in text
    assert (seen.requests, seen.problems, seen.scrolls_sideways()) == ([], [], False)
    assert to_pdf(report).startswith(b"%PDF")


@pytest.mark.parametrize("totals", [[7], [6, 8]])
def test_the_smallest_records_can_be_drawn(totals):
    positions = Positions.blank(len(totals), 2, Dice())
    positions.playing[:] = True
    seats, facts = [1, 2][: len(totals)], [Fact("os", "x")]
    game = Game("g", "test", totals, seats=seats, player_ids=["a", "b"], facts=facts, winner=1)
    page = to_html(document(to_table([replace(game, positions=encode(positions))]), "independent"))
    assert "No alarm is raised for the one group" in page
