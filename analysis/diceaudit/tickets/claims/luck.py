"""`luck`, `luck:2`: the dice paid a seat too few cards."""

import math

from diceaudit.rules import Rule
from diceaudit.stats.odds.scores import at_least_once
from diceaudit.tickets.answer import Answer, Chance
from diceaudit.tickets.claims.base import SEAT, UNUSUAL, Asker, Claim, about
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.income import shortfall_score

EVENT = """\
  {{ who(claim.seat) }} received {{ margin(claim.details.received - claim.details.expected | round) }}
"""  # noqa: E501
WORDING = """\
  {% set paid = income | selectattr("seat", "eq", claim.seat) | first %}
  {{ agree(claim, event(claim)) }}
  The dice paid {{ paid.received }}, where {{ "your" if claim.seat == seat else "that seat's" }}
  buildings would bring in {{ paid.expected | number }} on average.
  {% if paid.blocked %}Separately, the robber blocked {{ paid.blocked | counted("card") }}.{% endif %}

  {% if long %}
    With the same buildings, the dice pay less in {{ odds(claim.anywhere) }}.
    {% for other in income if claimed and other.seat != claim.seat %}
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
    event, wording, unanswered_wording = EVENT, WORDING, UNANSWERED
    of_table = charts_income = True

    @classmethod
    def lacking(cls, game: ExaminedGame) -> str | None:
        return "board" if game.record.positions is None else None

    def suits(self, rule: Rule) -> bool:
        return rule.dice.has_robber

    def answer(self, game: ExaminedGame, asker: Asker) -> Answer:
        """About the seat in the claim, else the player's own, else the one that fared worst."""
        income, named = game.income, self.seat or asker.place
        paid = income and income.seats.get(named or income.unluckiest)
        if not income or not paid:
            return self.unanswered(game.rule, "board")
        worse = game.share(math.ceil(paid.share_doing_worse * (game.sound_games + 1)))
        # Any seat might have written about one game. A history is the player's own.
        seats = 1 if asker.of_history else len(income.seats)
        striking = Chance.of(at_least_once(worse.value, seats), False) if seats > 1 else worse
        unusual = paid.received < paid.expected and (worse if named else striking).value < UNUSUAL
        return self.found(
            paid.received - paid.expected,
            worse,
            seat=paid.seat,
            unusual=unusual,
            borne_out=unusual,
            equally_striking=striking,
            details={"received": paid.received, "expected": paid.expected},
        )

    def interest(self, game: ExaminedGame, asker: Asker) -> float:
        return shortfall_score(game.rule, game.record, self.seat or asker.place or 1)

    @classmethod
    def unprompted(cls, game: ExaminedGame, asker: Asker) -> Answer | None:
        table = game.table
        known = table.income and asker.place in table.income.seats
        return about(cls().answer(table, asker), table) if known else None
