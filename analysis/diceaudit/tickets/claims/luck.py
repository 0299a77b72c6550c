"""`luck`, `luck:2`: the dice paid a seat too few cards."""

import math

from diceaudit.tickets.claims.base import (
    SEAT,
    Claim,
)
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.model import Answer, Chance

UNLUCKY = 0.4
"""A seat was unlucky if fewer than this share of players do worse."""

WORDING = """\
  {% set paid = income | selectattr("seat", "eq", claim.seat) | first %}
  {% set shown = "%s received %s" % (who(claim.seat), margin(paid.received - paid.expected | round) | trim) %}
  {% if claim.borne_out is false %}
    **You asked about luck with cards.** Over the whole game, {{ shown }}.
  {% else %}
    {{ agree(claim, shown) if claim.seat == seat else "**%s.**" % (shown | capitalised) }}
  {% endif %}
  The dice paid {{ paid.received }}, where {{ "your" if claim.seat == seat else "that seat's" }}
  buildings would bring in {{ paid.expected | number }} on average.
  With the same buildings, {{ claim.chance | one_in("player") }}
  {{ "do" if claim.chance | in_tenths else "does" }} worse.
  {% if paid.blocked %}Separately, the robber blocked {{ paid.blocked | counted("card") }}.{% endif %}

  {% if claimed %}
    {% for other in income if other.seat != claim.seat %}
      {{ who(other.seat) | capitalised }} received {{ margin(other.received - other.expected | round) }}.
    {% endfor %}
  {% endif %}
"""  # noqa: E501
UNANSWERED = """\
  **You asked about luck with cards.**
  This record does not show the board, so what the dice paid is unavailable.
"""


class LuckClaim(Claim):
    kind = "luck"
    pattern = f"(:{SEAT})?"
    forms = ("luck",)
    forms_with_seat = ("luck:2",)
    wording, unanswered_wording = WORDING, UNANSWERED
    charts_income = True

    def answer(self, game: ExaminedGame, own_seat: int | None) -> Answer:
        """About the seat in the claim, else the player's own, else the one that fared worst."""
        income = game.income
        paid = income and income.seats.get(self.seat or own_seat or income.unluckiest)
        if not income or not paid:
            return self.unanswered("board")
        shortfall = paid.expected - paid.received
        worse = game.share(math.ceil(paid.share_doing_worse * (game.sound_games + 1)))
        return self.found(
            -shortfall,
            worse,
            seat=paid.seat,
            borne_out=bool(shortfall >= 1 and worse.value < UNLUCKY),
            equally_striking=Chance(value=min(1, worse.value * len(income.seats)), method="bound"),
        )

    @classmethod
    def unprompted(cls, game: ExaminedGame, own_seat: int | None) -> Answer | None:
        known = game.income and own_seat in game.income.seats
        return cls().answer(game, own_seat) if known else None
