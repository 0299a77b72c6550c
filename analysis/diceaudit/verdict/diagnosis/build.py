"""Finds the leading check and the faulty days, and puts the diagnosis together."""

import math

import numpy as np

from diceaudit import wording
from diceaudit.analyses.common.cohort import once_a_cohort
from diceaudit.analyses.common.findings import Interval, Rate, rates
from diceaudit.analyses.each_die.checks import dice_apart
from diceaudit.analyses.twins.checks import shared_stretches
from diceaudit.analyses.twins.findings import Twins, find_twins, twins_sentence
from diceaudit.analyses.violations.findings import find_violations
from diceaudit.stats.checks import Tilt
from diceaudit.stats.evidence import LOG_10, Weighed
from diceaudit.stats.onset import Start, date_fault, windows_of_faulty_games
from diceaudit.stats.sums import Whole
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.diagnosis.advice import what_to_look_at
from diceaudit.verdict.diagnosis.likelihood import Candidate
from diceaudit.verdict.diagnosis.ranking import rank_rivals
from diceaudit.verdict.model import Diagnosis, Onset, Rival, Setting
from diceaudit.verdict.sentences import rate_sentence, rival_sentence

WANTED_NATS = 400
"""The sample for rivals is sized to hold about this much of the evidence."""
FEWEST_SAMPLED, MOST_SAMPLED_ROLLS = 1_500, 1_500_000
LISTED_RIVALS = 8
NEARLY_AS_STRONG = 5.0
MOST_PLAUSIBLE_LOSS = 0.5
SMALL_LOSS = 0.03
"""Where a rival fits, lost games are named as a cause only if fewer than this would do."""
FEWEST_TO_DATE = 3
"""A faulty game or two is a mishap, and marks neither the start nor the end of a fault."""
MENDED_NATS = 15
"""A fault is taken to have ended once the later games are this much likelier without it."""
TWINS_THAT_SKEW = 0.02
"""This share of twins can set off other checks, which count the same rolls again and again."""


def build_diagnosis(data: JudgedCohort) -> Diagnosis:
    whole = with_every_rival(data)
    return whole.model_copy(update={"rivals": whole.rivals[:LISTED_RIVALS]})


@once_a_cohort
def with_every_rival(data: JudgedCohort) -> Diagnosis:
    twins, record = find_twins(data).twins, find_violations(data).record
    weighed = data.evidence.alarm_day(data.alpha) is not None
    lead = _lead_check(data, twins) if weighed else None
    start = _start(data, lead, twins)
    days = _faulty_days(data, start)
    sentences, effect = [], None
    if record.impossible:
        example = record.impossible[0]
        sentences.append(
            f"{_of_games(data.impossible.sum(), data)} a roll that the rule forbids: in game "
            f"{example.game_id} at roll {example.roll}, {example.reason}."
        )
    if record.out_of_turn:
        example = record.out_of_turn[0]
        sentences.append(
            f"{_of_games(record.turn_faults, data)} a roll out of turn: in game "
            f"{example.game_id} at roll {example.roll}, {example.reason}."
        )
    if twins.games and lead and lead.checks.kind != "twins":
        sentences.append(twins_sentence(twins))
    if lead:
        sentence, effect = _what_is_off(data, lead, days, twins)
        sentences.append(sentence)

    sample = data.games_on(days).sample(_sample_size(data, days))
    ranking = rank_rivals(data.rule, sample, data.settings)
    best = _rival(ranking.best) if ranking.best else None
    onset = _onset(data, start)
    loss = _least_loss(data, start.earliest if start else 0)
    return Diagnosis(
        what_is_off=" ".join(sentences),
        explanation=rival_sentence(best),
        when=_when(data, onset, days),
        look_at=what_to_look_at(data, lead, best, record),
        lead_check="impossible-rolls" if record.impossible else lead.id if lead else "turn-order",
        effect=effect,
        onset=onset,
        best=best,
        rivals=[_rival(candidate) for candidate in ranking.rivals],
        games_read=len(sample),
        missing_games_could_explain=lead is not None
        and _loss_could_explain(data, lead, best, loss),
        least_share_missing=loss,
    )


def _of_games(games: int, data: JudgedCohort) -> str:
    everything = wording.count(data.count("games"), "game")
    return f"{wording.number(games)} of {everything} {'has' if games == 1 else 'have'}"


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


def _onset(data: JudgedCohort, start: Start | None) -> Onset | None:
    if start is None:
        return None
    day, earliest, latest = (data.date(row) for row in start)
    return Onset(day=day, earliest=earliest, latest=latest)


