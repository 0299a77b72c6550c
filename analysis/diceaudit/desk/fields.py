"""A request's fields, which are the columns of a batch row, and what the desk calls them."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, create_model

from diceaudit.desk.limits import MOST_CLAIMS, MOST_ID_CHARACTERS
from diceaudit.errors import InputError
from diceaudit.tickets.intake.arguments import read_request
from diceaudit.tickets.intake.batch import ALIASES, COLUMNS, BatchRow, row_arguments
from diceaudit.tickets.intake.request import TicketRequest

EXAMPLE: dict[str, Any] = {"rolls": "6 8 7 7 7 7 5 9", "claim": "streak:7", "rule": "independent"}

_Short = Annotated[str, Field(max_length=MOST_ID_CHARACTERS)]


class DeskField(NamedTuple):
    label: str
    meaning: str
    takes: Any = _Short | int
    """In JSON. Text always does, as it would in a cell."""


_DESCRIBED = {
    "ticket": DeskField("Reference", "Your own reference. It does not change the answer."),
    "game": DeskField("Game", "The id of a stored game."),
    "player": DeskField("Player", "A player's id: all their games, or who complains of `game`."),
    "rolls": DeskField(
        "Rolls",
        "Totals or faces in order: `6 8 3+4`, or `[6, 8, [3, 4]]`.",
        str | list[int | str | list[int]],
    ),
    "counts": DeskField("Counts", "How often each total came, lowest first.", str | list[int]),
    "claim": DeskField(
        "Claims",
        f"Up to {MOST_CLAIMS}, such as `drought:6=20`: a list, or text with spaces between.",
        _Short | list[_Short],
    ),
    "rule": DeskField("Rule", "The dice rule by name, such as `balanced`. Never a file.", _Short),
    "seat": DeskField("Seat", "The seat of the player who complains."),
    "players": DeskField("Players at the table", "How many took turns in the pasted rolls."),
    "excerpt": DeskField("Starts mid-game", "The paste may start mid-game.", bool | _Short | int),
    "whose": DeskField("Whose rolls", "`mine`, `table` or `others`.", _Short),
    "die": DeskField("Die", "Which die the claim is about, such as `d20`.", _Short),
    "long": DeskField("Long reply", "Give the full text as `reply`.", bool | _Short | int),
}
FIELDS = {name: _DESCRIBED.get(name, DeskField(name.title(), "As in a batch.")) for name in COLUMNS}


def _declared(name: str, field: DeskField) -> Any:
    names = AliasChoices(name, *(alias for alias, column in ALIASES.items() if column == name))
    return field.takes | None, Field(None, description=field.meaning, validation_alias=names)


TicketQuestion: type[BaseModel] = create_model(
    "TicketQuestion",
    __config__=ConfigDict(extra="forbid", strict=True, json_schema_extra={"examples": [EXAMPLE]}),
    __doc__="The columns of a batch row. Blank and null are the same as left out.",
    **{name: _declared(name, field) for name, field in FIELDS.items()},
)


def to_request(given: dict[str, Any]) -> TicketRequest:
    """From a `TicketQuestion` as a dict, by the same way as a batch row."""
    # Only `read_request` can tell a list's symbols and pairs apart.
    listed = {"rolls": given["rolls"]} if isinstance(given.get("rolls"), list) else {}
    cells = {name: cell for name, value in given.items() if (cell := _cell(value))}
    arguments = row_arguments(BatchRow(0, cells, False), None) | listed
    if (claims := len(arguments["claims"])) > MOST_CLAIMS:
        raise InputError(
            f"That is {claims} claims, and the desk takes {MOST_CLAIMS} at once. Ask in parts."
        )
    return read_request(**arguments)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return " ".join("".join(str(item).split()) for item in value)
    return "" if value is None else str(value).strip()


# What is in quotes was typed by somebody, and is left alone.
_FLAG = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|(?<![\w-])--([a-z]+)(?:\s(?:ID|N|TEXT|RULE)\b)?""")


def without_flags(message: str, for_page: bool) -> str:
    """A message of the command's, with each of its options named as a field."""

    def named(found: re.Match[str]) -> str:
        if found[1] not in FIELDS:
            return found[0]
        return f"“{FIELDS[found[1]].label}”" if for_page else f"`{found[1]}`"

    return _FLAG.sub(named, message)


def field_at_fault(message: str, given: dict[str, Any]) -> str | None:
    """The first of the filled fields that the message speaks of."""
    filled = {name.removesuffix("s"): name for name in sorted(given, reverse=True) if given[name]}
    words = re.findall("[a-z]+", message.lower())
    named = (word if given.get(word) else filled.get(word.removesuffix("s")) for word in words)
    return next(filter(None, named), None)
