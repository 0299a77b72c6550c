"""`repeat`: the same sequence of rolls came twice."""

import math

import numpy as np

from diceaudit.stats.odds.bounds import ScoredRolls
from diceaudit.stats.odds.runs import Runs, longest_repeats
from diceaudit.stats.sums import Whole
from diceaudit.tickets.claims.base import (
    STATED,
    ScannedClaim,
)
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.model import Answer, Peers, Roll
from diceaudit.tickets.stored.peers import OtherGames

WORDING = """\
  {% if claim.observed < 2 %}
    **You asked about the same rolls coming again.** No sequence of rolls came twice in this record.
  {% else %}
    {% if claim.borne_out is false %}
      **You asked about the same rolls coming again.** The longest sequence that came twice was
      {{ claim.observed }} rolls{{ ", where you remember %d" % claim.stated if claim.stated }}:
    {% else %}
      {{ agree(claim, "a sequence of %d rolls came twice" % claim.observed) }} That was
    {% endif %}
    {{ span(claim.stretches[0]) }}, and again {{ span(claim.stretches[1]) }}.
    A repeat that long turns up in {{ claim.anywhere | games }}.
  {% endif %}
  {% if claimed and twins == [] %}
    We also searched our other games for a long stretch of the same rolls, and found none.
  {% endif %}
  {% if game.doubled_rolls %}
    The record does show one seat rolling twice running, at roll {{ game.doubled_rolls[0] }}.
  {% elif claimed and game.seats | length > 1 %}
    Nobody rolled twice in one turn.
  {% endif %}
"""
UNANSWERED = """\
  **You asked about the same rolls coming again.**
  {{ no_order() }}
"""


class RepeatClaim(ScannedClaim):
    kind = "repeat"
    pattern = f"(={STATED})?"
    forms = ("repeat",)
    wording, unanswered_wording = WORDING, UNANSWERED
    shown_by_twin = True

    @classmethod
    def lacking(cls, game: ExaminedGame) -> str | None:
        return None if game.layout.ordered else "order"

    @classmethod
    def features(cls, game: ExaminedGame, runs: Runs) -> Whole:
        return longest_repeats(runs.games)[:, :1]

    def measure(self, game: ExaminedGame) -> Answer:
        length, *starts = longest_repeats(game.outcomes[None])[0].tolist()
        return self.found(
            length,
            expected=float(np.median(self.ranks(game).values[1:, 0])),
            stretches=[game.stretch(start, length) for start in starts if length],
            **self.chances(game, 0),
        )

    @classmethod
    def log_limits(cls, rolls: ScoredRolls) -> list[float]:
        """A roll with no forecast counts at the most that its chance could have been."""
        rule, outcomes, came = rolls.rule, rolls.outcomes, rolls.came
        most = np.ones(len(rule.target))
        if rule.deck and rule.on_target:
            stock = rule.dice.ways * rule.deck.copies
            most = np.minimum(1, stock / (stock.sum() - rule.deck.draw + 1))
        length, _, second = longest_repeats(outcomes[None])[0]
        chances = np.where(came > 0, came, most[outcomes])[second : second + length]
        return [float(np.log(chances).sum()) + math.log(max(1, math.comb(len(outcomes), 2)))]

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        length = answer.observed or 0
        return others.whole().count(lambda runs: longest_repeats(runs.games)[:, 0] >= length)

    @classmethod
    def event(cls, answer: Answer, rolls: int) -> str:
        size = int(answer.observed or 0)
        return f"A sequence of {size} rolls came twice" if size > 1 else "No sequence came twice"

    @classmethod
    def highlight(cls, answer: Answer, rolls: list[Roll]) -> tuple[set[int], str]:
        return answer.stretched_over(rolls), "the sequence that came twice"
