"""The check that leads an alarm, and the days on which it is off."""

from typing import NamedTuple

import numpy as np

from diceaudit.analyses.common.cohort import once_a_cohort
from diceaudit.analyses.each_die.checks import dice_apart
from diceaudit.analyses.twins.checks import shared_stretches
from diceaudit.analyses.twins.findings import Twins, find_twins
from diceaudit.analyses.violations.findings import TURN_CHECK, Violation, violations_in
from diceaudit.rules.base import Floats
from diceaudit.stats.evidence import Weighed
from diceaudit.stats.onset import Start, date_fault, windows_of_faulty_games
from diceaudit.verdict.carried import carried_by_suspects
from diceaudit.verdict.cohorts import JudgedCohort

NEARLY_AS_STRONG = 5.0
FEWEST_TO_DATE = 3
"""A faulty game or two is a mishap, and marks neither the start nor the end of a fault."""
MENDED_NATS = 15
"""A fault is taken to have ended once the later games are this much likelier without it."""
TWINS_THAT_SKEW = 0.02
"""This share of twins can set off other checks, which count the same rolls again and again."""


class Leading(NamedTuple):
    check: Weighed | None
    """None where the alarm rests on violations alone."""
    days: slice
    """Rows of the cohort's days."""
    start: Start | None


@once_a_cohort
def leading(data: JudgedCohort) -> Leading:
    twins = find_twins(data).twins
    weighed = data.evidence.alarm_day(data.alpha) is not None
    lead = _lead_check(data, twins) if weighed else None
    start = _start(data, lead)
    return Leading(lead, _faulty_days(data, start), start)


def _lead_check(data: JudgedCohort, twins: Twins) -> Weighed:
    """The strongest, unless it is hard to put in words and a plain count says much the same."""
    strongest = _strongest(data)
    if carried_by_suspects(data):
        return strongest
    many = twins.games > TWINS_THAT_SKEW * data.count("games") or twins.capped
    if twins.games and (many or strongest.family == "twins"):
        return next(check for check in data.evidence.checks if check.checks.kind == "twins")
    # Dice that differ from each other also look like repeats and droughts.
    for check in data.evidence.checks:
        if check.checks is dice_apart(data) and data.alarms(check):
            return check
    if strongest.checks.kind == "rival":
        for check in data.evidence.checks:
            if (
                check.checks.kind == "rate"
                and check.strength > strongest.strength - NEARLY_AS_STRONG
            ):
                return check
            if check.checks.kind != "rival" and check.family != "suspects" and data.alarms(check):
                return check
    return strongest


def _strongest(data: JudgedCohort) -> Weighed:
    """Single games and players lead only where they carry the alarm, or nothing else raises it."""
    checks, carried = data.evidence.checks, carried_by_suspects(data)
    fitting = (check for check in checks if (check.family == "suspects") == carried)
    return next(filter(data.alarms, fitting), checks[0])


def leading_violation(data: JudgedCohort) -> Violation | None:
    """The gravest. Rolls out of turn give way to any alarm about the odds."""
    weighed = data.evidence.alarm_day(data.alpha) is not None
    found = (one for one in violations_in(data) if not (weighed and one.check == TURN_CHECK))
    return next(found, None)


def twins_by_day(data: JudgedCohort) -> Floats:
    days = [stretch.day for stretch in shared_stretches(data)[0] if stretch.log_evidence > 0]
    return np.bincount(days, minlength=len(data.sums.days)).astype(float)


def plainly_faulty(data: JudgedCohort) -> list[Floats]:
    """Games by day, for each kind of fault that is plain when it strikes."""
    twins = find_twins(data).twins
    by_day = [violation.games.astype(float) for violation in violations_in(data)]
    by_day += [twins_by_day(data)] if twins.games and not twins.capped else []
    return [games for games in by_day if games.sum() >= FEWEST_TO_DATE]


def start_of(check: Weighed, alpha: float) -> Start | None:
    windows = check.checks.log_windows(check.index, check.peak_day)
    return None if windows is None else date_fault(windows, alpha)


def _start(data: JudgedCohort, lead: Weighed | None) -> Start | None:
    violation, games = leading_violation(data), data.sums["games"].astype(float)
    faulty = violation.games.astype(float) if violation else np.zeros(len(games))
    if faulty.sum() < FEWEST_TO_DATE and lead and lead.checks.kind == "twins":
        faulty = twins_by_day(data)
    datable = faulty.sum() >= FEWEST_TO_DATE
    if datable and (start := date_fault(windows_of_faulty_games(faulty, games), data.alpha)):
        return start
    if lead is None or lead.checks.kind == "twins" or carried_by_suspects(data):
        return None
    # Faulty games that are rare date a fault less well than the odds do, unless they come first.
    start = start_of(_strongest(data), data.alpha)
    return start if start and faulty[: start.earliest].sum() < FEWEST_TO_DATE else None


def _faulty_days(data: JudgedCohort, start: Start | None) -> slice:
    """From the onset, until the fault was mended if it seems to have been."""
    first, last, path = start.likeliest if start else 0, None, data.evidence.log_path
    if data.impossible.any():
        since = int(np.flatnonzero(data.impossible)[-1])
        rate = data.impossible.sum() / data.sums["games"][first : since + 1].sum()
        missing = rate * data.sums["games"][since + 1 :].sum()
        if data.impossible.sum() >= FEWEST_TO_DATE and missing > MENDED_NATS:
            last = since
    elif (
        not carried_by_suspects(data)
        and path[-1] < path.max() - MENDED_NATS
        and path.argmax() >= first
    ):
        last = int(path.argmax())
    return slice(first, None if last is None else last + 1)
