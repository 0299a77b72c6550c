"""The check that leads an alarm, and the days on which it is off."""

from typing import NamedTuple

import numpy as np

from diceaudit.analyses.common.cohort import once_a_cohort
from diceaudit.analyses.each_die.checks import dice_apart
from diceaudit.analyses.twins.checks import shared_stretches
from diceaudit.analyses.twins.findings import Twins, find_twins
from diceaudit.stats.evidence import Weighed
from diceaudit.stats.onset import Start, date_fault, windows_of_faulty_games
from diceaudit.stats.sums import Whole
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
    start = _start(data, lead, twins)
    return Leading(lead, _faulty_days(data, start), start)


def _lead_check(data: JudgedCohort, twins: Twins) -> Weighed:
    """The strongest, unless it is hard to put in words and a plain count says much the same."""
    strongest = data.evidence.checks[0]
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
            if check.checks.kind != "rival" and data.alarms(check):
                return check
    return strongest


def _start(data: JudgedCohort, lead: Weighed | None, twins: Twins) -> Start | None:
    faulty: Whole = data.impossible if data.impossible.any() or lead else data.turn_faults
    if not faulty.any() and lead and lead.checks.kind == "twins":
        days = [stretch.day for stretch in shared_stretches(data)[0] if stretch.log_evidence > 0]
        faulty = np.bincount(days, minlength=len(faulty))
    if 0 < faulty.sum() < FEWEST_TO_DATE:
        return None
    if faulty.any():
        windows = windows_of_faulty_games(faulty.astype(float), data.sums["games"].astype(float))
    else:
        strongest = data.evidence.checks[0]
        found = strongest.checks.log_windows(strongest.index, strongest.peak_day)
        if found is None:
            return None
        windows = found
    return date_fault(windows, data.alpha)


def _faulty_days(data: JudgedCohort, start: Start | None) -> slice:
    """From the onset, until the fault was mended if it seems to have been."""
    first, last, path = start.likeliest if start else 0, None, data.evidence.log_path
    if data.impossible.any():
        since = int(np.flatnonzero(data.impossible)[-1])
        rate = data.impossible.sum() / data.sums["games"][first : since + 1].sum()
        missing = rate * data.sums["games"][since + 1 :].sum()
        if data.impossible.sum() >= FEWEST_TO_DATE and missing > MENDED_NATS:
            last = since
    elif path[-1] < path.max() - MENDED_NATS and path.argmax() >= first:
        last = int(path.argmax())
    return slice(first, None if last is None else last + 1)
