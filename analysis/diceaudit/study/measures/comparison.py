"""Which of two rules does better, allowing for simulation error. Lower is better throughout."""

import math
from collections.abc import Sequence
from typing import Protocol

from diceaudit.study.measures.plan import MARGIN, ROUNDING


class Estimate(Protocol):
    @property
    def value(self) -> float: ...
    @property
    def standard_error(self) -> float | None: ...


def clearly_lower(one: Estimate, other: Estimate) -> bool:
    return one.value + _allowance(one, other) + ROUNDING < other.value


def dominates(one: Sequence[Estimate], other: Sequence[Estimate]) -> bool:
    """Clearly lower on some measure, and on none higher or too close to call."""
    pairs = list(zip(one, other, strict=True))
    no_worse = all(a.value + _allowance(a, b) <= b.value + ROUNDING for a, b in pairs)
    return no_worse and any(clearly_lower(a, b) for a, b in pairs)


def surely_within(estimate: Estimate, limit: float) -> bool:
    return estimate.value + _allowance(estimate) <= limit + ROUNDING


def _allowance(*estimates: Estimate) -> float:
    return MARGIN * math.hypot(*(estimate.standard_error or 0.0 for estimate in estimates))
