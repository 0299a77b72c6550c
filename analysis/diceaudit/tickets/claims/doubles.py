"""`doubles`: one side gets too many doubles, or too few."""

import numpy as np

from diceaudit.rules import Rule
from diceaudit.tickets.answer import Answer, Roll, Whose
from diceaudit.tickets.claims.base import FIGURE, Asker
from diceaudit.tickets.claims.summed import Quantity, SummedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.pool import RollPool, tally
from diceaudit.tickets.model import AlarmTopic

EVENT = """\
  {{ {"mine": "you got", "others": "your opponents got", "table": "the table got"}[claim.whose] }}
  {{ claim.observed | counted("double") }} in {{ claim.rolls | counted("roll") }}
"""
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {{ against_usual(claim) }}
  {% set rest = claim.own if claim.whose == "others" else claim.others %}
  {% if rest %}
    {{ "You" if claim.whose == "others" else "Your opponents" }} got {{ rest.observed | number }}
    in {{ rest.rolls | number }}, where {{ average(rest.expected) }} is usual.
  {% endif %}
"""
UNANSWERED = """\
  **You asked about doubles.**
  {% if claim.lacking == "pairs" %}These dice are not thrown as a pair.
  {% else %}We need to see both dice of each roll, from the start of the game, such as 3+4.
  {% endif %}
"""
TYPICAL = """\
  **Fair dice give a double about 1 roll in {{ claim.details.one_in }}, whoever rolls.**
"""


class DoublesClaim(SummedClaim):
    kind = "doubles"
    pattern = f"(={FIGURE})?"
    forms = ("doubles",)
    event, wording, unanswered_wording, typical_wording = EVENT, WORDING, UNANSWERED, TYPICAL
    marked = "every double"

    def suits(self, rule: Rule) -> bool:
        return rule.dice.has_pairs

    def typical(self, game: ExaminedGame) -> Answer:
        dice = game.rule.dice
        if not dice.has_pairs:
            return self.unanswered(game.rule, "pairs")
        return self.found(None, None, details={"one_in": dice.sides})

    def measures(self, pool: RollPool, asker: Asker) -> list[Quantity] | str:
        if not pool.dice.has_pairs:
            return "pairs"
        if not pool.has_faces.any():
            return "faces"
        scores, usable = pool.doubles(), pool.has_faces & ~pool.shared_openings
        own, others = (usable & pool.side(whose) for whose in ("mine", "others"))
        both = own.any() and others.any()
        sides = {"own": tally(scores[own]), "others": tally(scores[others])} if both else {}
        asked: list[Whose] = ["others", "mine"] if both else [pool.usual_side()]
        return [
            Quantity(
                "doubles",
                whose,
                scores,
                usable & pool.side(whose),
                "few" if whose == "mine" and both else "many",
                fields={} if whose == "table" else sides,
            )
            for whose in ([asker.whose] if asker.whose else asked)
        ]

    def is_found(self, found: AlarmTopic, rule: Rule) -> bool:
        meant = self.direction or ("few" if found.whose == "mine" else "many")
        return (found.kind, found.direction) == (self.kind, meant)

    @classmethod
    def glaring(cls, game: ExaminedGame) -> Answer | None:
        record, rolls = game.table.record, game.table.layout.rolls
        if record.die1 is None or not game.rule.dice.has_pairs:
            return None
        doubles, due = (
            int((np.asarray(record.die1) == record.die2).sum()),
            rolls / game.rule.dice.sides,
        )
        if (doubles - due) ** 2 < 16 * due:
            return None
        return cls().examine(game.table, Asker(whose="table")).but(borne_out=None)

    @classmethod
    def highlight(cls, answer: Answer, rolls: list[Roll]) -> set[int]:
        return {roll.roll for roll in rolls if roll.faces and roll.faces[0] == roll.faces[1]}
