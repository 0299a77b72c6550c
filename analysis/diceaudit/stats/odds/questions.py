"""The calculator: each question checked, then answered exactly or else by simulation.

Simulation is imported only when needed, because it loads a compiler.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from diceaudit.errors import InputError
from diceaudit.rules import Rule, rule_name
from diceaudit.rules.base import Floats
from diceaudit.rules.choice import Chosen, choose, results_under, taken_by
from diceaudit.rules.notation import Extent
from diceaudit.rules.own.function import Weights
from diceaudit.rules.own.loading import as_rule
from diceaudit.sources.pasted import MAX_ROLLS, parse_rolls
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.result import Odds, Sampling, require_whole

MAX_TRIALS = 10**12
USUAL = Sampling()

AnyRule = Rule | str | Weights
Totals = int | str | Iterable[int | str]
"""A result, several, or text such as `1,20`, `113-165`, `15+` or `ship`."""


def throw_odds(
    rule: AnyRule,
    *,
    total: Totals | None = None,
    at_least: int | None = None,
    at_most: int | None = None,
) -> Odds:
    """The chance that one throw shows `total`, or else a result from `at_least` to `at_most`."""
    rule = _memoryless(rule)
    if (total is None) == (at_least is None and at_most is None):
        raise InputError("Ask about either a total, or at-least and at-most.")
    if total is not None:
        return Odds(_choice(rule, total).share)
    if rule.dice.symbols:
        raise InputError(f"The symbols of {rule.dice} have no order. Name them as the total.")
    wanted = _between(at_least, at_most, -MAX_TRIALS)
    return Odds(Chosen(wanted.words, taken_by(rule, wanted), results_under(rule).chances).share)


def drought_odds(
    rule: AnyRule, *, total: Totals, length: int, rolls: int, sampling: Sampling = USUAL
) -> Odds:
    """The chance of `length` or more rolls running without `total`, somewhere in `rolls`.

    The wait at the start of the game counts, and so does one still open at the end.
    """
    rule = _checked(rule, rolls)
    choice = _choice(rule, total)
    require_whole("length", length, 1, MAX_TRIALS)
    chance = exact.run_chance(rule, choice, length, rolls, absent=True)
    if chance is not None:
        return Odds(chance)
    from diceaudit.stats.odds import sampled

    return sampled.drought(rule, choice, length, rolls, sampling)


def streak_odds(
    rule: AnyRule,
    *,
    length: int,
    rolls: int,
    total: Totals | None = None,
    sampling: Sampling = USUAL,
) -> Odds:
    """The chance that `total`, or else any total, comes `length` times running in `rolls`.

    Of several totals, any may carry the run on.
    """
    rule = _checked(rule, rolls)
    choice = None if total is None else _choice(rule, total)
    require_whole("length", length, 1, MAX_TRIALS)
    if choice is None:
        chance = exact.any_streak_chance(rule, length, rolls, results_under(rule).chances)
        if chance is None and not rule.dice.is_plain:
            raise InputError(f"That is too much to work out for {rule.dice}. Name one total.")
    else:
        chance = exact.run_chance(rule, choice, length, rolls, absent=False)
    if chance is not None:
        return Odds(chance)
    from diceaudit.stats.odds import sampled

    return sampled.streak(rule, choice, length, rolls, sampling)


def count_odds(
    rule: AnyRule,
    *,
    total: Totals,
    at_least: int | None = None,
    at_most: int | None = None,
    rolls: int,
    sampling: Sampling = USUAL,
) -> Odds:
    """The chance that `total` comes from `at_least` to `at_most` times in `rolls`."""
    rule = _checked(rule, rolls)
    choice = _choice(rule, total)
    if at_least is None and at_most is None:
        raise InputError("Say how many times, with at-least, at-most or both.")
    counts = _between(at_least, at_most)
    if (possible := counts.holds(np.arange(rolls + 1))).all() or not possible.any():
        return Odds(float(possible.any()))
    if exact.has_exact_counts(rule):
        chances = exact.count_chances(rule, choice, rolls, players=sampling.players)
        return Odds(_within(counts, chances))
    from diceaudit.stats.odds import sampled

    return sampled.count(rule, choice, counts, rolls, sampling)


def mean_error(rule: AnyRule, *, rolls: int, start: int = 1, sampling: Sampling = USUAL) -> Odds:
    """The mean histogram error of `rolls` rolls, of which the first is roll number `start`.

    The error is half the summed distance between each total's share and the rule's target.
    """
    rule = _checked(rule, rolls)
    require_whole("start", start, 1, MAX_ROLLS)
    if exact.has_exact_counts(rule):
        return Odds(exact.mean_error(rule, rolls, start - 1, sampling.players))
    from diceaudit.stats.odds import sampled

    return sampled.mean_error(rule, rolls, start - 1, sampling)


def guess_rate(rule: AnyRule, *, rolls: int, sampling: Sampling = USUAL) -> Odds:
    """How often someone who knows the rule and the game so far names the next total."""
    rule = _checked(rule, rolls)
    if rule.memoryless:
        return Odds(float(results_under(rule).chances.max()))
    rate = exact.guess_rate(rule, rolls, sampling.players)
    if rate is not None:
        return Odds(rate)
    from diceaudit.stats.odds import sampled

    return sampled.guess_rate(rule, rolls, sampling)


def next_odds(rule: AnyRule, *, after: str = "", players: int = 4) -> dict[Any, float]:
    """Each total's exact chance on the next roll, in a game that began with the rolls `after`."""
    rule, players = _checked(rule, 1), Sampling(players=players).players
    if rule.memoryless:
        parse_rolls(after, rule.dice)  # They change nothing, but may show that the rule is wrong.
        found = results_under(rule)
        named = zip(
            rule.dice.symbols or found.results.tolist(), found.chances.tolist(), strict=True
        )
        return {result: chance for result, chance in named if chance}
    from diceaudit.stats.odds.forecasts import chances_after

    return chances_after(rule, after, players)


