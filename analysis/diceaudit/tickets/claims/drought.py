"""`drought:6`, `drought:6,8`: some totals stayed away."""

from diceaudit.rules import Rule
from diceaudit.tickets.answer import Trend
from diceaudit.tickets.claims.count import CountClaim
from diceaudit.tickets.claims.run import RunClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked
from diceaudit.tickets.model import AlarmTopic

EVENT = """\
  {% if claim.observed == 0 %}{{ the(claim) }} came on every roll
  {% elif claim.observed == claim.rolls %}there was no {{ named(claim) }} in all {{ of_rolls(claim, claim.rolls) }}
  {% elif claim.borne_out is false %}the longest wait for {{ the(claim) }} was {{ of_rolls(claim, claim.observed) }}
  {% else %}there was no {{ named(claim) }} for {{ of_rolls(claim, claim.observed) }} in a row
  {% endif %}
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {% if 0 < claim.observed < claim.rolls %}
    That was {{ where(claim) }}{{ ", where the record ends" if claim.still_open }}.
  {% endif %}
  {% if long and claim.observed %}
    {% if claim.as_noticed.method != "bound" and claim.observed < claim.rolls %}
      On those very rolls, it stays away in {{ odds(claim.as_noticed) }}, but the wait could have come at any point.
    {% endif %}
    {{ somewhere(claim) }}, a wait that long for {{ the(claim) }} comes in {{ odds(claim.in_full_game or claim.anywhere) }}.
  {% endif %}
"""  # noqa: E501
UNANSWERED = """\
  **You asked about a long wait for {{ "a number" if claim.total is none else the(claim) }}.**
  {{ no_order() }}
"""
TYPICAL = """\
  {% set number = "some number" if claim.total is none else the(claim) %}
  {% if claim.stated %}
    **A wait of {{ claim.stated | counted("roll") }} for {{ number }} is {{ how_rare(claim.odds) }}.**
    The longest is usually about {{ claim.expected | number }}.
  {% else %}
    **In a typical game, the longest wait for {{ number }} is about {{ claim.expected | round | int | counted("roll") }}.**
  {% endif %}
"""  # noqa: E501


class DroughtClaim(RunClaim):
    kind = "drought"
    forms = ("drought:6",)
    forms_with_figure = ("drought:6=20",)
    event, wording, unanswered_wording, typical_wording = EVENT, WORDING, UNANSWERED, TYPICAL
    marked = "the longest wait for {{ the(claim) }}"
    absent, usual_way = True, "few"

    @classmethod
    def trend(cls, game: ExaminedGame, picked: Picked) -> Trend | None:
        counted = CountClaim.counted(game, picked)[2]
        return counted["trend"] if counted["direction"] == "few" else None

    def is_found(self, found: AlarmTopic, rule: Rule) -> bool:
        if found.kind == "count" and self.total is not None:
            return self.agrees_with(found, rule)
        return found.kind == self.kind and found.direction == "few"
