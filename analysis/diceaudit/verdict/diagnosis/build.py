"""Finds the leading check and the faulty days, and puts the diagnosis together."""

import math

from diceaudit import wording
from diceaudit.analyses.common.cohort import once_a_cohort
from diceaudit.analyses.common.findings import Interval, Rate, rates
from diceaudit.analyses.twins.findings import Twins, find_twins, twins_sentence
from diceaudit.analyses.violations.findings import find_violations
from diceaudit.stats.checks import Tilt
from diceaudit.stats.evidence import LOG_10, Weighed
from diceaudit.stats.onset import Start
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.diagnosis.advice import what_to_look_at
from diceaudit.verdict.diagnosis.leading import leading
from diceaudit.verdict.diagnosis.likelihood import Candidate
from diceaudit.verdict.diagnosis.model import Diagnosis, Onset, Rival, Setting
from diceaudit.verdict.diagnosis.ranking import rank_rivals
from diceaudit.verdict.diagnosis.sentences import rate_sentence, rival_sentence

WANTED_NATS = 400
"""The sample for rivals is sized to hold about this much of the evidence."""
FEWEST_SAMPLED, MOST_SAMPLED_ROLLS = 1_500, 1_500_000
LISTED_RIVALS = 8


def build_diagnosis(data: JudgedCohort) -> Diagnosis:
    whole = with_every_rival(data)
    return whole.model_copy(update={"rivals": whole.rivals[:LISTED_RIVALS]})


@once_a_cohort
def with_every_rival(data: JudgedCohort) -> Diagnosis:
    twins, record = find_twins(data).twins, find_violations(data).record
    lead, days, start = leading(data)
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
    )


def _of_games(games: int, data: JudgedCohort) -> str:
    everything = wording.count(data.count("games"), "game")
    return f"{wording.number(games)} of {everything} {'has' if games == 1 else 'have'}"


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
