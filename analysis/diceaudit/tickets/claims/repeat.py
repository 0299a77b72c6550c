"""`repeat`: the same sequence of rolls came twice."""

import math

import numpy as np

from diceaudit.rules import Rule
from diceaudit.stats.odds.bounds import ScoredRolls
from diceaudit.stats.odds.runs import Runs, longest_repeats
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Answer, Peers
from diceaudit.tickets.claims.base import STATED, Asker
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.model import AlarmTopic
from diceaudit.tickets.stored.peers import OtherGames

EVENT = """\
  {% if claim.observed < 2 %}no sequence of rolls came twice
  {% elif claim.borne_out is false %}the longest sequence that came twice was {{ claim.observed }} rolls
  {% else %}a sequence of {{ claim.observed }} rolls came twice
  {% endif %}
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {% if claim.observed > 1 %}That was {{ where(claim) }}, and again {{ span(claim.stretches[1]) }}.{% endif %}

  {% if claimed and twins == [] %}No other game of ours shares a long stretch with it.{% endif %}

  {% if game.doubled_rolls %}
    The record does show one seat rolling twice running, at roll {{ game.doubled_rolls[0] }}.
  {% elif long and claimed and game.seats | length > 1 %}
    Nobody rolled twice in one turn.
  {% endif %}
"""  # noqa: E501
UNANSWERED = """\
  **You asked about the same rolls coming again.**
  {{ no_order() }}
"""


class RepeatClaim(ScannedClaim):
    kind = "repeat"
    pattern = f"(={STATED})?"
    forms = ("repeat",)
    event, wording, unanswered_wording = EVENT, WORDING, UNANSWERED
    marked = "the sequence that came twice"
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

    def rarity(self, game: ExaminedGame, asker: Asker) -> tuple[float, ...]:
        return (self.interest(game, asker),)

    @classmethod
    def log_limits(cls, rolls: ScoredRolls) -> list[float]:
        """A roll with no forecast counts at the most that its chance could have been."""
        rule, outcomes = rolls.rule, rolls.outcomes
        came = rolls.forecasts[np.arange(len(outcomes)), outcomes]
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

    def is_found(self, found: AlarmTopic, rule: Rule) -> bool:
        return found.kind in ("repeat", "doubled") and found.direction == "many"
