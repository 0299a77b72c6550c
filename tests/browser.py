import shutil
from dataclasses import dataclass, field
from typing import Any

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("no Chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=program, args=QUIET)
        yield chromium
        chromium.close()


@dataclass
class Visit:
    page: Any
    requests: list = field(default_factory=list)
    """Addresses asked for, other than the page's own."""
    problems: list = field(default_factory=list)
    """Script errors, console errors (blocked content is one) and dialogues."""

    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


@pytest.fixture
def visit(browser, tmp_path):
    """`visit(html, width=375)` opens the page, offline, from a file."""
    context = browser.new_context(offline=True)

    def open_page(html, width=1200):
        path = tmp_path / f"page{len(context.pages)}.html"
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        seen = Visit(page)
        page.on("request", lambda sent: sent.url == path.as_uri() or seen.requests.append(sent.url))
        page.on("pageerror", lambda error: seen.problems.append(str(error)))
        page.on("console", lambda line: line.type == "error" and seen.problems.append(line.text))
        page.on("dialog", lambda box: (seen.problems.append(box.message), box.dismiss()))
        page.goto(path.as_uri())
        return seen

    yield open_page
    context.close()
