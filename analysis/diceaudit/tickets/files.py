"""A ticket's files, and the name that they share."""

import hashlib
import re
from pathlib import Path

from diceaudit.errors import InputError
from diceaudit.finding import to_json
from diceaudit.report.characters import unique_slug
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.reply.reply import ReplyTemplate, notes_text
from diceaudit.tickets.request import Request

READABLE = 60
DIGEST = 16


def file_stem(request: Request) -> str:
    """A name of letters, digits and dashes that no other request has, even ignoring case.

    A plain id with no options stands as it is. Anything else gets an underscore and a digest.
    """
    subject = request.game or request.player
    bare = subject and request in (Request(game=subject), Request(player=subject))
    return safe_name(request.source, subject, None if bare else repr(request))


def safe_name(kind: str, subject: str | None, details: str | None) -> str:
    if details is None and re.fullmatch(f"[a-z0-9-]{{1,{READABLE}}}", subject or ""):
        return f"{kind}-{subject}"
    digest = hashlib.sha256(repr((subject, details)).encode()).hexdigest()[:DIGEST]
    readable = f"-{unique_slug(subject, set())[:READABLE]}" if subject else ""
    return f"{kind}{readable}_{digest}"


def write_texts(ticket: Ticket, template: ReplyTemplate, stem: Path) -> tuple[str, str]:
    """Writes the reply, the agent's notes and the JSON, and returns the first two."""
    reply, notes = template.render(ticket), notes_text(ticket)
    for suffix, text in ((".md", reply), (".notes.txt", notes), (".json", to_json(ticket))):
        save(stem.with_name(stem.name + suffix), text.encode())
    return reply, notes


def write_pages(ticket: Ticket, template: ReplyTemplate, stem: Path) -> None:
    # Drawing needs the slowest imports, which the reply should not wait for.
    from diceaudit.report.html import to_html
    from diceaudit.report.pdf import to_pdf
    from diceaudit.tickets.reply.page import evidence_page

    document = evidence_page(ticket, template.render(ticket, for_page=True))
    save(stem.with_name(stem.name + ".html"), to_html(document).encode())
    save(stem.with_name(stem.name + ".pdf"), to_pdf(document))


def save(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Use a --workdir that you may write to."
        ) from error
