"""`opening`: the other side wins the opening roll. `opening:7`: games open on that total."""

import numpy as np

from diceaudit.rules import Rule
from diceaudit.stats.odds.scores import Scores
from diceaudit.tickets.claims.base import FIGURE, TOTAL, Asker
from diceaudit.tickets.claims.summed import Quantity, SummedClaim
from diceaudit.tickets.game.pool import RollPool

EVENT = """\
  {% set how_often = "%s of %s" % (claim.observed | number, claim.rolls | counted("game")) %}
  {% if claim.measure == "total" %}the first roll was {{ named(claim) }} in {{ how_often }}
  {% elif claim.rolls == 1 %}{{ "somebody else" if claim.observed else "you" }} went first
  {% elif claim.measure == "openings" %}your opponent won the opening roll in {{ how_often }}
  {% else %}somebody else went first in {{ how_often }}
  {% endif %}
"""
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {{ against_usual(claim) if claim.rolls > 1 }}
  {% if claim.measure == "starts" %}This takes it that chance decides who goes first.{% endif %}
"""
UNANSWERED = """\
  **You asked about the opening roll.**
  {% if claim.lacking == "player" %}We need to know which player you were.
  {% else %}This record does not show whose it was, or what.
  {% endif %}
"""


class OpeningClaim(SummedClaim):
    kind = "opening"
    pattern = f"(:{TOTAL})?(={FIGURE})?"
    forms = ("opening",)
    event, wording, unanswered_wording = EVENT, WORDING, UNANSWERED

    def suits(self, rule: Rule) -> bool:
        return super().suits(rule) if self.total else rule.after_opening is not None

    def measures(self, pool: RollPool, asker: Asker) -> list[Quantity] | str:
        first = pool.each(
            lambda batch: (
                (batch.rolls.numbers == 1)
                & batch.rolls.per_roll(
                    batch.rolls.per_game("ordered") & ~batch.rolls.per_game("starts_midway")
                )
            )
        )
        if picked := self.picked(pool.rule):
            whose = asker.whose or "table"
            rolls, scores = first & pool.scored & pool.side(whose), pool.event(picked.mask)
            return [Quantity("total", whose, scores, rolls, picked=picked, when="roll_index = 1")]
        if pool.rollers.any() and not pool.places.any():
            return "player"
        sizes, theirs = pool.table_sizes, pool.side("others")
        rolls = first & (sizes > 1) & (theirs ^ pool.side("mine")) & (pool.rollers > 0)
        scores = Scores.of_event(theirs, 1 - 1 / np.maximum(sizes, 1))
        # Only in backgammon is it known that dice decide. Elsewhere the host may always start.
        by_dice = bool(pool.shared_openings.any())
        rolls &= (sizes == 2) | (not by_dice)  # In a chouette, nobody's chance of opening is known.
        name = "openings" if by_dice else "starts"
        return [Quantity(name, "table", scores, rolls, may_escalate=by_dice, unforecast=True)]
