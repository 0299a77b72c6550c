"""The files that the command writes for a ticket, and the name that they share."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from diceaudit.errors import InputError
from diceaudit.finding import to_json
from diceaudit.report.characters import unique_slug, visible
from diceaudit.tickets.intake.request import TicketRequest
from diceaudit.tickets.result import TicketResult
from diceaudit.workspace import Workspace

READABLE = 60
DIGEST = 16
_REQUEST_FIELDS = (
    "game",
    "player",
    "rolls",
    "counts",
    "claims",
    "rule",
    "seat",
    "players",
    "excerpt",
)
_CLAIM_FIELDS = ("kind", "total", "seat", "stated", "direction")


def file_stem(request: TicketRequest) -> str:
    """A name of letters, digits and dashes that no other request has, even ignoring case.

    A plain id with no options stands as it is. Anything else gets an underscore and a digest.
    """
    subject = request.game or request.player
    bare = subject and request in (TicketRequest(game=subject), TicketRequest(player=subject))
    return safe_name(request.source, subject, None if bare else _digested(request))


def _digested(request: TicketRequest) -> str:
    """The text behind a name's digest. Scripts find files by name, so its form must not change.

    A field that is not named here joins it only where it is set, which renames no older ticket.
    """
    claims = [_fields("Claim", claim, _CLAIM_FIELDS) for claim in request.claims]
    listed = f"({', '.join(claims)}{',' * (len(claims) == 1)})"
    return _fields("Request", request, _REQUEST_FIELDS, claims=listed)


def _fields(title: str, item: Any, always: Sequence[str], **written: str) -> str:
    names = [*always]
    names += [
        f.name for f in fields(item) if f.name not in always and getattr(item, f.name) != f.default
    ]
    values = (f"{name}={written.get(name) or repr(getattr(item, name, None))}" for name in names)
    return f"{title}({', '.join(values)})"


def safe_name(kind: str, subject: str | None, details: str | None) -> str:
    if details is None and re.fullmatch(f"[a-z0-9-]{{1,{READABLE}}}", subject or ""):
        return f"{kind}-{subject}"
    digest = hashlib.sha256(repr((subject, details)).encode()).hexdigest()[:DIGEST]
    readable = f"-{unique_slug(subject, set())[:READABLE]}" if subject else ""
    return f"{kind}{readable}_{digest}"


def tickets_folder(workdir: Path) -> Path:
    return Workspace(workdir).reports / "tickets"


def write_texts(result: TicketResult, folder: Path) -> Path:
    """Writes the reply, the agent's notes and the JSON. Returns their path, less its suffix."""
    stem = folder / file_stem(result._request)
    texts = {".md": result.reply, ".notes.txt": notes_text(result), ".json": json_text(result)}
    for suffix, text in texts.items():
        save(stem.with_name(stem.name + suffix), text.encode())
    return stem


def write_pages(result: TicketResult, stem: Path) -> None:
    save(stem.with_name(stem.name + ".html"), result._html())
    save(stem.with_name(stem.name + ".pdf"), result._pdf())


def json_text(result: TicketResult) -> str:
    return to_json(result._findings)


def notes_text(result: TicketResult) -> str:
    lines = [f"For the agent, not the player. Verdict: {result.verdict}."]
    return "\n".join([*lines, *(f"- {' '.join(visible(n).split())}" for n in result.notes)]) + "\n"


def save(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Use a --workdir that you may write to."
        ) from error
