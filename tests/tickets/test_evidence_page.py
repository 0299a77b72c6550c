import io
import re
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

from diceaudit.config import Settings
from diceaudit.report.document import Figure, Section, Verdict, walk
from diceaudit.report.html import to_html
from diceaudit.report.pdf import to_pdf
from diceaudit.rolls.games import from_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.tickets.page.document import evidence_page
from diceaudit.tickets.reply.template import load_template
from tests.report.hostile import HOSTILE
from tests.tickets.support import COUNTS, NO_SIX, ask, simulated_folder, work_folder

DOUBLED_TEXT = "document.documentElement.style.fontSize = '200%'"
NEXT_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
SCREENS = [(375, 667, False), (190, 340, False), (375, 667, True)]


def page_of(ticket, reply=None, template=None):
    template = load_template(template)
    reply = template.render(ticket, for_page=True) if reply is None else reply
    return evidence_page(ticket, reply, template.words(ticket))


def pdf_text(document):
    pages = PdfReader(io.BytesIO(to_pdf(document))).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def on_screen(visit, document, width, height, doubled):
    seen = visit(to_html(document))
    seen.page.set_viewport_size({"width": width, "height": height})
    if doubled:
        seen.page.evaluate(DOUBLED_TEXT)
    seen.page.evaluate(NEXT_FRAMES)
    return seen


def uncovered(element):
    return element.evaluate(
        """each => {
            const { x, width, top, bottom } = each.getBoundingClientRect();
            return [top + 2, bottom - 2].every(
                y => each.contains(document.elementFromPoint(x + width / 2, y)));
        }"""
    )


