"""An answered ticket, in each form that it can be read or saved in."""

import json
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.finding import to_json
from diceaudit.report.characters import visible
from diceaudit.tickets.intake.arguments import read_path
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.model import Ticket, Verdict
from diceaudit.tickets.reply.template import ReplyTemplate

if TYPE_CHECKING:
    from diceaudit.report.document import Document


class TicketResult:
    """The answer to one complaint, as `diceaudit.ticket` returns it.

    Attributes:
        verdict: "ordinary", "rare", "escalate" or "insufficient".
        reply: The text for the player, as Markdown.
        notes: Sentences for the support agent, not the player.
    """

    def __init__(self, request: TicketRequest, findings: Ticket, template: ReplyTemplate) -> None:
        self._request, self._findings, self._template = request, findings, template
        self.verdict: Verdict = findings.verdict
        self.reply: str = template.render(findings)
        self.notes: list[str] = list(findings.notes)

    def to_dict(self) -> dict[str, Any]:
        """The findings, equal to what `diceaudit ticket --json` prints."""
        return dict(json.loads(to_json(self._findings)))

    def save_html(self, path: str | PathLike[str]) -> Path:
        """Writes the player's page of evidence as one HTML file, and returns its path."""
        return _save(path, self._html())

    def save_pdf(self, path: str | PathLike[str]) -> Path:
        """Writes the same page as a PDF, and returns its path."""
        return _save(path, self._pdf())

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

    # Drawing needs the slowest imports, which the reply should not wait for.

    @cached_property
    def _page(self) -> "Document":
        from diceaudit.tickets.page.document import evidence_page

        return evidence_page(self._findings, self._template.render(self._findings, for_page=True))

    def _html(self) -> bytes:
        from diceaudit.report.html import to_html

        return to_html(self._page).encode()

    def _pdf(self) -> bytes:
        from diceaudit.report.pdf import to_pdf

        return to_pdf(self._page)


def _save(path: str | PathLike[str], content: bytes) -> Path:
    file = read_path("path", path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from error
    return file
