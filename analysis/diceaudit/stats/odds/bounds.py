"""An exact upper limit on how often a sound game is as striking as this one, however rare that is.

Simulation cannot see one game in a million. Here each feature gets a limit of its own, and the
least is multiplied by the number of features. For any x, a sound game has a limit of x or less with
chance at most x.

A feature's limit is its exact chance where a recursion gives it. Otherwise it is one over a
likelihood ratio, by Ville's inequality, times the number of places where it could have begun.
Ratios use the rule's roll-by-roll forecast. Under a plain deck they use the long-run shares,
which needs no order or starting place: drawing without replacement only narrows such sums
(Hoeffding's comparison).
"""

import math

import numpy as np
from numpy.typing import NDArray

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import COARSE, rate_log_evidence
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.layout import Layout
from diceaudit.stats.odds.runs import Outcomes, longest_repeats

SMALLEST = 1e-300
WORTH_REFINING = math.log(1e-3)


def chance_limit(rule: Rule, layout: Layout, outcomes: Outcomes, forecasts: Floats) -> float | None:
    """`forecasts` are by roll and outcome, zero where unscored. None if nothing can be said."""
    log_limit = log_chance_limit(rule, layout, outcomes, forecasts)
    return None if log_limit is None else max(SMALLEST, math.exp(min(0.0, log_limit)))


def log_chance_limit(
    rule: Rule, layout: Layout, outcomes: Outcomes, forecasts: Floats
) -> float | None:
    """Its logarithm before it is capped at 1, which also puts ordinary games in order."""
    rolls, width = forecasts.shape
    came = forecasts[np.arange(rolls), outcomes]
    chances = np.where(came[:, None] > 0, forecasts, 0)
    if exact.has_exact_counts(rule):
        chances = np.tile(rule.target, (rolls, 1))
    scored = chances.any(axis=1)
    if not scored.any():
        return None
    chances, hits = chances[scored], np.eye(width, dtype=np.bool_)[outcomes[scored]]

    logs: list[Floats | list[float]] = [
        _counts(rule, layout, hits, chances),
        [_shape(rule, hits, chances)],
    ]
    if layout.ordered:
        logs += [_runs(rule, layout, hits, chances, absent=absent) for absent in (True, False)]
        logs.append([_repeat(rule, outcomes, came)])
    if rule.dice.has_robber and len(layout.rollers) > 1:
        theirs = np.array(layout.seats)[scored, None] == layout.rollers
        seven = [7 - rule.dice.lowest]
        logs.append(_rates(hits[:, seven] & theirs, chances[:, seven] * theirs, theirs.sum(axis=0)))
    limits = np.concatenate(logs)
    return float(limits.min()) + math.log(len(limits))


def _rates(hits: NDArray[np.bool_], chances: Floats, trials: Floats) -> Floats:
    """By column, the log limit for the event coming too often or too seldom."""
    trials = np.maximum(trials, 1)
    return -rate_log_evidence(hits.sum(axis=0) * 1.0, chances.sum(axis=0) / trials, trials, COARSE)


def _counts(rule: Rule, layout: Layout, hits: NDArray[np.bool_], chances: Floats) -> Floats:
    logs = _rates(hits, chances, np.full(hits.shape[1], len(hits)))
    outcome = int(logs.argmin())
    if logs[outcome] < WORTH_REFINING and _has_recursion(rule, layout):
        count, spread = hits[:, outcome].sum(), exact.count_chances(rule, outcome, len(hits))
        logs[outcome] = _log(2 * min(spread[count:].sum(), spread[: count + 1].sum()))
    return logs


def _shape(rule: Rule, hits: NDArray[np.bool_], chances: Floats) -> float:
    """The forecast against a Dirichlet mixture, which suits one game better than the audit's."""
    prior, counts = rule.target * len(rule.target), hits.sum(axis=0)
    mixture = math.lgamma(prior.sum()) - math.lgamma(prior.sum() + counts.sum())
    mixture += sum(math.lgamma(a + n) - math.lgamma(a) for a, n in zip(prior, counts, strict=True))
    return float(np.log(chances[hits]).sum()) - mixture


def _repeat(rule: Rule, outcomes: Outcomes, came: Floats) -> float:
    """A roll with no forecast counts at the most that its chance could have been."""
    most = np.ones(len(rule.target))
    if rule.deck and rule.on_target:
        stock = rule.dice.ways * rule.deck.copies
        most = np.minimum(1, stock / (stock.sum() - rule.deck.draw + 1))
    length, _, second = longest_repeats(outcomes[None])[0]
    chances = np.where(came > 0, came, most[outcomes])[second : second + length]
    return float(np.log(chances).sum()) + math.log(max(1, math.comb(len(outcomes), 2)))


def _runs(
    rule: Rule, layout: Layout, hits: NDArray[np.bool_], chances: Floats, *, absent: bool
) -> Floats:
    goes_on = hits != absent
    surprise = -np.log(np.where(goes_on, 1 - chances if absent else chances, 1).clip(SMALLEST))
    logs = math.log(len(hits)) - _largest_run_sums(surprise, goes_on)
    outcome = int(logs.argmin())
    if logs[outcome] < WORTH_REFINING and _has_recursion(rule, layout):
        length = int(_largest_run_sums(goes_on * 1.0, goes_on)[outcome])
        chance = exact.run_chance(rule, outcome, length, len(hits), absent=absent)
        if chance is not None:
            logs[outcome] = _log(chance)
    return logs


def _largest_run_sums(values: Floats, goes_on: NDArray[np.bool_]) -> Floats:
    sums = values.cumsum(axis=0)
    return np.asarray((sums - np.maximum.accumulate(np.where(goes_on, 0, sums))).max(axis=0))


def _has_recursion(rule: Rule, layout: Layout) -> bool:
    return rule.memoryless or (exact.is_exact(rule) and layout.from_the_start)


def _log(chance: float) -> float:
    return math.log(max(chance, SMALLEST))
