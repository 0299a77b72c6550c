"""The makings of an exact upper limit on how often a sound game is as striking as this one.

Simulation cannot see one game in a million. So each feature gets a limit of its own, and the
least is multiplied by the number of features. For any x, a sound game has a limit of x or less with
chance at most x.

A feature's limit is its exact chance where a recursion gives it. Otherwise it is one over a
likelihood ratio, by Ville's inequality, times the number of places where it could have begun.
Ratios use the rule's roll-by-roll forecast. Under a plain deck they use the long-run shares,
which needs no order or starting place: drawing without replacement only narrows such sums
(Hoeffding's comparison).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import COARSE, rate_log_evidence
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.layout import Layout
from diceaudit.stats.odds.runs import Outcomes
from diceaudit.stats.sums import Whole

SMALLEST = 1e-300
WORTH_REFINING = math.log(1e-3)


@dataclass(frozen=True)
class ScoredRolls:
    """One game's rolls beside the chances that its limits rest on."""

    rule: Rule
    layout: Layout
    outcomes: Outcomes
    forecasts: Floats
    """By roll and outcome; zero where unscored."""
    scored: NDArray[np.bool_]
    """Which rolls have a row in `hits` and in `chances`, which are by outcome."""
    hits: NDArray[np.bool_]
    chances: Floats
    times: Floats
    """How many rolls each row stands for."""

    @classmethod
    def of(cls, rule: Rule, layout: Layout, outcomes: Outcomes, forecasts: Floats) -> Self | None:
        """`forecasts` are by roll and outcome, zero where unscored. None if no roll can be used."""
        rolls, width = forecasts.shape
        came = forecasts[np.arange(rolls), outcomes]
        chances = np.where(came[:, None] > 0, forecasts, 0)
        forecasts = chances
        if exact.has_exact_counts(rule):
            chances = np.tile(rule.target, (rolls, 1))
        scored = np.asarray(chances.any(axis=1))
        if not scored.any():
            return None
        hits = np.eye(width, dtype=np.bool_)[outcomes[scored]]
        times = np.ones(len(hits))
        return cls(rule, layout, outcomes, forecasts, scored, hits, chances[scored], times)

    @classmethod
    def of_counts(cls, rule: Rule, layout: Layout, counts: Whole) -> Self:
        """For a rule whose limits rest on its long-run shares."""
        hits, chances = np.eye(len(counts), dtype=np.bool_), np.tile(rule.target, (len(counts), 1))
        outcomes, scored = np.arange(len(counts), dtype=np.uint8), np.ones(len(counts), np.bool_)
        return cls(rule, layout, outcomes, chances, scored, hits, chances, counts.astype(float))

    @cached_property
    def counts(self) -> Floats:
        """By outcome, like `due`."""
        return np.asarray(self.times @ self.hits)

    @cached_property
    def due(self) -> Floats:
        return np.asarray(self.times @ self.chances)

    @property
    def trials(self) -> int:
        return round(self.times.sum())

    @property
    def has_recursion(self) -> bool:
        """Whether `exact` gives the chances of these rolls."""
        return self.rule.memoryless or (exact.is_exact(self.rule) and self.layout.from_the_start)


def rate_limits(hits: Floats, due: Floats, trials: Floats | int) -> Floats:
    """The log limit for each event coming too often or too seldom, from its sums."""
    tries = np.broadcast_to(np.maximum(trials, 1.0), np.shape(hits))
    return -rate_log_evidence(hits * 1.0, np.minimum(1, due / tries), tries, COARSE)


def log_chance(chance: float) -> float:
    return math.log(max(chance, SMALLEST))
