"""Cuts a cohort's days where one fault gives way to another.

Any sign of a change proposes a cut. It stands only if each side raises the alarm by itself, and
the two are not the same fault.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diceaudit.stats.evidence import Weighed
from diceaudit.stats.onset import Start, date_change, date_end, date_fault
from diceaudit.verdict.carried import carried_by_suspects
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.diagnosis.fitting import RivalFits, fit_rivals
from diceaudit.verdict.diagnosis.leading import (
    MENDED_NATS,
    TWINS_THAT_SKEW,
    leading,
    plainly_faulty,
    start_of,
    twins_by_day,
)

SURE = 1e-4
"""Many signs are looked at, so each must be this unlikely to have been there from the start."""
MOST_HALVINGS, MOST_TRIES = 2, 2


@dataclass(frozen=True)
class Period:
    """Some of a cohort's days. Rows count from the first of the whole cohort."""

    whole: JudgedCohort
    first: int
    stop: int
    cut: Start | None = None
    """How well its first day is known, where that is a cut."""
    earlier_part: "Period | None" = None
    """Where it was cut and joined again, the part in which its fault began."""

    @cached_property
    def data(self) -> JudgedCohort:
        whole, rows = self.whole, slice(self.first, self.stop)
        if self.stop - self.first == len(whole.sums.days):
            return whole
        return replace(whole, sums=whole.sums.on(rows), games=whole.games_on(rows))

    @cached_property
    def start(self) -> Start | None:
        """Never later than the alarm that the period raises."""
        if self.earlier_part:
            return self.earlier_part.start
        start, alarm = leading(self.data).start, self.data.alarm_row
        if start is None or alarm is None:
            return self.cut
        if min(alarm, start.earliest) == 0 or alarm < start.earliest:
            # Something else raised the alarm first, and it is that which must be dated.
            return Period(self.whole, self.first, self.first + alarm + 1, self.cut).start
        return Start(*(self.first + min(row, alarm) for row in start))

    @property
    def days(self) -> slice:
        """The faulty ones, as rows of `data`."""
        first = self.start.likeliest - self.first if self.start else 0
        stop = leading(self.data).days.stop
        return slice(first, None if self.earlier_part or (stop and stop <= first) else stop)

    @cached_property
    def fit(self) -> RivalFits:
        fit = fit_rivals(self.data, self.days)
        # A fault that waxes and wanes may fit no one setting throughout.
        return self.earlier_part.fit if self.earlier_part and not fit.best else fit


def faulty_periods(data: JudgedCohort) -> list[Period]:
    """One for each fault, in order."""
    return _split(Period(data, 0, len(data.sums.days)), MOST_HALVINGS)


def _split(period: Period, halvings: int) -> list[Period]:
    if not halvings or carried_by_suspects(period.data):
        return [period]
    tried: list[Start] = []
    for found in _cuts(period):
        cut = Start(*(period.first + row for row in found))
        if any(cut.earliest <= one.latest and one.earliest <= cut.latest for one in tried):
            continue
        tried.append(cut)
        after = Period(period.whole, cut.likeliest, period.stop, cut)
        before = Period(period.whole, period.first, cut.likeliest, period.cut)
        if after.data.alarm_row is not None and before.data.alarm_row is not None:
            *head, left = _split(before, halvings - 1)
            right, *tail = _split(after, halvings - 1)
            if not _one_fault(left, right):
                return [*head, left, right, *tail]
            # What was cut off may be more of the fault, outside the days that led the alarm.
            days = period.days
            if head or tail or (days.stop and period.first + days.stop <= cut.latest):
                return [*head, replace(left, stop=right.stop, earlier_part=left), *tail]
        if len(tried) == MOST_TRIES:
            break
    return [period]


def _cuts(period: Period) -> Iterator[Start]:
    """Days after the alarm on which something changes, the best known first."""
    data, alarm = period.data, period.data.alarm_row
    if alarm is None or alarm == len(data.sums.days) - 1:
        return
    games, lead = data.sums["games"].astype(float), leading(data).check
    strongest: dict[str, Weighed] = {}
    for check in filter(data.alarms, data.evidence.checks):
        strongest.setdefault(check.family, check)
    # Among many twins the other checks count the same rolls again, and swing from day to day.
    skewed = twins_by_day(data) > TWINS_THAT_SKEW * games
    onsets = (start_of(check, SURE) for check in strongest.values())
    cuts = [onset for onset in onsets if onset and not skewed[onset.latest :].any()]
    changes = [date_change(faulty, games, SURE) for faulty in plainly_faulty(data)]
    yield from _after(alarm, [leading(data).start, *changes, *cuts])
    # A second fault that the same checks see has no onset of its own.
    yield from _after(alarm, [_change_of_rival(period)])
    if lead and lead.checks.kind != "twins":
        yield from _after(alarm, [date_end(lead.checks.log_paths()[:, lead.index], SURE)])


def _after(alarm: int, cuts: list[Start | None]) -> list[Start]:
    later = [cut for cut in cuts if cut and cut.earliest > alarm]
    return sorted(later, key=lambda cut: cut.latest - cut.earliest)


def _change_of_rival(period: Period) -> Start | None:
    """The day from which another rival fits than before."""
    fit, days = period.fit, period.stop - period.first
    if fit.best and fit.best.score.share == 1:
        return None
    scored = [one.score.by_game for one in fit.rivals if len(one.score.by_game)]
    so_far = np.array([np.bincount(fit.rows, by_game, days) for by_game in scored]).cumsum(axis=1)
    whole = so_far[:, -1:]
    gains = np.maximum(so_far[:, :-1].max(axis=0), 0) + np.maximum(
        (whole - so_far[:, :-1]).max(axis=0), 0
    )
    return date_fault(np.array([max(whole.max(), 0) + MENDED_NATS, *gains]), SURE)


def _one_fault(before: Period, after: Period) -> bool:
    fits = before.fit, after.fit
    first, second = (fit.best and (fit.best.gist or fit.best.name) for fit in fits)
    if first and second:
        return first == second
    checks = [leading(period.data).check for period in (before, after)]
    if first or second:
        # A few days may be too few to name what the others show.
        unnamed, runner = (after, fits[1].rivals[0]) if first else (before, fits[0].rivals[0])
        faint = (
            unnamed.data.evidence.log_peak < 2 * MENDED_NATS and not unnamed.data.impossible.any()
        )
        return faint and (runner.gist or runner.name) == (first or second)
    return _signs(before.data, checks[0]) & _signs(after.data, checks[1]) != set()


def _signs(data: JudgedCohort, lead: Weighed | None) -> set[str]:
    """The kinds of thing that are off."""
    signs = {check.family for check in data.evidence.checks if data.alarms(check) or check is lead}
    return signs | {name for name in ("impossible", "turn_faults") if getattr(data, name).any()}
