"""Do rolls favour anyone in cards?

Let d be a score less its forecast mean, so that |d| ≤ B. For |λ|B < 1, with
ψ = −(log(1 − |λ|B) + |λ|B) / B², exp(λd − ψd²) ≤ 1 + λd. Its mean is therefore at most one under
the rule, and at most exp(λδ) where d truly averages δ. The first gives an e-value, and the second
an interval for δ.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats import evalues
from diceaudit.stats.checks import Checks, Name, Rates
from diceaudit.stats.sums import Sums, Whole
from diceaudit.stats.tables import Counts, event_counts
from diceaudit.tallies.benefit import (
    BOUND,
    CARD,
    EXPECTED,
    OBSERVED,
    SCORE_SUMS,
    SCORES,
    SQUARES,
    TRIALS,
)

SCORE_NAMES: dict[str, Name] = {
    "roller": ("cards-to-roller", "cards to the roller"),
    "leader": ("cards-to-leader", "cards to the leader on points"),
    "trailer": ("cards-to-trailer", "cards to the last on points"),
    "discards": ("cards-discarded", "cards lost to sevens from big hands"),
}
HAND_NAMES: list[Name] = [
    ("sevens-no-big-hand", "sevens while no hand is over the limit"),
    ("sevens-big-hand", "sevens while a hand is over the limit"),
]
SCORES_SHARE, HANDS_SHARE, GROUPS_SHARE = 0.55, 0.2, 0.25

_STAKES = np.geomspace(0.001, 0.9, 18)
_BETS = np.concatenate([-_STAKES, _STAKES]) / BOUND
_COSTS = np.tile(-(np.log1p(-_STAKES) + _STAKES), 2) / BOUND**2
_PRIOR = np.full(len(_BETS), 1 / len(_BETS))


@dataclass(frozen=True)
class Scores(Checks):
    """Does a bounded score run above or below its forecast?"""

    sums: Whole
    """By [day, check, sum], as `tallies.benefit` gives them."""
    kind = "score"

    def summary(self, days: slice = slice(None)) -> Counts:
        sums = self.sums[days].sum(axis=0, dtype=np.float64)
        return Counts(sums[:, OBSERVED] / CARD, sums[:, EXPECTED] / CARD, sums[:, TRIALS])

    def log_paths(self) -> Floats:
        return evalues.mix_over_starts(np.ascontiguousarray(_log_factors(self.sums)), _PRIOR)

    def log_windows(self, check: int, last_day: int) -> Floats:
        return evalues.log_windows(_log_factors(self.sums[: last_day + 1, check]), _PRIOR)


def excess_interval(sums: Whole, alpha: float) -> tuple[float, float, float]:
    """A score's mean excess over its forecast, then bounds on it that hold at every look."""
    trials, factors = float(sums[TRIALS]), _log_factors(sums) + np.log(_PRIOR)
    estimate = float(sums[OBSERVED] - sums[EXPECTED]) / CARD / trials

    def beyond(excess: float) -> float:
        return float(evalues.log_sum(factors - _BETS * trials * excess) + np.log(alpha))

    low, high = (
        brentq(beyond, estimate, end, xtol=1e-13) if beyond(end) > 0 else end
        for end in (-BOUND, BOUND)
    )
    return estimate, low, high


def score_sums(sums: Sums) -> Whole:
    """By [day, score, sum]."""
    return sums.arrays.get("benefit", np.zeros((len(sums.days), len(SCORES), SCORE_SUMS), np.int64))


def benefit_checks(rule: Rule, sums: Sums) -> list[Checks]:
    """All but the groups' scores, for which `GROUPS_SHARE` is left."""
    checks: list[Checks] = [
        Scores(SCORES_SHARE, [SCORE_NAMES[score] for score in SCORES], score_sums(sums))
    ]
    if rule.dice.has_robber:
        checks.append(Rates(HANDS_SHARE, HAND_NAMES, event_counts(sums, "sevens_by_hands", 2)))
    return checks


def _log_factors(sums: Whole) -> Floats:
    excess = (sums[..., OBSERVED] - sums[..., EXPECTED]) / CARD
    return np.asarray(excess[..., None] * _BETS - sums[..., SQUARES, None] / CARD * _COSTS)