@pytest.fixture(scope="module")
def drought():
    return page_of(ask(rolls=NO_SIX, claims=["drought:6"], rule="balanced", players=4, seat=2)[0])


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A ticket on a game with a board, and the ids of its players."""
    scene = Scene(boards=1, pool=48)
    games = simulate_games(parse_rule("balanced"), 40, np.random.default_rng(0), scene=scene)
    folder = tmp_path_factory.mktemp("stored")
    work_folder(folder, games, "balanced", audited=False, settings=Settings(simulated=True))
    game = next(from_table(games))
    return ask(folder, game=game.game_id, seat=1, claims=["sevens:1", "luck"])[0], game.player_ids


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
    assert (sixes()[1], sixes()[4]) == ("3", "15.4%")
    assert page.locator(".bars .next").nth(4).inner_text() == "15%"
    assert bar_height() == pytest.approx(0.3 * at_the_end, abs=1)
    assert "Its chance just then was 21.4%" in page.locator(".status").inner_text()

    page.get_by_role("button", name="Next roll").click()
    assert "then reshuffled" in page.locator(".status").inner_text()
    assert sixes()[4] == "13.9%"

    page.get_by_role("slider").fill("1")
    for _ in range(2):
        page.get_by_role("button", name="Previous roll").click()
    assert page.locator(".status").inner_text() == "Before the first roll."
    assert (seen.requests, seen.problems) == ([], [])


@pytest.mark.parametrize("screen", SCREENS)
def test_every_roll_is_legible_and_its_odds_are_in_view(visit, drought, screen):
    seen = on_screen(visit, replace(drought, banner="Simulated data: not real games"), *screen)
    page, rolls = seen.page, seen.page.locator(".lane button")
    cramped = """all => all.filter(each => {
        const text = document.createRange();
        text.selectNodeContents(each);
        const lines = text.getClientRects();
        return lines.length > 1 || lines[0].width > each.getBoundingClientRect().width;
    }).map(each => each.textContent)"""
    assert page.locator(".lane > *").evaluate_all(cramped) == []
    assert not seen.scrolls_sideways()

    for place in (0, 69):
        rolls.nth(place).click()
        assert page.locator(".status").inner_text().startswith(f"Roll {place + 1},")
        assert uncovered(page.locator(".status"))
    for _ in range(6):
        page.keyboard.press("ArrowUp")
        assert uncovered(page.locator(".lane :focus"))
        assert uncovered(page.locator(".status"))
    assert not seen.problems


def test_wide_labels_get_fewer_columns(visit):
    def columns(die, rolls):
        page = page_of(ask(rolls=f"{rolls} " * 8, rule=f"independent:dice={die}")[0])
        return visit(to_html(page), width=375).page.locator(".lane").first.locator("button").count()

    assert columns("d6", "1 2 3") > columns("d6+1000", "1001 1002 1003") > 1


def test_the_keys_follow_the_grid_as_drawn(visit, drought):
    page = visit(to_html(drought), width=375).page
    lane = page.locator(".lane").first.locator("button").count()  # Four seats to a column.
    assert 8 < lane < 70
    page.get_by_role("button", name="Roll 2, by you").click()
    for key, roll in [
        ("ArrowLeft", 2),
        ("ArrowRight", 6),
        ("ArrowUp", 5),
        ("ArrowUp", 5),
        *(("ArrowDown", roll) for roll in (6, 7, 8, lane + 5)),
        ("Home", lane + 1),
        ("ArrowLeft", lane - 3),
        ("ArrowRight", lane + 1),
        ("ArrowUp", 4),
        ("End", lane),
        ("Control+End", 70),
        ("Control+Home", 1),
    ]:
        page.keyboard.press(key)
        focused = page.locator(".lane [aria-current]:focus").get_attribute("aria-label")
        assert focused.startswith(f"Roll {roll},"), key

    page.set_viewport_size({"width": 190, "height": 340})
    page.evaluate(NEXT_FRAMES)
    assert page.locator(".lane").first.locator("button").count() < lane
    assert page.locator(".lane :focus").get_attribute("aria-label").startswith("Roll 1,")


def test_each_chart_shows_once_with_scripts_or_without(browser, drought):
    for scripts, marked in ((True, ".marked:visible"), (False, "mark:visible")):
        page = browser.new_page(java_script_enabled=scripts)
        page.set_content(to_html(drought))
        for title in ("The dice chart", "The counts", "Every roll, in order"):
            assert page.inner_text("main").count(title) == 1
        assert page.locator("[role=img]:visible").count() == 1
        assert page.locator(marked).count() == 20
        page.close()
    assert next(b for b in walk(drought.blocks) if isinstance(b, Figure)).title == "The dice chart"


def test_the_pdf_has_the_answer_the_counts_and_the_rolls(drought):
    text = pdf_text(drought)
    for words in ("no 6 for 20 rolls", "Normal range", "Next roll", "13–24", "» 3", "Seat 1 You"):
        assert words in text


def test_counts_outside_their_range_say_which_way():
    text = pdf_text(page_of(ask(counts="1 3 5 8 9 24 10 2 5 3 2")[0]))
    assert re.findall(r"[▲▼] ?\d+", text) == ["▲ 24", "▼ 2"]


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
    seen = visit(to_html(page_of(ask(**request_)[0])), width=190)
    assert "The dice chart" in seen.page.inner_text("main")
    assert seen.page.locator(".stepper").count() == ("rolls" in request_)
    assert not seen.problems
    assert not seen.scrolls_sideways()


def test_a_stored_game_shows_income_and_nobody_else(visit, stored):
    ticket, players = stored
    name = "".join(HOSTILE[:2])
    document = page_of(
        ticket.model_copy(update={"game": ticket.game.model_copy(update={"id": name})})
    )
    html = to_html(document)
    seen = visit(html)
    for words in (name, "Simulated data", "Cards paid to you", "Sevens rolled: opponents"):
        assert words in seen.page.inner_text("body")
    assert not seen.problems
    assert not any(player in html for player in players)

    printed = pdf_text(document)
    assert "Cards received" in printed
    for said in (printed, seen.page.locator("main").aria_snapshot()):
        assert "You rolled" in said
        assert "seat 1" not in said.lower()


def test_every_word_comes_from_the_template(visit, stored):
    ticket = stored[0].model_copy(update={"game": stored[0].game.model_copy(update={"id": "1"})})
    standard = load_template(None).words(ticket)

    def say(*arguments):
        return re.sub(r"(\{\w+\})|[A-Za-z]", lambda m: m[1] or "ж", standard(*arguments))

    document = evidence_page(ticket, "", say)
    page = visit(to_html(document)).page
    page.evaluate("document.querySelectorAll('script, style').forEach(each => each.remove())")
    labels = page.locator("[aria-label]").evaluate_all("all => all.map(each => each.ariaLabel)")
    said = " ".join([page.text_content("html"), *labels, pdf_text(document)])
    assert "жжж" in said
    assert re.findall("[A-Za-z]+", said) == []


def test_a_template_translates_the_page_by_block(tmp_path, stored):
    (tmp_path / "fr.j2").write_text(
        """{% extends "standard" %}
        {% block page_frame %}
        {{ {"language": "fr-CA", "page_numbers": "{page} sur {pages}"}.get(key) or super() }}
        {% endblock %}
        {% block page_who %}{{ "Vous" if number == seat else "Place " ~ number }}{% endblock %}"""
    )
    document = page_of(stored[0], template=tmp_path / "fr.j2")
    assert '<html lang="fr-CA">' in to_html(document)
    assert PdfReader(io.BytesIO(to_pdf(document))).root_object["/Lang"] == "fr-CA"
    text = pdf_text(document)
    for words in ("Your dice, checked", "Vous Place 2", "1 sur "):
        assert words in text


def test_with_no_record_the_page_is_the_answer_alone():
    document = page_of(ask(claims="drought:6=20")[0])
    assert [block.anchor for block in document.blocks[1:]] == ["background"]
    assert isinstance(document.blocks[0], Verdict)
    assert not document.subtitle


def test_an_id_in_the_answer_is_code_and_both_sides_have_a_table(tmp_path):
    folder, games = simulated_folder(tmp_path, "backgammon", 1, table_sizes=(2,))
    text = pdf_text(page_of(ask(folder, game=games[0].game_id, seat=1, claims="doubles")[0]))
    assert f"ingame{games[0].game_id}" in text.replace(" ", "")
    assert "`" not in text
    assert "Doubles rolled Actual Expected Normal range You" in text


def test_a_pooled_history_is_not_called_a_game(tmp_path):
    folder, games = simulated_folder(tmp_path, "balanced", 40, pool=48)
    document = page_of(ask(folder, player=games[0].player_ids[0], claims="count:7")[0])
    assert [b.anchor for b in document.blocks if isinstance(b, Section)] == ["dice", "background"]
    text = pdf_text(document)
    assert "over all your games" in text
    assert not re.findall(r"(?i)this game|game above|game in|games out of", text)
