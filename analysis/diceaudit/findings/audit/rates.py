"""Counts and test results as findings."""

from collections.abc import Sequence

import numpy as np

from diceaudit.findings.audit.model_evidence import ClassicalTest, Interval, Rate
from diceaudit.stats.classical import ChiSquare
from diceaudit.stats.intervals import binomial_range, chance_interval
from diceaudit.stats.tables import Counts


def rates(labels: Sequence[str], counts: Counts, alpha: float | None) -> list[Rate]:
    """One for each label, from counts without a day axis. With no `alpha` there are no ratios."""
    hits, expected, trials = map(np.atleast_1d, (counts.hits, counts.expected, counts.trials))
    chance = np.minimum(expected / np.maximum(trials, 1), 1)
    low, high = binomial_range(trials, chance)
    ratios: list[Interval | None] = [None] * len(labels)
    if alpha is not None:
        least, most = chance_interval(hits, trials, alpha)
        for row in np.flatnonzero(expected > 0):
            ratios[row] = Interval(
                estimate=hits[row] / expected[row],
                low=least[row] / chance[row],
                high=most[row] / chance[row],
            )
    return [
        Rate(
            label=label,
            trials=round(trials[row]),
            observed=round(hits[row]),
            expected=expected[row],
            low=low[row],
            high=high[row],
            ratio=ratios[row],
        )
        for row, label in enumerate(labels)
    ]


def classical(hypothesis: str, method: str, result: ChiSquare | None) -> ClassicalTest | None:
    if result is None:
        return None
    return ClassicalTest(
        hypothesis=hypothesis,
        method=method,
        statistic=result.statistic,
        degrees_of_freedom=result.degrees_of_freedom,
        p_value=result.p_value,
        sparse=result.sparse,
    )
