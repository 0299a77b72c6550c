import io

import numpy as np
import pytest
from pypdf import PdfReader

from diceaudit.config import Settings
from diceaudit.report.html import to_html
from diceaudit.report.pdf import to_pdf
from diceaudit.rolls.games import from_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.tickets.page.document import evidence_page
from diceaudit.tickets.reply.template import load_template
from tests.report.hostile import HOSTILE
from tests.tickets.support import COUNTS, NO_SIX, ask, work_folder


def page_of(ticket):
    return evidence_page(ticket, load_template(None).render(ticket, for_page=True))


def pdf_text(document):
    pages = PdfReader(io.BytesIO(to_pdf(document))).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


@pytest.fixture(scope="module")
def drought():
    return page_of(ask(rolls=NO_SIX, claims=["drought:6"], rule="balanced", players=4, seat=2)[0])


def test_stepping_shows_the_chart_and_odds_as_they_stood(visit, drought):
    seen = visit(to_html(drought))
    page = seen.page

    def sixes():
        return page.locator(".stepper tbody tr").nth(4).locator("td").all_inner_texts()

    def bar_height():
        return page.locator(".stepper .bar").nth(4).bounding_box()["height"]

    assert page.locator(".lane button").count() == 70
    assert page.locator(".lane .marked").count() == 20
    assert page.locator(".lane .reshuffle").count() == 2
    assert sixes()[:2] == ["6", "10"]
    at_the_end = bar_height()

    page.get_by_role("button", name="Roll 23, by seat 3: 7").click()
    assert (sixes()[1], sixes()[3]) == ("3", "15.4%")
    assert bar_height() == pytest.approx(0.3 * at_the_end, abs=1)
    assert "Its chance just then was 21.4%" in page.locator(".status").inner_text()

    page.keyboard.press("ArrowRight")
    assert "then reshuffled" in page.locator(".status").inner_text()
    assert sixes()[3] == "13.9%"

    page.get_by_role("slider").fill("1")
    for _ in range(2):
        page.get_by_role("button", name="Previous roll").click()
    assert page.locator(".status").inner_text() == "Before the first roll."
    assert (seen.requests, seen.problems) == ([], [])


def test_the_page_fits_a_phone(visit, drought):
    seen = visit(to_html(drought), width=375)
    assert not seen.scrolls_sideways()
    assert seen.page.locator(".lane").count() == 2


def test_the_pdf_has_the_answer_the_counts_and_the_rolls(drought):
    text = pdf_text(drought)
    for words in ("no 6 for 20 rolls", "Normal range", "Next roll", "13–24", "» 3", "Seat 1 You"):
        assert words in text


@pytest.mark.parametrize(
    "request_",
    [
        {"counts": COUNTS, "rule": "balanced"},
        {"rolls": "7"},
        {"rolls": "6 2 8 2 5", "rule": "balanced"},
        {"rolls": "100 3 57", "rule": "deck:dice=d100", "excerpt": True},
    ],
)
def test_thin_evidence_still_makes_a_page(visit, request_):
    seen = visit(to_html(page_of(ask(**request_)[0])), width=375)
    assert "The dice chart" in seen.page.inner_text("main")
    assert seen.page.locator(".stepper").count() == ("rolls" in request_)
    assert not seen.problems
    assert not seen.scrolls_sideways()


def test_a_stored_game_shows_income_and_nobody_else(visit, tmp_path):
    scene = Scene(boards=1, pool=48)
    games = simulate_games(parse_rule("balanced"), 40, np.random.default_rng(0), scene=scene)
    folder = work_folder(
        tmp_path, games, "balanced", audited=False, settings=Settings(simulated=True)
    )
    game = next(from_table(games))
    ticket, _ = ask(folder, game=game.game_id, seat=1, claims=["luck"])
    name = "".join(HOSTILE[:2])
    document = page_of(
        ticket.model_copy(update={"game": ticket.game.model_copy(update={"id": name})})
    )
    html = to_html(document)
    seen = visit(html)
    for words in (name, "Simulated data", "Cards paid to you", "Sevens rolled: opponents"):
        assert words in seen.page.inner_text("body")
    assert not seen.problems
    assert "Cards received" in pdf_text(document)
    assert not any(player in html for player in game.player_ids)
