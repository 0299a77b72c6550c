"""What a ticket asks: the evidence to start from, and what the player claims."""

from dataclasses import dataclass

from diceaudit.errors import InputError
from diceaudit.rules import MAX_SEATS
from diceaudit.tickets.answer import Whose
from diceaudit.tickets.claims.base import Claim
from diceaudit.tickets.model import Source


@dataclass(frozen=True)
class TicketRequest:
    game: str | None = None
    player: str | None = None
    rolls: object = None
    """Text, or a table in memory."""
    counts: str | None = None
    claims: tuple[Claim, ...] = ()
    rule: str | None = None
    seat: int | None = None
    players: int | None = None
    excerpt: bool = False
    whose: Whose | None = None
    dice: str | None = None
    """In their one spelling, such as `d20`."""
    long: bool = False

    def __post_init__(self) -> None:
        stored = self.game is not None or self.player is not None
        sources = stored + (self.rolls is not None) + (self.counts is not None)
        if sources > 1 or not (sources or self.claims):
            raise InputError(
                "Start from one of --game ID, --player ID, --rolls TEXT or --counts TEXT. "
                "Only --game and --player go together. With no record, give a --claim."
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
    def source(self) -> Source:
        if self.game is not None:
            return "game"
        if self.player is not None:
            return "player"
        if self.rolls is not None:
            return "rolls"
        return "none" if self.counts is None else "counts"


def _is_text(value: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in value)