def event_odds(
    *,
    p: float | str | Sequence[float | str],
    trials: int | Sequence[int],
    at_least: int | None = None,
    at_most: int | None = None,
) -> Odds:
    """The chance that an event happens from `at_least` to `at_most` times in independent `trials`.

    With neither, it is at least once. `p` may be text such as `1/2380` or `5%`. For a mixed pool,
    give a list of chances and a list of trials.
    """
    chances = [_chance_in(each) for each in (p if isinstance(p, list | tuple) else [p])]
    sizes: list[Any] = list(trials) if isinstance(trials, list | tuple) else [trials]
    if len(chances) != len(sizes) or not sizes:
        raise InputError("Give one number of trials for each p.")
    for size in sizes:
        require_whole("trials", size, 1, MAX_TRIALS)
    counts = _between(1 if at_least is None and at_most is None else at_least, at_most)
    if len(sizes) == 1:
        return Odds(_binomial_within(counts, sizes[0], chances[0]))
    require_whole("In a mixed pool, the sum of the trials", sum(sizes), 1, MAX_ROLLS)
    parts = [exact.binomial(n, each, 1 - each) for n, each in zip(sizes, chances, strict=True)]
    return Odds(_within(counts, reduce(np.convolve, parts)))


def _choice(rule: Rule, total: Totals) -> Chosen:
    totals = total if isinstance(total, Iterable) and not isinstance(total, str) else [total]
    return choose(rule, ",".join(map(str, totals)))


def _chance_in(p: Any) -> float:
    try:
        top, *bottom = re.split("/| in ", re.sub("%$", "/100", str(p).strip()), maxsplit=1)
        chance = float(top) / float(re.sub(r",(?=[0-9]{3}\b)", "", bottom[0]) if bottom else 1)
    except (ValueError, ZeroDivisionError):
        chance = math.nan
    if not 0 <= chance <= 1:
        raise InputError(
            f"p must be a chance from 0 to 1, such as 0.002, 0.2% or 1/500, not {p!r}."
        )
    return chance


def _between(at_least: int | None, at_most: int | None, lowest: int = 0) -> Extent:
    if at_least is not None:
        require_whole("at-least", at_least, lowest, MAX_TRIALS)
    if at_most is not None:
        require_whole("at-most", at_most, lowest if at_least is None else at_least, MAX_TRIALS)
    return Extent(at_least, at_most)


def _within(span: Extent, chances: Floats) -> float:
    return float(chances[span.holds(np.arange(len(chances)))].sum() / chances.sum())


def _binomial_within(counts: Extent, trials: int, p: float) -> float:
    """For any number of trials. One tail is taken from another, on their small side."""
    low, end = counts.low or 0, trials + 1 if counts.high is None else counts.high + 1
    upper = low > trials * p or counts.high is None

    def tail(hits: int) -> float:
        """The chance of `hits` or more if `upper`, else of fewer."""
        return exact.binomial_tail(trials, p, hits - (not upper), few=not upper)

    return abs(tail(low) - tail(end))


def _memoryless(rule: AnyRule) -> Rule:
    rule = _checked(rule, 1)
    rule = rule.after_opening or rule
    if not rule.memoryless:
        raise InputError(
            f"Under {rule_name(rule)}, a throw's odds depend on the rolls before it. "
            "Use `odds next` or `odds count`."
        )
    return rule


def _checked(rule: AnyRule, rolls: int) -> Rule:
    require_whole("rolls", rolls, 1, MAX_ROLLS)
    return as_rule(rule)
