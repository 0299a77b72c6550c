"""Whether the interval for an effect holds the truth, at every look."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.sensitivity.tables import markdown
from benchmarks.sensitivity.trial import Trial, runs
from diceaudit.analyses.common.findings import rates
from diceaudit.analyses.common.outcomes import echo_counts, totals_table
from diceaudit.analyses.scoring import score_games
from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import Rule, parse_rule
from diceaudit.rules.replay import replay
from diceaudit.simulation.scene import Scene
from diceaudit.stats.sums import Sums
from diceaudit.stats.tables import Counts
from diceaudit.verdict.memory import USUAL

LOOKS = 20


@dataclass(frozen=True)
class Effect:
    """An event whose odds the defect multiplies by `weight`."""

    label: str
    trial: Trial
    weight: float
    outcome: Callable[[Rolls], np.ndarray]
    """The outcome that would be a hit on each roll, or -1."""
    tallied: Callable[[Rule, Sums], Counts]

    def covered(self, run: int) -> bool:
        rule, games = parse_rule(self.trial.rule), self.trial.history(run)
        daily = self.tallied(rule, score_games(games, rule, USUAL).sums)
        so_far = Counts(*(np.cumsum(part) for part in (daily.hits, daily.expected, daily.trials)))
        reported = rates([self.label] * len(so_far.hits), so_far, USUAL.alpha)
        return all(
            rate.ratio.low <= truth <= rate.ratio.high
            for rate, truth in zip(reported, self._true_ratios(rule, Rolls(games)), strict=True)
        )

    def _true_ratios(self, rule: Rule, rolls: Rolls) -> np.ndarray:
        """By each day's end, the event's real chances summed, over the rule's."""
        outcome = self.outcome(rolls)
        due = replay(rule, rolls).chances[np.arange(len(rolls)), outcome] * (outcome >= 0)
        real = self.weight * due / (1 + (self.weight - 1) * due)
        day = rolls.per_roll(rolls.days - rolls.days.min())
        return np.bincount(day, real).cumsum() / np.bincount(day, due).cumsum()


def _effect(what: str, rule: str, weight: float) -> Effect:
    scene = Scene(race=True, drought_quits=0.3, times=False, faces=False)
    trial = Trial(rule, 10 * LOOKS, f"repeat-weight:weight={weight}", looks=LOOKS, scene=scene)
    if what == "Repeats":
        return Effect(what, trial, weight, _last_outcome, lambda *cohort: echo_counts(*cohort, 1))
    return Effect(
        what,
        replace(trial, defect=f"total-weight:weight={weight}"),
        weight,
        lambda rolls: np.full(len(rolls), 6 - 2),
        lambda *cohort: totals_table(*cohort).cells()[:, 6 - 2],
    )


def _last_outcome(rolls: Rolls) -> np.ndarray:
    return np.where(rolls.rank > 0, np.roll(rolls.totals.astype(int), 1) - 2, -1)


EFFECTS = [
    _effect("Repeats", "balanced", 1),
    _effect("Repeats", "balanced", 0.7),
    _effect("Sixes", "independent", 1.05),
    _effect("Sixes", "colonist-balanced", 2),
]


def coverage_table(scale: float) -> str:
    rows, numbers = [], runs(300, scale)
    for effect in EFFECTS:
        covered = sum(map(effect.covered, numbers))
        rows.append([effect.label, f"`{effect.trial.rule}`", effect.weight, len(numbers), covered])
    return markdown(["Event", "Rule", "True weight", "Histories", "Covered at every look"], rows)
