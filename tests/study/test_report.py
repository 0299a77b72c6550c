import io
import re

import pytest
from pypdf import PdfReader

from diceaudit.report.html import to_html
from diceaudit.report.pdf import to_pdf
from diceaudit.study.measures.estimates import Measure
from diceaudit.study.report.cells import RATE
from diceaudit.study.report.document import study_document, study_text
from diceaudit.study.trade_off.findings import choose
from tests.study.small import MARKUP, small_study


@pytest.fixture(scope="module")
def document():
    return study_document(small_study())


@pytest.mark.parametrize("width", [375, 1200])
def test_the_page_stands_alone_and_keeps_names_as_text(document, visit, width):
    seen = visit(to_html(document), width=width)
    assert (seen.requests, seen.problems, seen.scrolls_sideways()) == ([], [], False)
    text = seen.page.inner_text("body")
    assert MARKUP in text
    assert "Observed beside balanced" in text
    assert not re.search(r"% fairer|optimal", text, re.IGNORECASE)


def test_the_pdf_opens_with_published_against_reproduced(document):
    pages = [page.extract_text() for page in PdfReader(io.BytesIO(to_pdf(document))).pages]
    opening = " ".join(pages[0].split())
    assert "9 of 9" in opening
    assert "is a reconstruction" in opening
    assert "deck:draw=64,copies=2" in opening
    assert "alert(1)" in "".join(pages)


def test_a_limit_that_no_rule_meets_is_explained():
    study = small_study()
    unmet = {"choice": choose(study.trade_off.points, 0.1), "choice_costs": None}
    study = study.model_copy(update={"trade_off": study.trade_off.model_copy(update=unmet)})
    assert "always names a seven is right 16.67%" in study_text(study)


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [
        (0.191271, None, "19.13%"),
        (0.0, None, "0%"),
        (0.2992, 0.0003, "29.92% ±0.03"),
        (0.2992, 1e-7, "29.92% ±0.01"),
        (0.0, 0.0, "none seen"),
        (0.00004, 1e-5, "<0.01% seen"),
        (0.00006, 1e-5, "0.01% ±0.01"),
    ],
)
def test_no_simulated_figure_looks_exact(value, error, shown):
    assert RATE(Measure(value=value, exact=error is None, standard_error=error)) == shown
