"""Fills the templates. Style and script are written into the page, so nothing else is fetched."""

from functools import cache
from pathlib import Path

from markupsafe import Markup

from diceaudit.report.templating import script_source, templates_in

HERE = Path(__file__).parent


def render(template: str, **values: object) -> str:
    return templates_in(HERE).get_template(template).render(values, script=_script())


def content_policy() -> str:
    """Only the page's own script runs. Charts are styled inline."""
    return (
        f"default-src 'none'; script-src {script_source(_script())}; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    )


@cache
def _script() -> Markup:
    return Markup((HERE / "desk.js").read_text("utf-8"))
