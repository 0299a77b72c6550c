"""An answered ticket, as the section that the page shows."""

import re

from markupsafe import Markup, escape

from diceaudit.desk.fields import without_flags
from diceaudit.desk.page.rendering import render
from diceaudit.report.characters import visible
from diceaudit.report.document import Document, Figure, walk
from diceaudit.report.layout import lay_out
from diceaudit.tickets.result import TicketResult

VERDICTS = {
    "ordinary": ("good", "Ordinary", "Sound dice do this. Send the reply."),
    "rare": ("warn", "Rare", "Unusual, but expected among many games. Send the reply."),
    "insufficient": ("neutral", "Too little data", "This cannot settle it. Send the reply."),
    "escalate": ("bad", "Escalate", "Pass this on, with the notes, to whoever runs the dice."),
}
_EMPHASIS = re.compile(r"(`+)\s?(.+?)\s?\1|\*\*(.+?)\*\*", re.DOTALL)


def answer_html(result: TicketResult) -> str:
    page = result._page
    figures = [block for block in walk(page.blocks) if isinstance(block, Figure)]
    laid_out = lay_out(Document(page.title, figures[:1], page.subtitle, page.banner), for_pdf=False)
    return render(
        "answer.html",
        page=laid_out,
        verdict=VERDICTS[result.verdict],
        reply=result.reply,
        paragraphs=[_emphasised(text) for text in result.reply.split("\n\n") if text.strip()],
        notes=[visible(without_flags(note, for_page=True)) for note in result.notes],
    )


def _emphasised(text: str) -> Markup:
    """Of Markdown, only bold and code are read. All else, and what is in them, stays text."""

    def tagged(found: re.Match[str]) -> str:
        if found[1]:
            return f"<code>{found[2]}</code>"
        return f"<strong>{_EMPHASIS.sub(tagged, found[3])}</strong>"

    return Markup(_EMPHASIS.sub(tagged, str(escape(text.strip()))))
