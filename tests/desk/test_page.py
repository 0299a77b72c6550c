"""The agent's whole job, in Chromium."""

import io
import json
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.browser import Visit
from tests.desk.support import HOSTILE_ID, TOKEN

COMPLAINT = "Rigged! No six for twenty turns: https://play.example/replay/1042\nThanks, Ann"
CLIPBOARD = "navigator.clipboard.readText()"


@pytest.fixture
def open_desk(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(120_000)  # The first ticket may have to compile.

    def open_page(desk, width=1200):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        seen = Visit(page)
        page.on("request", lambda sent: seen.requests.append(sent.url.removeprefix(desk.url)))
        page.on("pageerror", lambda error: seen.problems.append(str(error)))
        page.on("dialog", lambda box: (seen.problems.append(box.message), box.dismiss()))
        page.on("console", lambda line: "Policy" in line.text and seen.problems.append(line.text))
        page.goto(desk.url)
        return seen

    yield open_page
    context.close()


def press(page, name, key="Tab"):
    """Reaches a button or a link by the keyboard alone, and presses it."""
    for _ in range(30):
        if page.evaluate("document.activeElement.textContent") == name:
            return page.keyboard.press("Enter")
        page.keyboard.press(key)
    pytest.fail(f"{name} cannot be reached")


def click(page, name, key=None):
    page.get_by_text(name, exact=True).click()


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")


def values(page, *names):
    return [page.input_value(f"#{name}") for name in names]


@pytest.mark.parametrize(("use", "width"), [(click, 1200), (press, 375)], ids=["mouse", "keys"])
def test_the_whole_job(open_desk, locked, desk, use, width):
    seen = open_desk(locked, width)
    page = seen.page
    page.wait_for_selector("#token:focus")
    page.keyboard.type(TOKEN)
    use(page, "Sign in")
    page.wait_for_selector("#complaint:focus")
    paste(page, COMPLAINT)
    page.wait_for_selector(".proposal")
    assert values(page, "game", "player", "claim") == ["1042", "Ann", "drought:6=20"]
    assert "/desk/answer" not in seen.requests

    use(page, "Choose a claim")
    use(page, "Too many 7s count:7=many")
    assert not seen.scrolls_sideways()
    use(page, "Check the dice")
    page.wait_for_selector("#answer:focus #verdict")
    asked = {"game": "1042", "player": "Ann", "claim": "drought:6=20 count:7=many"}
    expected = desk.post(asked).json
    assert page.inner_text("#verdict").lower() == expected["verdict"]
    assert page.locator("#answer [role=img] svg").bounding_box()["width"] > 300
    assert "not for the player" in page.inner_text("#notes h2")
    assert page.locator("#notes li").count() == len(expected["notes"])
    assert "**" not in page.inner_text("#reply")
    assert not seen.scrolls_sideways()

    use(page, "Copy the reply")
    page.get_by_text("Copied.").wait_for()
    assert page.evaluate(CLIPBOARD) == expected["reply"]
    with page.expect_download() as pdf:
        use(page, "Download PDF")
    assert pdf.value.suggested_filename.startswith("game-1042")
    assert (
        "1042" in PdfReader(io.BytesIO(Path(pdf.value.path()).read_bytes())).pages[0].extract_text()
    )
    with page.context.expect_page() as audit:
        use(page, "Latest audit", "Shift+Tab")
    assert audit.value.inner_text("h1") == "The latest audit"
    page.bring_to_front()

    use(page, "New ticket")
    assert values(page, "complaint", "game", "claim") == ["", "", ""]
    assert page.locator("#verdict, .proposal").count() == 0
    use(page, "Sign out", "Shift+Tab")
    page.wait_for_selector("#token")
    assert page.goto(locked.url).status == 401
    assert seen.problems == []
    assert all(path.startswith("/") and "staple" not in path for path in seen.requests)


def test_a_guess_is_shown_before_it_is_answered_and_spares_what_was_typed(open_desk, desk):
    seen = open_desk(desk)
    page = seen.page
    page.fill("#claim", "shape")
    page.fill("#complaint", "I roll too many 1s: 1 1 20 1 on a d20")
    page.keyboard.press("Control+Enter")
    page.get_by_text("what you typed is kept").wait_for()
    assert values(page, "rolls", "claim", "die", "whose") == ["1 1 20 1", "shape", "d20", "mine"]
    page.fill("#complaint", "Sorry, it was 7 7 7 7")
    page.focus("#check")
    page.keyboard.down("Enter")
    page.locator(".proposal").get_by_text("7 7 7 7").wait_for()
    page.keyboard.down("Enter")  # Still held.
    page.keyboard.up("Enter")
    assert values(page, "rolls", "claim", "die", "whose") == ["7 7 7 7", "shape", "", ""]
    assert "/desk/answer" not in seen.requests

    click(page, "Check the dice")
    page.wait_for_selector("#verdict")
    assert not page.is_visible(".stale-notice")
    page.fill("#rolls", "6 8")
    assert page.is_visible(".stale-notice")
    with page.expect_download() as saved, page.expect_request("**/evidence.html") as sent:
        click(page, "Download web page")
    assert json.loads(sent.value.post_data)["rolls"] == "7 7 7 7"
    assert "<svg" in Path(saved.value.path()).read_text("utf-8")


def test_a_problem_is_shown_by_the_form_and_loses_nothing(open_desk, locked):
    page = open_desk(locked, 375).page
    page.fill("#token", "wrong")
    page.keyboard.press("Enter")
    assert "not the desk's token" in page.inner_text("[role=alert]")
    page.fill("#token", TOKEN)
    page.keyboard.press("Enter")

    def problem():
        click(page, "Check the dice")
        return page.inner_text("#problem .problem")

    assert "Give a game" in problem()
    page.fill("#rolls", "6 8 13")
    assert "Roll 3 is '13'" in problem()
    assert page.locator("#rolls[aria-invalid]:focus").count() == 1
    page.fill("#game", "1042")
    assert "“Game”" in problem()
    assert "--" not in problem()
    page.context.clear_cookies()
    assert "signed out" in problem()
    page.context.set_offline(True)
    assert "cannot be reached" in problem()
    assert values(page, "game", "rolls") == ["1042", "6 8 13"]


def test_text_stays_text_and_copies_without_the_clipboard_api(open_desk, desk):
    seen = open_desk(desk, 375)
    page = seen.page
    page.fill("#complaint", "no 6 <img src=x> for 9 turns in game " + "1" * 70)
    click(page, "Read the complaint")
    assert "<img src=x>" in page.inner_text(".proposal")
    page.fill("#game", HOSTILE_ID + "!")
    click(page, "Check the dice")
    assert "<img src=x" in page.inner_text("#problem .problem")
    assert page.locator("img").count() == 0
    page.fill("#game", HOSTILE_ID)
    page.keyboard.press("Enter")
    assert HOSTILE_ID in page.inner_text(".verdict")
    assert page.locator("img").count() == 0
    assert not seen.scrolls_sideways()

    page.evaluate("delete window.ClipboardItem")
    click(page, "Copy the reply")
    page.get_by_text("Copied.").wait_for()
    expected = desk.post({"game": HOSTILE_ID, "claim": "drought:6=9"}).json
    assert page.evaluate(CLIPBOARD) == expected["reply"]
    assert seen.problems == []
