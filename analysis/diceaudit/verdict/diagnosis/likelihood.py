"""Likelihood ratios of rival rules on a sample of games, carried past impossible rolls."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.replay import UNSCORED, Replay, replay
from diceaudit.stats.evalues import log_sum

FLOOR = 1e-6
"""The chance that stands in for zero, so that rules which both forbid something can be ranked."""
HOPELESS = 40
"""A rival this many nats behind on part of the sample is not scored on the rest."""
_FIRST_LOOK = 60


class Score(NamedTuple):
    log_ratio: float
    impossible_rolls: int


class FittedSetting(NamedTuple):
    name: str
    estimate: float
    low: float
    high: float
    in_label: bool = False


@dataclass(frozen=True)
class Candidate:
    name: str
    kind: str
    label: str
    score: Score
    rule: Rule | None = None
    """None for a mistake that no rule can express."""
    setting: FittedSetting | None = None
    penalty: float = 0.0
    """In nats, for having been picked from many."""
    misfit: bool = False
    """The rolls plainly contradict it, however well it ranks."""

    @property
    def merit(self) -> float:
        return self.score.log_ratio - self.penalty


@dataclass(frozen=True)
class RivalSample:
    declared: Rule
    games: pa.Table

    @cached_property
    def rolls(self) -> Rolls:
        return Rolls(self.games)

    @cached_property
    def replayed(self) -> Replay:
        return replay(self.declared, self.rolls, chances=False, past_impossible=True)

    @cached_property
    def _log_likelihoods(self) -> Floats:
        return np.log(np.maximum(self.replayed.likelihoods, FLOOR))

    def score_chances(self, likelihoods: Floats, known: np.ndarray | bool = True) -> Score:
        """Over the rolls that both the rival and the declared rule can forecast."""
        both = known & (self.replayed.status != UNSCORED)
        ratios = np.log(np.maximum(likelihoods[both], FLOOR)) - self._log_likelihoods[both]
        return Score(float(ratios.sum()), int((likelihoods[both] == 0).sum()))

    def score(self, rival: Rule) -> Score:
        other = replay(rival, self.rolls, chances=False, past_impossible=True)
        return self.score_chances(other.likelihoods, other.status != UNSCORED)

    def race(self, rivals: Iterable[Rule]) -> dict[Rule, Score]:
        """The scores of those that stay in the running as more of the sample is read."""
        running, games = list(rivals), _FIRST_LOOK
        while games < len(self.games) and len(running) > 1:
            part = RivalSample(self.declared, self.games.slice(0, games))
            ratios = [part.score(rival).log_ratio for rival in running]
            running = [
                r for r, x in zip(running, ratios, strict=True) if x > max(ratios) - HOPELESS
            ]
            games *= 5
        return {rival: self.score(rival) for rival in running}


def plausible(log_likelihoods: Floats, alpha: float, tried: int | None = None) -> np.ndarray:
    """Which settings an even mixture over the `tried` ones does not beat by 1/alpha."""
    mixture = log_sum(log_likelihoods) - np.log(tried or len(log_likelihoods))
    return np.asarray(log_likelihoods >= mixture + np.log(alpha))
