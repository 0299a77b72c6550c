"""The reply and the page's words, from a template that an operator can replace."""

import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.report.characters import visible
from diceaudit.tickets.claims.registry import CLAIMS
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.reply.filters import FILTERS
from diceaudit.tickets.reply.older import Vintage

_HERE = Path(__file__).parent
_PLACE_OF_A_PART = re.compile(r"\{# (\w+\.j2) #\}\n\n")
_PLACE_OF_CLAIMS = "{# The wording of each claim goes here. #}\n\n"
_WORDINGS = {
    "event": "event",
    "claim": "wording",
    "unanswered": "unanswered_wording",
    "typical": "typical_wording",
    "marked": "marked",
}
"""Each table of macros, and the attribute of a claim that fills it."""
# The agent's notes and other games' ids never reach a template, so no reply can hold them.
_FOR_THE_AGENT: Any = {
    **dict.fromkeys(("notes", "watch", "reply"), True),
    "twins": {"__all__": {"game_id"}},
    "audit": {"look_at"},
}


@dataclass(frozen=True)
class ReplyTemplate:
    compiled: Template
    source: Path | None = None
    """None for the standard one."""
    vintage: Vintage = field(default_factory=Vintage)

    def render(self, ticket: Ticket, *, long: bool = False, for_page: bool = False) -> str:
        """`for_page` asks for the part that the evidence page repeats, which is always long."""
        variables = self._variables(ticket) | {"long": long or for_page, "for_page": for_page}
        with self._blamed():
            if not self.vintage.cannot_word(ticket):
                return _tidied(self.compiled.render(variables), ticket)
            # Its own greeting and closing still frame the standard words.
            context, own = self.compiled.new_context(variables), self.compiled.blocks
            greeting, closing = (
                "".join(own[name](context)) if name in own and not for_page else ""
                for name in ("greeting", "closing")
            )
        body = load_template(None).render(ticket, long=long, for_page=for_page)
        return _tidied(f"{greeting.strip()}\n\n{body}\n{closing.strip()}", ticket)

    def notes(self, ticket: Ticket) -> list[str]:
        if not self.vintage.cannot_word(ticket):
            return []
        return [
            f"The reply_template {self.source and self.source.name} is older than this kind of "
            "ticket, so the reply has the standard wording. `diceaudit ticket --show-template` "
            "prints one to start from."
        ]

    def words(self, ticket: Ticket) -> Callable[..., str]:
        """`words("page_title", ...)` is the text of that macro: the operator's, or the standard."""
        standard, page = load_template(None), {"long": True, "for_page": True}
        own = standard if self.vintage.cannot_word(ticket) else self
        with self._blamed():
            modules = [t.compiled.make_module(t._variables(ticket) | page) for t in (own, standard)]

        def say(name: str, *arguments: Any) -> str:
            macro = next(getattr(each, name) for each in modules if hasattr(each, name))
            with self._blamed():
                return " ".join(_fitted(macro(*arguments), ticket).split())

        return say

    def _variables(self, ticket: Ticket) -> dict[str, Any]:
        return self.vintage.variables(ticket, ticket.model_dump(exclude=_FOR_THE_AGENT))

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.source is None:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
            raise _refusal(self.source, lines[0] if lines else None, error) from error


def standard_template() -> str:
    """The whole of it in one text, with each claim's wordings as blocks that may be replaced."""
    frame = _PLACE_OF_A_PART.sub(lambda place: _part(place[1]), _part("reply.md.j2"))
    claims = "".join(
        _macros(table, {kind: getattr(claim, attribute) for kind, claim in CLAIMS.items()})
        for table, attribute in _WORDINGS.items()
    )
    return frame.replace(_PLACE_OF_CLAIMS, claims)


def load_template(path: Path | None) -> ReplyTemplate:
    """The standard template, or the operator's, which may extend it under the name `standard`."""
    environment = _environment(standard_template())
    if path is None:
        return ReplyTemplate(environment.get_template("standard"))
    try:
        tree = environment.parse(path.read_text(encoding="utf-8-sig"))
        vintage = Vintage.of(tree)  # First, as compiling folds the tree's constants.
        return ReplyTemplate(environment.from_string(tree), path, vintage)
    except (OSError, UnicodeDecodeError) as error:
        why = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise InputError(
            f"The reply_template {path} cannot be read: {why}. Correct it in the config."
        ) from error
    except TemplateSyntaxError as error:
        raise _refusal(path, error.lineno, error) from error


def _part(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _macros(table: str, wordings: Mapping[str, str]) -> str:
    """A macro for each kind that has such a wording, and a table of them by kind."""
    suffix = "" if table == "claim" else f"_{table}"
    names = {kind: kind + suffix for kind, text in wordings.items() if text}
    macros = (
        f"{{% macro {name}(claim) %}}{{% block claim_{name} scoped %}}\n"
        f"{wordings[kind].rstrip()}\n{{% endblock %}}{{% endmacro %}}\n\n"
        for kind, name in names.items()
    )
    entries = "".join(f'  "{kind}": {name},\n' for kind, name in names.items())
    return f"{''.join(macros)}{{% set {table}_macros = {{\n{entries}}} %}}\n\n"


@cache
def _environment(standard: str) -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=DictLoader({"standard": standard}),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    return environment


def _tidied(text: str, ticket: Ticket) -> str:
    return visible(re.sub(r"\n{3,}", "\n\n", _fitted(text, ticket)).strip()) + "\n"


def _fitted(text: str, ticket: Ticket) -> str:
    """In the words for sessions, if it is about one. Ids stand in code spans, and are left."""
    if not ticket.game.seatless:
        return text
    return re.sub(
        r"(`+).*?\1|[^`]+", lambda m: m[0] if m[1] else wording.in_sessions(m[0]), text, flags=re.S
    )


def _refusal(path: Path, line: int | None, error: Exception) -> InputError:
    return InputError(
        f"{path}{f', line {line}' if line else ''}: the reply template fails: {error}. "
        "`diceaudit ticket --show-template` prints one that works."
    )
