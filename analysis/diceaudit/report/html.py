"""A document as one HTML file that needs nothing else and asks the network for nothing."""

import re
from itertools import count
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from diceaudit.report.document import Document, Interactive, walk
from diceaudit.report.layout import lay_out
from diceaudit.report.templating import script_source, templates_in

TEMPLATES = Path(__file__).parent / "templates"
_TAG = re.compile(r"<[^>]*>")
_ID_OR_REFERENCE = re.compile(r'( id="|href="#|url\(#)')


def to_html(document: Document) -> str:
    serials = count(1)
    scripts = [block.script for block in walk(document.blocks) if isinstance(block, Interactive)]
    return page_template().render(
        page=lay_out(document, for_pdf=False),
        allowed_scripts=" ".join(script_source(_wrapped(each)) for each in scripts) or "'none'",
        inline_svg=lambda svg: _with_own_ids(svg, f"svg{next(serials)}-"),
        wrapped_script=_wrapped,
    )


def page_template() -> Template:
    return templates_in(TEMPLATES).get_template("page.html")


def _with_own_ids(svg: str, prefix: str) -> Markup:
    """Only tags are touched, as a label may well read like an attribute."""
    return Markup(_TAG.sub(lambda tag: _ID_OR_REFERENCE.sub(rf"\1{prefix}", tag[0]), svg))


def _wrapped(script: str) -> Markup:
    return Markup(
        "{ const block = document.currentScript.parentElement;\n"
        f"(function (root, data) {{\n{script}\n}})"
        "(block.firstElementChild, JSON.parse(block.dataset.json));\n"
        'block.classList.add("live"); }'
    )
