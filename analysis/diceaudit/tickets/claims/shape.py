"""`shape`: the dice chart looks wrong."""

import math

import numpy as np

from diceaudit import wording
from diceaudit.rules.base import Floats
from diceaudit.stats.histogram_error import histogram_error
from diceaudit.stats.odds.bounds import ScoredRolls
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.sums import Whole
from diceaudit.tickets.claims.base import (
    ScannedClaim,
)
from diceaudit.tickets.game.examined import NORMAL_RANGE, ExaminedGame
from diceaudit.tickets.model import Answer, Peers
from diceaudit.tickets.stored.peers import OtherGames

ERROR_STEPS = 10**9
"""Histogram errors are rounded to whole steps, so that equal errors tie."""

WORDING = """\
  {% if claim.borne_out is false %}
    **You asked about the shape of the dice chart.** This one is no more uneven than most.
  {% else %}
    {{ agree(claim, "the dice chart is " ~ ("more uneven than most" if claim.chance < 0.5 else "no more uneven than most")) }}
  {% endif %}
  To make it perfect, about {{ (claim.observed * game.rolls) | number }} of the
  {{ game.rolls | counted("roll") }} would have to land on other numbers. In a typical game it is
  {{ (claim.expected * game.rolls) | number }}. A chart this uneven comes up in {{ claim.anywhere | games }}.
"""  # noqa: E501


class ShapeClaim(ScannedClaim):
    kind = "shape"
    forms = ("shape",)
    wording = WORDING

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
        target, counts = rolls.rule.target, rolls.hits.sum(axis=0)
        prior = target * len(target)
        mixture = math.lgamma(prior.sum()) - math.lgamma(prior.sum() + counts.sum())
        mixture += sum(
            math.lgamma(a + n) - math.lgamma(a) for a, n in zip(prior, counts, strict=True)
        )
        return [float(np.log(rolls.chances[rolls.hits]).sum()) - mixture]

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        least = (answer.observed or 0) - 1 / ERROR_STEPS
        return others.of_similar_length().count(lambda runs: _errors(game, runs) >= least)

    @classmethod
    def cites_peers(cls, answer: Answer) -> bool:
        return True

    @classmethod
    def event(cls, answer: Answer, rolls: int) -> str:
        misplaced = round((answer.observed or 0) * rolls)
        return f"A perfect chart would need {wording.count(misplaced, 'roll')} moved"


def _errors(game: ExaminedGame, runs: Runs) -> Floats:
    return histogram_error(runs.counts, game.rule.target)
