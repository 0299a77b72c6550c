"""The reply, worded by a template that an operator can replace."""

import re
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.report.characters import shortened, visible
from diceaudit.tickets.model import Ticket

STANDARD = Path(__file__).parent / "reply.md.j2"
ROLLS_TO_A_LINE = 10
# The agent's notes and other games' ids never reach a template, so no reply can hold them.
_FOR_THE_AGENT: Any = {"notes": True, "twins": {"__all__": {"game_id"}}}


@dataclass(frozen=True)
class ReplyTemplate:
    compiled: Template
    source: Path

    def render(self, ticket: Ticket, *, for_page: bool = False) -> str:
        """`for_page` asks for the part that the evidence page repeats."""
        try:
            text = self.compiled.render(
                ticket.model_dump(exclude=_FOR_THE_AGENT), for_page=for_page
            )
        except Exception as error:
            if self.source == STANDARD:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
            raise _refusal(self.source, lines[0] if lines else None, error) from error
        return visible(re.sub(r"\n{3,}", "\n\n", text).strip()) + "\n"


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=DictLoader({"standard": STANDARD.read_text(encoding="utf-8")}),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(_FILTERS)
    return environment


def load_template(path: Path | None) -> ReplyTemplate:
    """The standard template, or the operator's, which may extend it under the name `standard`."""
    environment = _environment()
    if path is None:
        return ReplyTemplate(environment.get_template("standard"), STANDARD)
    try:
        return ReplyTemplate(environment.from_string(path.read_text(encoding="utf-8-sig")), path)
    except (OSError, UnicodeDecodeError) as error:
        why = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise InputError(
            f"The reply_template {path} cannot be read: {why}. Correct it in the config."
        ) from error
    except TemplateSyntaxError as error:
        raise _refusal(path, error.lineno, error) from error


def games(chance: Mapping[str, Any] | float) -> str:
    """How many games have it: "about 1 game in 20 (5%)", or "fewer than 1 game in 2,000"."""
    value = chance["value"] if isinstance(chance, Mapping) else chance
    exact = isinstance(chance, Mapping) and chance["method"] == "exact"
    phrase = wording.one_in(value if exact else min(value, 0.99), "game")
    if isinstance(chance, Mapping) and chance["method"] == "bound":
        return phrase.replace("about", "fewer than")
    return f"{phrase} ({wording.percent(value)})" if 0.01 <= value < 0.95 else phrase


def _code(text: str) -> str:
    """An id as a Markdown code span, inside which nothing is markup."""
    text = shortened(text, 80)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _paragraph(text: str) -> str:
    return " ".join(text.split()) + "\n\n"


def _roll_lines(rolls: Sequence[Mapping[str, Any]]) -> str:
    """Lines such as `11-20:  6  8  7`. A gap in the record starts a new line."""
    lines: list[list[Mapping[str, Any]]] = []
    for roll in rolls:
        follows = lines and roll["roll"] == lines[-1][-1]["roll"] + 1
        if not follows or roll["roll"] % ROLLS_TO_A_LINE == 1:
            lines.append([])
        lines[-1].append(roll)
    spans = [
        f"{line[0]['roll']}-{line[-1]['roll']}" if line[1:] else str(line[0]["roll"])
        for line in lines
    ]
    room = max(map(len, spans), default=0)
    return "\n".join(
        f"{span:>{room}}: " + " ".join(f"{roll['total']:>2}" for roll in line)
        for span, line in zip(spans, lines, strict=True)
    )


def _refusal(path: Path, line: int | None, error: Exception) -> InputError:
    return InputError(
        f"{path}{f', line {line}' if line else ''}: the reply template fails: {error}. "
        "`diceaudit ticket --show-template` prints one that works."
    )


_FILTERS = {
    "games": games,
    "one_in": wording.one_in,
    "percent": wording.percent,
    "number": wording.number,
    "roughly": wording.roughly,
    "counted": wording.count,
    "day": wording.day,
    "listing": wording.listing,
    "capitalised": wording.capitalised,
    "code": _code,
    "paragraph": _paragraph,
    "roll_lines": _roll_lines,
}
