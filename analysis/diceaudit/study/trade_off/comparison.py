"""Which of two rules does better, allowing for simulation error. Lower is better throughout."""

import math
from collections.abc import Sequence

from diceaudit.study.measures.estimates import Measure
from diceaudit.study.plan import MARGIN, ROUNDING


def clearly_lower(one: Measure, other: Measure) -> bool:
    return one.value + _allowance(one, other) + ROUNDING < other.value


def dominates(one: Sequence[Measure], other: Sequence[Measure]) -> bool:
    """Clearly lower on some measure, and on none higher or too close to call."""
    pairs = list(zip(one, other, strict=True))
    no_worse = all(a.value + _allowance(a, b) <= b.value + ROUNDING for a, b in pairs)
    return no_worse and any(clearly_lower(a, b) for a, b in pairs)


def surely_within(estimate: Measure, limit: float) -> bool:
    return estimate.value + _allowance(estimate) <= limit + ROUNDING


def _allowance(*estimates: Measure) -> float:
    return MARGIN * math.hypot(*(estimate.standard_error or 0.0 for estimate in estimates))