def _when(data: JudgedCohort, onset: Onset | None, days: slice) -> str | None:
    began, ended = _began(data, onset), days.stop and data.date(days.stop - 1)
    if began and ended:
        return (
            f"{began} Games after {wording.day(ended)} show less of it; if it was mended, start an "
            "epoch in the config to judge them afresh."
        )
    return began


def _began(data: JudgedCohort, onset: Onset | None) -> str | None:
    if onset is None:
        dated = [day for day in map(data.date, range(len(data.sums.days))) if day]
        return "It may have been so from the first game." if len(dated) > 1 else None
    if onset.earliest == onset.latest:
        return f"It most likely began on {wording.day(onset.day)}, and no other day is plausible."
    between = wording.period(onset.earliest, onset.latest)
    return f"It most likely began on {wording.day(onset.day)} ({between})."


def _what_is_off(
    data: JudgedCohort, lead: Weighed, days: slice, twins: Twins
) -> tuple[str, Rate | None]:
    kind = lead.checks.kind
    if kind == "twins":
        return twins_sentence(twins), None
    if isinstance(lead.checks, Tilt):
        mistake = lead.checks.rival
        odds = wording.evidence(lead.log_peak / LOG_10)
        return f"The rolls are {odds} times likelier with {mistake} than under the rule.", None
    if kind == "score":
        counts = lead.summary(days)
        way = "above" if counts.hits > counts.expected else "below"
        excess = wording.significant(
            float(100 * abs(counts.hits - counts.expected) / counts.trials)
        )
        subject = wording.capitalised(lead.label)
        return f"{subject} run {excess} per 100 rolls {way} what the rule gives.", None
    if kind == "omnibus":
        opening = f"{wording.capitalised(lead.label)} are further from the rule than chance allows."
        same_family = (check for check in data.evidence.checks if check.family == lead.family)
        clearest = next((check for check in same_family if check.checks.kind == "rate"), None)
        if clearest is None:
            return opening, None
        effect = _effect(data, clearest, days)
        if not _stands_out(effect):
            return opening, None
        return f"{opening} {rate_sentence(data.games.rule, clearest.id, effect)}", effect
    effect, until = _effect(data, lead, days), ""
    # Later games can dilute what raised the alarm.
    if not _stands_out(effect) and days.start <= lead.peak_day < len(data.sums.days) - 1:
        effect = _effect(data, lead, slice(days.start, lead.peak_day + 1))
        day = data.date(lead.peak_day)
        which = f"games up to {wording.day(day)}" if day else "undated games"
        until = f" That is in the {which}; later games show less of it."
    return rate_sentence(data.games.rule, lead.id, effect) + until, effect


def _effect(data: JudgedCohort, check: Weighed, days: slice) -> Rate:
    return rates([wording.capitalised(check.label)], check.summary(days), data.alpha)[0]


def _stands_out(effect: Rate) -> bool:
    return effect.ratio is not None and not effect.ratio.low <= 1 <= effect.ratio.high


def _sample_size(data: JudgedCohort, days: slice) -> int:
    games, rolls = (int(data.sums[name][days].sum()) for name in ("games", "recorded"))
    wanted = games * WANTED_NATS / max(data.evidence.log_peak, 1)
    if data.impossible.sum() > games / 10:
        wanted = 0
    return math.ceil(min(max(wanted, FEWEST_SAMPLED), MOST_SAMPLED_ROLLS * games / max(rolls, 1)))


def _rival(candidate: Candidate) -> Rival:
    setting = None
    if candidate.setting:
        name, estimate, low, high, in_label = candidate.setting
        setting = Setting(
            name=name, interval=Interval(estimate=estimate, low=low, high=high), in_label=in_label
        )
    return Rival(
        name=candidate.name,
        kind=candidate.kind,
        label=candidate.label,
        log10_ratio=candidate.score.log_ratio / LOG_10,
        impossible_rolls=candidate.score.impossible_rolls,
        setting=setting,
    )


def _least_loss(data: JudgedCohort, first: int) -> float:
    """Losing a share f of games multiplies each other game's chance by at most 1 / (1 - f)."""
    path, games = data.evidence.log_path[first:], np.cumsum(data.sums["games"][first:])
    return float(-np.expm1(-max(0.0, ((path + np.log(data.alpha)) / games).max())))


def _loss_could_explain(data: JudgedCohort, lead: Weighed, best: Rival | None, loss: float) -> bool:
    all_finished = data.count("completed_games") == data.count("games")
    suspect = (all_finished or lead.family == "droughts") and lead.family != "twins"
    plain = data.impossible.any() or data.rule.dice.count == 1 or data.count("games") == 1
    return bool(suspect and not plain and loss < (SMALL_LOSS if best else MOST_PLAUSIBLE_LOSS))
