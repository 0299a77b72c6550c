"""Where a database is. This is the only code that sees inside a URL, and it never quotes one."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from diceaudit.errors import InputError

POSTGRESQL, SQLITE = "postgresql", "sqlite"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SCHEME = re.compile(r"postgres(ql)?(\+\w+)?://")  # SQLAlchemy names its driver after the +.
_PASSWORD = re.compile(r"postgresql://[^:/@]*:(.*)@", re.DOTALL)
_SECRET_PARAMETER = re.compile(r"[?&]\w*(?:password|secret)=([^&]*)")
_ESCAPED = re.compile(r"(?:[^@/%\s]|%[0-9a-fA-F]{2})*")
MALFORMED = (
    "its url is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and "
    "percent-encode any @, /, %, & or space within a part, as in %40 for @."
)


@dataclass(frozen=True)
class Address:
    kind: str
    target: str = field(repr=False)
    """A URL for libpq, or the path of an SQLite file."""
    secrets: tuple[str, ...] = field(default=(), repr=False)

    def redacted(self, text: str) -> str:
        spellings = {form for each in self.secrets for form in (each, unquote(each)) if form}
        for secret in sorted(spellings, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text

    @property
    def identity(self) -> str:
        """It outlasts a change of password, and is no help in guessing one."""
        if self.kind == SQLITE:
            return self.target
        return _SECRET_PARAMETER.sub("", re.sub(r"(?<=//)([^:/@]*):[^@/]*@", r"\1@", self.target))


def address_of(url: str, folder: str, label: str) -> Address:
    """`folder` is where a relative path starts."""
    url = _VARIABLE.sub(lambda found: _value(found, label), url).strip()
    if url.startswith("sqlite:///"):
        return Address(SQLITE, str(Path(folder, url.removeprefix("sqlite:///")).absolute()))
    if not (scheme := _SCHEME.match(url)):
        raise InputError(
            f"{label}: its url must begin with postgresql:// or sqlite:///, or be a variable "
            "that does, written as ${DICE_DB}."
        )
    url = f"postgresql://{url[scheme.end() :]}"
    passwords = _PASSWORD.findall(url)
    # libpq would take part of such a password for the host, and quote it in its error.
    if not all(map(_ESCAPED.fullmatch, passwords)) or url.partition("?")[0].count("@") > 1:
        raise InputError(f"{label}: {MALFORMED}")
    return Address(POSTGRESQL, url, (*passwords, *_SECRET_PARAMETER.findall(url)))


def _value(found: re.Match[str], label: str) -> str:
    if not (value := os.environ.get(found[1])):
        raise InputError(
            f"{label}: its url needs the environment variable {found[1]}, which is not set. "
            "Export it, or give it to the scheduler that starts the run."
        )
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_password = (re.fullmatch(r"\S+://[^:/@]*:", before) and after.startswith("@")) or (
        before.endswith("password=")
    )
    return quote(value, safe="", errors="surrogateescape") if is_password else value
