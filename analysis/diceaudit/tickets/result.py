"""An answered ticket, in each form that it can be read or saved in."""

import json
from html import escape
from typing import Any

from diceaudit import wording
from diceaudit.finding import to_json
from diceaudit.report.characters import visible
from diceaudit.report.document import Document
from diceaudit.report.pages import Saveable
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.model import Ticket, Verdict
from diceaudit.tickets.reply.template import ReplyTemplate


class TicketResult(Saveable):
    """The answer to one complaint, as `diceaudit.ticket` returns it.

    Attributes:
        verdict: "ordinary", "rare", "escalate" or "insufficient".
        reply: The text for the player, as Markdown.
        notes: Sentences for the support agent, not the player.
    """

    def __init__(self, request: TicketRequest, findings: Ticket, template: ReplyTemplate) -> None:
        super().__init__()
        self.verdict: Verdict = findings.verdict
        self.reply: str = template.render(findings, long=request.long)
        self.notes: list[str] = [*findings.notes, *template.notes(findings)]
        self._findings = findings.model_copy(update={"reply": self.reply, "notes": self.notes})
        self._request, self._template = request, template

    def to_dict(self) -> dict[str, Any]:
        """The findings, equal to what `diceaudit ticket --json` prints."""
        return dict(json.loads(to_json(self._findings)))

    def __repr__(self) -> str:
        findings = self._findings
        return (
            f"<TicketResult {self.verdict}: {wording.count(findings.game.rolls, 'roll')} under "
            f"{findings.rule}, overall chance {findings.overall_chance:.2g}>"
        )

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(visible(note))}</li>" for note in self.notes)
        return (
            f"<div><p>Verdict: <strong>{self.verdict}</strong></p>"
            f'<pre style="white-space: pre-wrap">{escape(self.reply)}</pre>'
            f"<details><summary>For the agent, not the player</summary><ul>{notes}</ul></details>"
            "</div>"
        )

    def _draw(self) -> Document:
        from diceaudit.tickets.page.document import evidence_page

        ticket, template = self._findings, self._template
        return evidence_page(ticket, template.render(ticket, for_page=True), template.words(ticket))
