"""`trailing`, `trailing:7`: the dice favour whoever is behind."""

from functools import partial

import numpy as np

from diceaudit.rolls.facts import STANDING
from diceaudit.rolls.positions import MOST
from diceaudit.rules import MAX_SEATS
from diceaudit.rules.no_sevens import SEVEN
from diceaudit.stats.sums import Whole
from diceaudit.tickets.claims.base import FIGURE, TOTAL, Asker
from diceaudit.tickets.claims.summed import Quantity, SummedClaim
from diceaudit.tickets.game.picked import Picked
from diceaudit.tickets.game.pool import Mask, RollPool

EVENT = """\
  {% set roller = {"mine": "you were", "others": "an opponent was", "table": "the roller was"}[claim.whose] %}
  {% if claim.measure == "cards" %}
    whoever was last on points got {{ margin(claim.observed) }}, compared with the rest
  {% elif claim.measure == "total" %}
    {{ the(claim) }} came {{ times(claim.observed) }} in the {{ claim.rolls | counted("roll") }} when {{ roller }} behind
  {% else %}
    rolls averaged {{ (claim.observed / claim.rolls) | number(2) }}{{ " pips" if claim.measure == "pips" }} when {{ roller }} behind
  {% endif %}
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {% if claim.measure == "total" %}{{ against_usual(claim) }}
  {% elif claim.measure == "cards" %}That is {{ "outside" if claim.unusual else "within" }} the normal range.
  {% else %}Anything from {{ (claim.low / claim.rolls) | number(2) }} to {{ (claim.high / claim.rolls) | number(2) }} is normal.
  {% endif %}
  {% if claim.details.by_rolls %}We took "behind" to mean having rolled lower so far.{% endif %}
"""  # noqa: E501
UNANSWERED = """\
  **You asked whether the dice favour whoever is behind.**
  This record does not show who was behind at each roll, so we cannot check that.
"""


class TrailingClaim(SummedClaim):
    kind = "trailing"
    pattern = f"(:{TOTAL})?(={FIGURE})?"
    forms = ("trailing",)
    event, wording, unanswered_wording = EVENT, WORDING, UNANSWERED

    def measures(self, pool: RollPool, asker: Asker) -> list[Quantity] | str:
        whose, picked = asker.whose or "table", self.picked(pool.rule)
        marked = pool.where(STANDING, "trailing")
        behind = marked | _behind_on_points(pool)
        by_rolls = not (behind.any() or pool.pays_everybody or pool.seatless or pool.dice.symbols)
        rolls = (_behind_on_rolls(pool) if by_rolls else behind) & pool.scored & pool.side(whose)
        if not rolls.any():
            return "score"
        measure = partial(Quantity, fixed=False, fields={"details": {"by_rolls": int(by_rolls)}})
        if picked is None and not pool.has_robber:
            name, scores = pool.progress()
            return [measure(name, whose, scores, rolls)]
        totals = picked or Picked(pool.rule, (SEVEN,))
        found = [
            measure(
                "total",
                whose,
                pool.event(totals.mask),
                rolls,
                picked=totals,
                obvious=pool.has_robber and totals.outcomes == (SEVEN,),
                when=f"group_{STANDING} = 'trailing'" if marked.any() else None,
            )
        ]
        if picked is None and whose == "table" and pool.playing.any():
            least = np.where(pool.playing, pool.points, MOST).min(axis=1, keepdims=True)
            last = pool.playing & (pool.points == least)
            gap, rolls, per = pool.cards_ahead(last, pool.playing & ~last)
            found.append(measure("cards", whose, gap, rolls, per=per))
        return found


def _behind_on_points(pool: RollPool) -> Mask:
    roller = np.arange(1, MAX_SEATS + 1) == pool.rollers[:, None]
    leader = (pool.points * pool.playing).max(axis=1, keepdims=True)
    return np.asarray((roller & pool.playing & (pool.points < leader)).any(axis=1))


def _behind_on_rolls(pool: RollPool) -> Mask:
    """In a race: the roller's earlier rolls have run lower than the table's."""
    _, scores = pool.progress()
    came = scores.values[np.arange(len(scores)), scores.came]
    luck = np.rint(1000 * (came - (scores.values * scores.chances).sum(axis=1))) * pool.scored
    ordered = pool.each(lambda batch: batch.rolls.per_game("ordered"))[pool.game_of]
    own = _so_far(luck, pool.game_of * (MAX_SEATS + 1) + pool.rollers)
    return np.asarray(
        ordered & (pool.rollers > 0) & (own * pool.table_sizes < _so_far(luck, pool.game_of))
    )


def _so_far(values: np.ndarray, groups: Whole) -> np.ndarray:
    """The sum of the earlier values of each one's group."""
    order = np.argsort(groups, kind="stable")
    before, sums = values[order].cumsum() - values[order], np.empty(len(values))
    sums[order] = before - before[np.searchsorted(groups[order], groups[order])]
    return sums
