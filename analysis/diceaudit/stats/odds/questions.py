"""The calculator: each question checked, then answered exactly or else by simulation.

Simulation is imported only when needed, because it loads a compiler.
"""

import math

from diceaudit.errors import InputError
from diceaudit.rules import Rule, parse_rule
from diceaudit.sources.pasted import MAX_ROLLS
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.result import Odds, Sampling, require_whole

MAX_TRIALS = 10**12
USUAL = Sampling()


def drought_odds(
    rule: Rule | str, *, total: int, length: int, rolls: int, sampling: Sampling = USUAL
) -> Odds:
    """The chance of `length` or more rolls running without `total`, somewhere in `rolls`.

    The wait at the start of the game counts, and so does one still open at the end.
    """
    rule = _checked(rule, rolls)
    outcome = _outcome_of(rule, total)
    require_whole("length", length, 1, MAX_TRIALS)
    chance = exact.run_chance(rule, outcome, length, rolls, absent=True)
    if chance is not None:
        return Odds(chance)
    from diceaudit.stats.odds import sampled

    return sampled.drought(rule, outcome, length, rolls, sampling)


def streak_odds(
    rule: Rule | str,
    *,
    length: int,
    rolls: int,
    total: int | None = None,
    sampling: Sampling = USUAL,
) -> Odds:
    """The chance that `total`, or else any total, comes `length` times running in `rolls`."""
    rule = _checked(rule, rolls)
    outcome = None if total is None else _outcome_of(rule, total)
    require_whole("length", length, 1, MAX_TRIALS)
    if outcome is None:
        chance = exact.any_streak_chance(rule, length, rolls)
    else:
        chance = exact.run_chance(rule, outcome, length, rolls, absent=False)
    if chance is not None:
        return Odds(chance)
    from diceaudit.stats.odds import sampled

    return sampled.streak(rule, outcome, length, rolls, sampling)


def count_odds(
    rule: Rule | str, *, total: int, at_least: int, rolls: int, sampling: Sampling = USUAL
) -> Odds:
    """The chance that `total` comes `at_least` times in `rolls`."""
    rule = _checked(rule, rolls)
    outcome = _outcome_of(rule, total)
    require_whole("at-least", at_least, 0, MAX_TRIALS)
    if not 0 < at_least <= rolls:
        return Odds(float(at_least == 0))
    if exact.has_exact_counts(rule):
        chances = exact.count_chances(rule, outcome, rolls, players=sampling.players)
        return Odds(float(chances[at_least:].sum() / chances.sum()))
    from diceaudit.stats.odds import sampled

    return sampled.count(rule, outcome, at_least, rolls, sampling)


def mean_error(rule: Rule | str, *, rolls: int, start: int = 1, sampling: Sampling = USUAL) -> Odds:
    """The mean histogram error of `rolls` rolls, of which the first is roll number `start`.

    The error is half the summed distance between each total's share and the rule's target.
    """
    rule = _checked(rule, rolls)
    require_whole("start", start, 1, MAX_ROLLS)
    if exact.has_exact_counts(rule):
        return Odds(exact.mean_error(rule, rolls, start - 1, sampling.players))
    from diceaudit.stats.odds import sampled

    return sampled.mean_error(rule, rolls, start - 1, sampling)


def guess_rate(rule: Rule | str, *, rolls: int, sampling: Sampling = USUAL) -> Odds:
    """How often someone who knows the rule and the game so far names the next total."""
    rule = _checked(rule, rolls)
    rate = exact.guess_rate(rule, rolls, sampling.players)
    if rate is not None:
        return Odds(rate)
    from diceaudit.stats.odds import sampled

    return sampled.guess_rate(rule, rolls, sampling)


def next_odds(rule: Rule | str, *, after: str = "", players: int = 4) -> dict[int, float]:
    """Each total's exact chance on the next roll, in a game that began with the rolls `after`."""
    from diceaudit.stats.odds.forecasts import chances_after

    return chances_after(_checked(rule, 1), after, Sampling(players=players).players)


def event_odds(*, p: float, trials: int, at_least: int = 1) -> Odds:
    """The chance that an event of chance `p` happens `at_least` times in independent `trials`."""
    if math.isnan(p) or not 0 <= p <= 1:
        raise InputError(f"p must be a chance from 0 to 1, such as 0.002 for 0.2%, not {p!r}.")
    require_whole("trials", trials, 1, MAX_TRIALS)
    require_whole("at-least", at_least, 0, MAX_TRIALS)
    if not 0 < at_least <= trials:
        return Odds(float(at_least == 0))
    from scipy.special import betainc

    return Odds(float(betainc(at_least, trials - at_least + 1, p)))


def _outcome_of(rule: Rule, total: int) -> int:
    require_whole(f"On {rule.dice}, the total", total, rule.dice.lowest, rule.dice.highest)
    return int(total) - rule.dice.lowest


def _checked(rule: Rule | str, rolls: int) -> Rule:
    require_whole("rolls", rolls, 1, MAX_ROLLS)
    return parse_rule(rule) if isinstance(rule, str) else rule
