"""Whether another rule explains an alarm better than any damage does."""

import numpy as np

from diceaudit.errors import InputError
from diceaudit.rules import Rule, parse_rule
from diceaudit.verdict.cause import kinds
from diceaudit.verdict.cause.accounts import other_rules
from diceaudit.verdict.cause.contest import Entry, rule_gains
from diceaudit.verdict.cause.sample import DamageSample
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.diagnosis.build import build_diagnosis

FITTING = 1.0
"""In nats."""


def a_rule_wins(data: JudgedCohort, sample: DamageSample, entries: list[Entry]) -> bool:
    """Whether the games follow some other rule, more plainly than they show any damage."""
    scattered = [entry.best.gain for entry in entries if entry.kind is kinds.OTHER_MODE]
    damaged = [entry.best.gain for entry in entries if entry.kind is not kinds.OTHER_MODE]
    if not (sample.forbidden.any() or scattered):
        return False
    gains = rule_gains(other_rules(sample), sample)
    # A share that is fitted flatters a known mode by a little, as does a fitted setting.
    fair = gains.max() + 2 * FITTING
    if not (sample.plain_deck and sample.forbidden.any()) and (best := best_rule(data)):
        gains = np.append(gains, rule_gains([best], sample))
        fair = max(fair, gains[-1] - FITTING)
    beyond_luck = gains.max() - np.log(len(gains) / data.alpha)
    return bool(beyond_luck >= max(damaged, default=0) and fair >= max(scattered, default=0))


def best_rule(data: JudgedCohort) -> Rule | None:
    best = build_diagnosis(data).best
    try:
        return parse_rule(best.name) if best else None
    except InputError:  # A mistake that no rule can express.
        return None
