"""The reply, worded by a template that an operator can replace."""

import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, Template, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.report.characters import shortened, visible
from diceaudit.tickets.claims.registry import CLAIMS
from diceaudit.tickets.model import Ticket

_FRAME = Path(__file__).parent / "reply.md.j2"
_PAGE = Path(__file__).parent / "page.j2"
_PLACE_OF_CLAIMS = "{# The wording of each claim goes here. #}\n"
ROLLS_TO_A_LINE = 10
# The agent's notes and other games' ids never reach a template, so no reply can hold them.
_FOR_THE_AGENT: Any = {"notes": True, "twins": {"__all__": {"game_id"}}, "audit": {"look_at"}}


class _Withheld(dict[str, Any]):
    """A template's `if` passes over it, but no key goes missing."""

    def __bool__(self) -> bool:
        return False


@dataclass(frozen=True)
class ReplyTemplate:
    compiled: Template
    source: Path | None
    """None for the standard one."""
    blames_any_alarm: bool = False
    """It words an alarm without reading its cause, as a copy of release 0.1's does."""

    def render(self, ticket: Ticket, *, for_page: bool = False) -> str:
        """`for_page` asks for the part that the evidence page repeats."""
        variables, audit = ticket.model_dump(exclude=_FOR_THE_AGENT), ticket.audit
        if (
            self.blames_any_alarm
            and audit
            and audit.cause
            and (audit.cause != "dice" or audit.elsewhere)
        ):
            variables["audit"] = _Withheld(variables["audit"])
            variables["reasons"] = ["record" if why == "audit" else why for why in ticket.reasons]
        try:
            text = self.compiled.render(variables, for_page=for_page)
        except Exception as error:
            if self.source is None:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
            raise _refusal(self.source, lines[0] if lines else None, error) from error
        return visible(re.sub(r"\n{3,}", "\n\n", _fitted(text, ticket)).strip()) + "\n"

    def words(self, ticket: Ticket) -> Callable[..., str]:
        """`words("page_title", ...)` is the text of that macro: the operator's, or the standard."""
        variables = ticket.model_dump(exclude=_FOR_THE_AGENT) | {"for_page": True}
        modules = [each.compiled.make_module(variables) for each in (self, load_template(None))]

        def say(name: str, *arguments: Any) -> str:
            macro = next(getattr(each, name) for each in modules if hasattr(each, name))
            return " ".join(_fitted(macro(*arguments), ticket).split())

        return say


def _fitted(text: str, ticket: Ticket) -> str:
    """In the words for sessions, if it is about one. Ids stand in code spans, and are left."""
    if not ticket.game.seatless:
        return text
    return re.sub(
        r"(`+).*?\1|[^`]+", lambda m: m[0] if m[1] else wording.in_sessions(m[0]), text, flags=re.S
    )


def standard_template() -> str:
    """The whole of it: `reply.md.j2`, with each claim's wording as a block that may be replaced."""
    answered = {kind: claim.wording for kind, claim in CLAIMS.items()}
    unanswered = {kind: claim.unanswered_wording for kind, claim in CLAIMS.items()}
    text = _macros("claim_macros", "", answered) + _macros(
        "unanswered_macros", "_unanswered", unanswered
    )
    frame = _FRAME.read_text(encoding="utf-8").replace(_PLACE_OF_CLAIMS + "\n", text)
    return frame + _PAGE.read_text(encoding="utf-8")


def _macros(table: str, suffix: str, wordings: Mapping[str, str]) -> str:
    """A macro for each kind that has a wording, and a table of them by kind."""
    names = {kind: kind + suffix for kind, text in wordings.items() if text}
    macros = (
        f"{{% macro {name}(claim) %}}{{% block claim_{name} scoped %}}\n"
        f"{wordings[kind].rstrip()}\n{{% endblock %}}{{% endmacro %}}\n\n"
        for kind, name in names.items()
    )
    entries = "".join(f'  "{kind}": {name},\n' for kind, name in names.items())
    return f"{''.join(macros)}{{% set {table} = {{\n{entries}}} %}}\n\n"


@cache
def _environment(standard: str) -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=DictLoader({"standard": standard}),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(_FILTERS)
    return environment


def load_template(path: Path | None) -> ReplyTemplate:
    """The standard template, or the operator's, which may extend it under the name `standard`."""
    environment = _environment(standard_template())
    if path is None:
        return ReplyTemplate(environment.get_template("standard"), None)
    try:
        tree = environment.parse(path.read_text(encoding="utf-8-sig"))
        blames = _blames_any_alarm(tree)
        return ReplyTemplate(environment.from_string(tree), path, blames)
    except (OSError, UnicodeDecodeError) as error:
        why = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise InputError(
            f"The reply_template {path} cannot be read: {why}. Correct it in the config."
        ) from error
    except TemplateSyntaxError as error:
        raise _refusal(path, error.lineno, error) from error


def _blames_any_alarm(tree: nodes.Template) -> bool:
    words = {node.value for node in tree.find_all(nodes.Const)}
    words |= {node.attr for node in tree.find_all(nodes.Getattr)}
    return "cause" not in words and bool(words & {"inconsistent", "audit"})


def games(chance: Mapping[str, Any] | float, brief: bool = False) -> str:
    """How many games have it: "about 1 game in 20 (5%)", or "fewer than 1 game in 2,000".

    `brief` leaves out "about" and the percentage.
    """
    value, method = (
        (chance["value"], chance["method"]) if isinstance(chance, Mapping) else (chance, None)
    )
    qualifier = "fewer than" if method == "bound" else "" if brief else "about"
    phrase = wording.one_in(
        value if method == "exact" else min(value, 0.99), "game", qualifier=qualifier
    )
    if brief or method == "bound" or not 0.01 <= value < 0.95:
        return phrase
    return f"{phrase} ({wording.percent(value)})"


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
    width = max([2, *(len(str(roll["total"])) for roll in rolls)])
    return "\n".join(
        f"{span:>{room}}: " + " ".join(f"{roll['total']:>{width}}" for roll in line)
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
    "in_tenths": wording.in_tenths,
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
