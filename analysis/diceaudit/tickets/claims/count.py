"""`count:7`, `count:1,20`: some totals came too often, or too seldom."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diceaudit.rules.base import Floats
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.bounds import WORTH_REFINING, ScoredRolls, log_chance, rate_limits
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.odds.scores import normal_range
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Answer, Peers, Roll
from diceaudit.tickets.claims.base import FIGURE, TOTAL, UNCOMMON, UNUSUAL, Asker, trend_of
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.claims.summed import Quantity, SummedClaim, bears_out, furthest_total
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked
from diceaudit.tickets.game.pool import RollPool
from diceaudit.tickets.stored.peers import OtherGames

EVENT = """\
  {{ the(claim) }} {{ "came " ~ times(claim.observed) if claim.observed else "never came" }}
  in {{ of_rolls(claim, claim.rolls) }}
"""
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {{ against_usual(claim) }}
  {% if long and claim.anywhere.value < 0.3 %}
    For {{ named(claim) }} alone, that {{ "many" if claim.direction == "many" else "few" }} comes in {{ odds(claim.anywhere, unit_of(claim)) }}.
  {% endif %}
"""  # noqa: E501
UNANSWERED = """\
  **You asked how often {{ "a number" if claim.total is none else the(claim) }} came.**
  Our records do not show enough of your games to say.
"""
TYPICAL = """\
  {% set share = "%s of throws come to %s." % (claim.details.share | percent(1), named(claim)) %}
  {% if claim.odds %}
    **A count of {{ claim.stated | number }} for {{ the(claim) }} in one game is {{ how_rare(claim.odds) }}.** {{ share }}
  {% else %}**{{ share }}**
  {% endif %}
  In {{ claim.rolls | counted("roll") }}, {{ normal(claim) }}.
"""  # noqa: E501


class CountClaim(ScannedClaim, SummedClaim):
    kind = "count"
    pattern = f"(:{TOTAL}(={FIGURE})?)?"
    forms = ("count:7",)
    forms_with_figure = ("count:7=18", "count:1,20=many", "count:1-3=few")
    event, wording, unanswered_wording, typical_wording = EVENT, WORDING, UNANSWERED, TYPICAL
    usual_way = None
    marked = "every {{ named(claim) }}"

    @classmethod
    def features(cls, game: ExaminedGame, runs: Runs) -> Whole:
        """Each total coming often, then each coming seldom."""
        return np.hstack([runs.counts, -runs.counts])

    @classmethod
    def families(cls, game: ExaminedGame, sets: NDArray[np.bool_] | None) -> Whole:
        alike = game.alike(sets)
        return np.append(alike, -1 - alike)

    def measure(self, game: ExaminedGame) -> Answer:
        picked = self.picked(game.rule)
        if picked is None:
            picked = Picked(game.rule, (self.ranks(game).most_striking() % len(game.rule.target),))
        return self._ranked(game, picked)

    def typical(self, game: ExaminedGame) -> Answer:
        picked = self.picked(game.rule)
        if picked is None:
            return super().typical(game)
        if (self.stated or 0) > game.layout.rolls:  # It is out of more rolls than a game has.
            return replace(self, stated=None).typical(game)
        found = self._ranked(game, picked, self.stated or 0)
        found = found.but(observed=None, trend=None, details={"share": picked.chosen.share})
        unstated = dict.fromkeys(("chance", "anywhere", "equally_striking", "odds", "direction"))
        return found.but(**unstated) if self.stated is None else found

    def _ranked(self, game: ExaminedGame, picked: Picked, supposed: int | None = None) -> Answer:
        count, value, fields = self.counted(game, picked, supposed)
        few, columns = fields["direction"] == "few", self.ranks(game, picked).values.shape[1] // 2
        signed = None if supposed is None else -count if few else count
        chances = self.chances(game, picked.column + columns * few, value, picked, signed)
        return self.found(count, **fields, **chances)

    @staticmethod
    def counted(
        game: ExaminedGame, picked: Picked, supposed: int | None = None
    ) -> tuple[int, float | None, dict[str, Any]]:
        """The count, its exact chance if that is known, and the answer's other fields."""
        rule, layout = game.rule, game.layout
        counts = game.runs.counts[:, picked.mask].sum(axis=1)
        count = int(counts[0]) if supposed is None else supposed
        expected = layout.rolls * picked.chosen.share if rule.on_target else counts[1:].mean()
        few, value = bool(count < expected), None
        if game.has_exact_counts and (rule.memoryless or layout.from_the_start):
            value = exact.count_tail(
                rule, picked.chosen, layout.rolls, count, few=few, players=layout.players
            )
        low, high = game.normal_counts[:, picked.outcomes[0]]
        if picked.several:
            low, high = normal_range(counts[1:])
        trend = trend_of(count, expected, layout.rolls, layout.rolls, outcomes=picked.outcomes)
        figures = {"expected": float(expected), "low": int(low), "high": int(high), "trend": trend}
        return count, value, picked.naming | figures | {"direction": "few" if few else "many"}

    def is_unusual(self, answer: Answer) -> bool:
        if self.total is None:
            return super().is_unusual(answer)
        inside = (answer.low or 0) <= (answer.observed or 0) <= (answer.high or 0)
        return not inside and (answer.chance or 0) < UNUSUAL

    def borne_out(self, answer: Answer) -> bool | None:
        return bears_out(self, answer.observed or 0, answer.expected or 0, answer.unusual)

    def measures(self, pool: RollPool, asker: Asker) -> list[Quantity] | str:
        whose = asker.whose or pool.usual_side()
        rolls = pool.side(whose) & pool.scored
        picked = self.picked(pool.rule) or furthest_total(pool, rolls, pool.rule.on_target)
        scores, spread = pool.event(picked.mask), pool.count_spread(picked.mask, rolls)
        return [Quantity("total", whose, scores, rolls, None, picked, known_spread=spread, when="")]

    @classmethod
    def log_limits(cls, rolls: ScoredRolls) -> Floats:
        logs = rate_limits(rolls.counts, rolls.due, rolls.trials)
        outcome = int(logs.argmin())
        if logs[outcome] < WORTH_REFINING and rolls.has_recursion:
            count, few = int(rolls.counts[outcome]), rolls.counts[outcome] < rolls.due[outcome]
            tail = exact.count_tail(rolls.rule, outcome, rolls.trials, count, few=bool(few))
            logs[outcome] = log_chance(2 * tail)
        return logs

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        outcomes, count = list(answer.outcomes), answer.observed or 0
        sign = 1 if answer.direction == "many" else -1
        return others.of_similar_length().count(
            lambda runs: sign * (runs.counts[:, outcomes].sum(axis=1) - count) >= 0
        )

    @classmethod
    def cites_peers(cls, answer: Answer) -> bool:
        return (answer.chance or 0) < UNCOMMON

    @classmethod
    def highlight(cls, answer: Answer, rolls: list[Roll]) -> set[int]:
        return {roll.roll for roll in rolls if roll.outcome in answer.outcomes}
