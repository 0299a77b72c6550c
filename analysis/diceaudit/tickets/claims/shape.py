"""`shape`: the dice chart looks wrong."""

import math

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.histogram_error import histogram_error
from diceaudit.stats.odds.bounds import ScoredRolls
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.odds.scores import NORMAL_RANGE
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Answer, Peers
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.model import AlarmTopic
from diceaudit.tickets.stored.peers import OtherGames

ERROR_STEPS = 10**9
"""Histogram errors are rounded to whole steps, so that equal errors tie."""

EVENT = """\
  the chart is {{ (claim.observed * claim.rolls) | round | int | counted("roll") }} away from a perfect one
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, "the dice chart is " ~ ("unusually uneven" if claim.odds.value < 0.05
     else "more uneven than most" if claim.chance < 0.4 else "no more uneven than most")) }}
  To make it perfect, about {{ (claim.observed * claim.rolls) | number }} of the
  {{ claim.rolls | counted("roll") }} would have to land on other numbers. Typically it is
  {{ (claim.expected * claim.rolls) | number }}.
"""


class ShapeClaim(ScannedClaim):
    kind = "shape"
    forms = ("shape",)
    event, wording = EVENT, WORDING
    growth = -0.5

    @classmethod
    def features(cls, game: ExaminedGame, runs: Runs) -> Whole:
        return np.rint(_errors(game, runs) * ERROR_STEPS).astype(np.int64)[:, None]

    def measure(self, game: ExaminedGame) -> Answer:
        errors = _errors(game, game.runs)
        low, high = np.quantile(errors[1:], NORMAL_RANGE)
        return self.found(
            round(float(errors[0]), 12),
            expected=float(errors[1:].mean()),
            low=float(low),
            high=float(high),
            **self.chances(game, 0),
        )

    @classmethod
    def log_limits(cls, rolls: ScoredRolls) -> list[float]:
        """The forecast against a Dirichlet mixture, better for one game than the audit's."""
        target, counts = rolls.rule.target, rolls.counts
        prior = target * len(target)
        mixture = math.lgamma(prior.sum()) - math.lgamma(prior.sum() + counts.sum())
        mixture += sum(
            math.lgamma(a + n) - math.lgamma(a) for a, n in zip(prior, counts, strict=True)
        )
        return [float(rolls.times @ np.log(rolls.chances[rolls.hits])) - mixture]

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        least = (answer.observed or 0) - 1 / ERROR_STEPS
        return others.of_similar_length().count(lambda runs: _errors(game, runs) >= least)

    @classmethod
    def cites_peers(cls, answer: Answer) -> bool:
        return True

    def is_found(self, found: AlarmTopic, rule: Rule) -> bool:
        return found.kind == "count"


def _errors(game: ExaminedGame, runs: Runs) -> Floats:
    return histogram_error(runs.counts, game.rule.target)
