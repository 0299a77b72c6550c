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
    """Of Markdown, only paragraphs and bold are read; the rest stays text."""
    return [
        Paragraph(
            [
                Strong(part) if place % 2 else part
                for place, part in enumerate(re.split(r"\*\*(.+?)\*\*", " ".join(text.split())))
            ]
        )
        for text in reply.split("\n\n")
        if text.strip()
    ]
