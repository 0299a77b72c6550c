"""From a file of awkward records to the written reports."""

import csv
import hashlib
import json

import numpy as np
import pytest
from pypdf import PdfReader

from diceaudit.pipeline.jobs import perform
from diceaudit.report.document import SIMULATED
from tests.pipeline.support import Site
from tests.report.hostile import HOSTILE

LONG_ID = "f" * 150


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    site.configure(title=HOSTILE[0], simulated=True)
    rng = np.random.default_rng(1)
    with (site.workspace.inbox / "=<b>.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["game_id", "seat", "die1", "die2", "rule", "group_team"])
        for name in [*HOSTILE, LONG_ID]:
            for roll, (first, second) in enumerate(rng.integers(1, 7, (40, 2))):
                team = HOSTILE[roll % 2 * 5]
                writer.writerow([name, roll % 2 + 1, first, second, "balanced", team])
            writer.writerow([f"{name} bad", 1, 6, 1, "no such mode", ""])
            writer.writerow([f"{name} odd", 1, 7, 1, "balanced", ""])
    site.load(then=lambda run: [perform(step, run) for step in ("findings", "render", "publish")])
    return site.workspace.reports


@pytest.mark.parametrize("width", [375, 1200])
def test_the_page_is_inert_offline_and_fits_the_screen(reports, visit, width):
    seen = visit((reports / "audit.html").read_text(encoding="utf-8"), width)
    seen.page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert seen.requests == seen.problems == []
    assert not seen.scrolls_sideways()
    assert seen.page.locator("img, script, b").count() == 0
    assert seen.page.locator("h1").inner_text() == HOSTILE[0]
    assert {*HOSTILE, LONG_ID} <= set(seen.page.locator("code").all_text_contents())
    assert "8 games were set aside" in seen.page.locator(".verdict").first.inner_text()


def test_the_pdf_says_simulated_on_every_page_and_names_its_input(reports):
    pages = [page.extract_text() for page in PdfReader(reports / "audit.pdf").pages]
    assert len(pages) > 3
    assert all(SIMULATED in page for page in pages)
    squeezed = "".join("".join(pages).split())
    assert all("".join(name.split()) in squeezed for name in [*HOSTILE, LONG_ID])
    (records,) = (reports.parent / "data" / "records").iterdir()
    assert hashlib.sha256(records.read_bytes()).hexdigest() in squeezed


def test_no_cell_is_a_formula_and_tables_agree_with_the_findings(reports):
    def rows(path):
        return list(csv.reader(path.read_text(encoding="utf-8").splitlines(keepends=True)))

    tables = {path.stem: rows(path) for path in (reports / "tables").iterdir()}
    for cell in (cell for table in tables.values() for row in table for cell in row):
        if cell.startswith(("=", "+", "-", "@")):
            assert np.isfinite(float(cell))
    assert "'=1+1 bad" in [row[0] for row in tables["games-set-aside"]]
    assert {"'=1+1 bad", "'=1+1 odd"} <= {row[2] for row in tables["record_problems"]}
    (cohort,) = json.loads((reports / "findings.json").read_text())["cohorts"]
    observed = [int(row[1]) for row in tables["balanced-totals"][1:]]
    assert observed == [rate["observed"] for rate in cohort["fit"]["totals"]]
