"""What a ticket asks: the evidence to start from, and what the player claims."""

import re
from dataclasses import dataclass
from typing import Literal, cast, get_args

from diceaudit.errors import InputError, did_you_mean
from diceaudit.rules import MAX_SEATS

Kind = Literal["drought", "streak", "count", "sevens", "shape", "repeat", "luck"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ABOUT_A_TOTAL, ABOUT_A_SEAT = ("drought", "streak", "count"), ("sevens", "luck")
FORMS = (
    "The claims are drought:T, streak, streak:T, count:T, sevens, shape, repeat and luck, where T "
    "is a total. Add the player's own figure as in drought:6=20, count:7=18, count:7=many or "
    "count:7=few, or a seat as in sevens:2 and luck:2."
)
_CLAIM = re.compile(r"([a-z]+)(?::([0-9]{1,9}))?(?:=([0-9]{1,9}|many|few))?")


@dataclass(frozen=True)
class Claim:
    kind: Kind
    total: int | None = None
    seat: int | None = None
    stated: int | None = None
    """The length or the count that the player gave."""
    direction: Literal["many", "few"] | None = None


def parse_claim(text: str) -> Claim:
    written = "".join(text.split()).lower()
    name = re.split("[:=]", written)[0]
    if name not in KINDS:
        raise InputError(f"There is no claim {text[:40]!r}.{did_you_mean(name, KINDS)} {FORMS}")
    match = _CLAIM.fullmatch(written)
    about, figure = (match[2], match[3]) if match else (None, None)
    worded = figure in ("many", "few")
    if (
        not match
        or (about and name not in (*ABOUT_A_TOTAL, *ABOUT_A_SEAT))
        or (figure and name not in (*ABOUT_A_TOTAL, "repeat"))
        or (worded and name != "count")
        or (figure and name == "count" and not about)
    ):
        raise InputError(f"The claim {text[:40]!r} is not understood. {FORMS}")
    return Claim(
        name,
        total=int(about) if about and name in ABOUT_A_TOTAL else None,
        seat=int(about) if about and name in ABOUT_A_SEAT else None,
        stated=int(figure) if figure and not worded else None,
        direction=cast(Literal["many", "few"], figure) if worded else None,
    )


@dataclass(frozen=True)
class TicketRequest:
    game: str | None = None
    player: str | None = None
    rolls: str | None = None
    counts: str | None = None
    claims: tuple[Claim, ...] = ()
    rule: str | None = None
    seat: int | None = None
    players: int | None = None
    excerpt: bool = False

    def __post_init__(self) -> None:
        stored = self.game is not None or self.player is not None
        if stored + (self.rolls is not None) + (self.counts is not None) != 1:
            raise InputError(
                "Start from one of --game ID, --player ID, --rolls TEXT or --counts TEXT. "
                "Only --game and --player go together."
            )
        if stored and (self.excerpt or self.players is not None):
            raise InputError("--excerpt and --players describe pasted --rolls or --counts only.")
        if self.seat is not None and self.player is not None:
            raise InputError("Give --seat or --player, not both: the record has the player's seat.")
        for name, value in (("seat", self.seat), ("players", self.players)):
            if value is not None and not 1 <= value <= MAX_SEATS:
                raise InputError(f"--{name} must be from 1 to {MAX_SEATS}, not {value}.")
        for name, text in (("game", self.game), ("player", self.player)):
            if text is not None and not (text and _is_text(text)):
                raise InputError(f"--{name} is empty or not valid text. Give the id as recorded.")

    @property
    def source(self) -> Literal["game", "player", "rolls", "counts"]:
        if self.game is not None:
            return "game"
        if self.player is not None:
            return "player"
        return "counts" if self.rolls is None else "rolls"


def _is_text(value: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in value)
