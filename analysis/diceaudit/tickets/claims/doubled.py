"""`doubled`: too many rolls repeat the one before, or every roll comes twice."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.bounds import WORTH_REFINING, ScoredRolls, log_chance, rate_limits
from diceaudit.stats.odds.layout import Layout
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.odds.scores import normal_range
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Answer, Peers, Roll
from diceaudit.tickets.claims.base import Asker, trend_of
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.stored.peers import OtherGames

EVENT = """\
  {% if claim.measure == "pairs" %}
    rolls came doubled: {{ claim.observed | number }} of {{ claim.out_of | counted("pair") }} showed one number twice
  {% else %}
    {{ claim.observed | number }} of {{ claim.out_of | counted("roll") }} repeated the one before
  {% endif %}
"""  # noqa: E501
WORDING = """\
  {{ agree(claim, event(claim)) }}
  {{ against_usual(claim) if claim.observed >= claim.low else "The usual is %s." % average(claim.expected) }}
"""  # noqa: E501
UNANSWERED = """\
  **You asked about rolls coming twice.**
  {{ no_order() }}
"""


class DoubledClaim(ScannedClaim):
    kind = "doubled"
    forms = ("doubled",)
    event, wording, unanswered_wording = EVENT, WORDING, UNANSWERED
    marked = "rolls that repeat the one before"

    @classmethod
    def lacking(cls, game: ExaminedGame) -> str | None:
        return None if game.layout.ordered else "order"

    @classmethod
    def features(cls, game: ExaminedGame, runs: Runs) -> Whole:
        again = runs.games[:, 1:] == runs.games[:, :-1]
        return np.column_stack([again[:, each].sum(axis=1) for each in _places(game.layout)])

    def measure(self, game: ExaminedGame) -> Answer:
        ranks = self.ranks(game)
        # Pairs are the better account only where few repeats fall between them.
        paired = ranks.values[0, 1:].tolist()
        in_pairs = max(paired) > max(3, 4 * min(paired)) and ranks.most_striking() > 0
        feature = 1 + int(np.argmax(paired)) if in_pairs else 0
        repeats, sound = int(ranks.values[0, feature]), ranks.values[1:, feature]
        trials, (low, high) = int(_places(game.layout)[feature].sum()), normal_range(sound).tolist()
        return self.found(
            repeats,
            measure="pairs" if in_pairs else "repeats",
            out_of=trials,
            direction="many",
            expected=float(sound.mean()),
            low=low,
            high=high,
            trend=trend_of(repeats, sound.mean(), trials, game.layout.rolls),
            **self.chances(game, feature, _exact(game.rule, feature, repeats, trials)),
        )

    def interest(self, game: ExaminedGame, asker: Asker) -> float:
        due = game.layout.rolls * float(game.rule.target @ game.rule.target)
        return due**0.5 - float(self.features(game, game.alone)[0, 0]) ** 0.5

    @classmethod
    def log_limits(cls, rolls: ScoredRolls) -> Floats:
        outcomes = rolls.outcomes
        places = _places(rolls.layout) & rolls.forecasts[1:].any(axis=1)
        chances = rolls.forecasts[np.arange(1, len(outcomes)), outcomes[:-1]]
        hits, trials = (places & (outcomes[1:] == outcomes[:-1])).sum(axis=1), places.sum(axis=1)
        due = places @ chances
        logs = np.where(hits > due, rate_limits(hits, due, trials), 0)
        for feature in np.flatnonzero(logs < WORTH_REFINING / 2).tolist():
            if chance := _exact(rolls.rule, feature, int(hits[feature]), int(trials[feature])):
                logs[feature] = log_chance(chance)
        return logs

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        def had_it(runs: Runs) -> NDArray[np.bool_]:
            return np.asarray(
                (runs.games[:, 1:] == runs.games[:, :-1]).sum(axis=1) >= (answer.observed or 0)
            )

        return (
            None if answer.measure == "pairs" else others.whole().of_similar_length().count(had_it)
        )

    @classmethod
    def highlight(cls, answer: Answer, rolls: list[Roll]) -> set[int]:
        return {roll.roll for last, roll in pairwise(rolls) if roll.outcome == last.outcome}


def _places(layout: Layout) -> NDArray[np.bool_]:
    """By feature and by roll from the second: all that follow another, then every other one."""
    follows, place = np.diff(layout.indexes) == 1, np.arange(layout.rolls - 1)
    return np.array([follows, follows & (place % 2 == 0), follows & (place % 2 == 1)])


def _exact(rule: Rule, feature: int, repeats: int, trials: int) -> float | None:
    """Pairs that share no roll are independent. So are all of them, if the totals are alike."""
    if rule.memoryless and (feature or np.ptp(rule.target) < 1e-12):
        return exact.binomial_tail(trials, float(rule.target @ rule.target), repeats, few=False)
    return None
