"""The evidence page. It goes to the player, so it holds none of the agent's notes."""

import re
from functools import partial

from diceaudit.report.characters import shortened
from diceaudit.report.document import (
    Block,
    Code,
    Document,
    Inline,
    Paragraph,
    Section,
    Strong,
    Tone,
    Verdict,
)
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.page import Say, tables
from diceaudit.tickets.page.figures import dice_chart, income_figure
from diceaudit.tickets.page.rolls import roll_table
from diceaudit.tickets.page.stepper import stepper

TONES: dict[str, Tone] = {
    "ordinary": "good",
    "rare": "warn",
    "insufficient": "neutral",
    "escalate": "bad",
}


def evidence_page(ticket: Ticket, reply: str, say: Say) -> Document:
    """`reply` is the template's text for the page: the answer, a line `---`, the background."""
    answer, _, background = reply.partition("\n---\n")
    frame = partial(say, "page_frame")
    label, headline = (say("page_verdict", key) for key in ("label", "headline"))
    sections = {
        "sides": tables.sides(ticket, say),
        "dice": _dice(ticket, say),
        "income": [*income_figure(ticket, say), *tables.cards(ticket, say)],
        "background": [*_paragraphs(background), *tables.history(ticket, say)],
        "scan": tables.scan(ticket, say),
    }
    return Document(
        frame("title"),
        [
            Verdict(TONES[ticket.verdict], label, headline, _paragraphs(answer)),
            *(Section(frame(key), blocks, key) for key, blocks in sections.items() if blocks),
        ],
        _subtitle(ticket, frame),
        frame("simulated") if ticket.simulated else "",
        language=frame("language"),
        page_numbers=frame("page_numbers"),
    )


def _subtitle(ticket: Ticket, frame: Say) -> list[Inline]:
    if not ticket.chart:
        return []
    named: list[Inline] = [" ", Code(shortened(ticket.game.id, 80))] if ticket.game.id else []
    details = filter(None, map(frame, ("day", "length")))
    return [frame("subject"), *named, *(f" · {each}" for each in details)]


def _dice(ticket: Ticket, say: Say) -> list[Block]:
    """The stepper draws the chart, the counts and the rolls itself, so it replaces all three."""
    if not ticket.chart:
        return []
    chart, counts = dice_chart(ticket, say), tables.counts(ticket, say)
    if not ticket.rolls:
        return [chart, counts]
    rolls = roll_table(ticket, say)
    if (steps := ticket.steps and ticket.steps()) is None:
        return [chart, counts, rolls]
    return [stepper(ticket, steps, say, chart, counts, rolls)]


def _paragraphs(reply: str) -> list[Block]:
    """Of Markdown, only paragraphs, bold and code spans are read; the rest stays text."""
    return [
        Paragraph(_inlines(" ".join(text.split()))) for text in reply.split("\n\n") if text.strip()
    ]


def _inlines(text: str) -> list[Inline]:
    found: list[Inline] = []
    bold = False
    for part in re.finditer(r"(`+)(.+?)\1(?!`)|\*\*|[^`*]+|.", text):
        if part[0] == "**":
            bold = not bold
        elif part[1]:
            found.append(Code(part[2].strip()))
        else:
            found.append(Strong(part[0]) if bold else part[0])
    return found
