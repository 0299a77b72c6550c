"""Whether there are rolls enough to call dice consistent."""

import numpy as np

from diceaudit.analyses.common.findings import Verdict
from diceaudit.rules import Rule
from diceaudit.stats.intervals import trials_to_exclude_halving_and_doubling
from diceaudit.stats.tables import Counts


def commonest_outcome(rule: Rule, totals: Counts) -> int:
    """The likeliest outcome; of several, such as a die's faces, the one that came most."""
    return int(np.lexsort([-totals.hits, -rule.target])[0])


def rolls_to_a_verdict(rule: Rule, totals: Counts, alpha: float) -> float:
    """About how many more sound rolls would make it `consistent`."""
    return trials_to_exclude_halving_and_doubling(totals[commonest_outcome(rule, totals)], alpha)


def verdict_without_alarm(rule: Rule, totals: Counts, alpha: float) -> Verdict:
    return "insufficient" if rolls_to_a_verdict(rule, totals, alpha) else "consistent"
