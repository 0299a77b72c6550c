"""After an alarm: what is off, by how much, since when, what fits, and where to look."""

import math

import numpy as np

from diceaudit import wording
from diceaudit.findings.audit import advice
from diceaudit.findings.audit.case import Case
from diceaudit.findings.audit.checks import LOG_10
from diceaudit.findings.audit.model_evidence import (
    Diagnosis,
    Interval,
    Onset,
    Rate,
    RecordFaults,
    Rival,
    Setting,
    Twins,
)
from diceaudit.findings.audit.rates import rates
from diceaudit.findings.audit.sentences import rate_sentence, rival_sentence
from diceaudit.inference.checks.faces import faces_by_die, pairs_table
from diceaudit.inference.checks.rivals import RARER_BY
from diceaudit.inference.diagnosis.likelihood import Candidate
from diceaudit.inference.diagnosis.ranking import rank_rivals
from diceaudit.inference.evidence import Weighed
from diceaudit.stats.onset import Start, date_fault, windows_of_facts
from diceaudit.stats.sums import Whole

WANTED_NATS = 400
"""The sample for rivals is sized to hold about this much of the evidence."""
FEWEST_SAMPLED, MOST_SAMPLED_ROLLS = 1_500, 1_500_000
LISTED_RIVALS = 8
NEARLY_AS_STRONG = 5.0
MOST_PLAUSIBLE_LOSS = 0.5
SMALL_LOSS = 0.03
"""Where a rival fits, lost games are named as a cause only if fewer than this would do."""
SORTED_AFTER = 20
FEWEST_TO_DATE = 3
"""A faulty game or two is a mishap, and marks neither the start nor the end of a fault."""
MENDED_NATS = 15
"""A fault is taken to have ended once the later games are this much likelier without it."""
TWINS_THAT_SKEW = 0.02
"""This share of twins can set off other checks, which count the same rolls again and again."""


def build_diagnosis(case: Case, twins: Twins, record: RecordFaults) -> Diagnosis:
    weighed = case.evidence.alarm_day(case.alpha) is not None
    lead = _lead_check(case, twins) if weighed else None
    start = _start(case, lead, twins)
    days = _faulty_days(case, start)
    sentences, effect = [], None
    if record.impossible:
        example = record.impossible[0]
        sentences.append(
            f"{_of_games(case.impossible.sum(), case)} a roll that the rule forbids: in game "
            f"{example.game_id} at roll {example.roll}, {example.reason}."
        )
    if record.out_of_turn:
        example = record.out_of_turn[0]
        sentences.append(
            f"{_of_games(record.turn_faults, case)} a roll out of turn: in game "
            f"{example.game_id} at roll {example.roll}, {example.reason}."
        )
    if twins.games and lead and lead.checks.kind != "twins":
        sentences.append(_twins_sentence(twins))
    if lead:
        sentence, effect = _what_is_off(case, lead, days, twins)
        sentences.append(sentence)

    sample = case.games_on(days).sample(_sample_size(case, days))
    ranking = rank_rivals(case.rule, sample, case.settings)
    best = _rival(ranking.best) if ranking.best else None
    onset = _onset(case, start)
    loss = _least_loss(case, start.earliest if start else 0)
    return Diagnosis(
        what_is_off=" ".join(sentences),
        explanation=rival_sentence(best),
        when=_when(case, onset, days),
        look_at=_look_at(case, lead, best, record, twins),
        lead_check="impossible-rolls" if record.impossible else lead.id if lead else "turn-order",
        effect=effect,
        onset=onset,
        best=best,
        rivals=[_rival(candidate) for candidate in ranking.rivals[:LISTED_RIVALS]],
        games_read=len(sample),
        missing_games_could_explain=lead is not None
        and _loss_could_explain(case, lead, best, loss),
        least_share_missing=loss,
    )


def _of_games(games: int, case: Case) -> str:
    everything = wording.count(case.count("games"), "game")
    return f"{wording.number(games)} of {everything} {'has' if games == 1 else 'have'}"


def _lead_check(case: Case, twins: Twins) -> Weighed:
    """The strongest, unless it is hard to put in words and a plain count says much the same."""
    strongest = case.evidence.checks[0]
    many = twins.games > TWINS_THAT_SKEW * case.count("games") or twins.capped
    if twins.games and (many or strongest.family == "twins"):
        return next(check for check in case.evidence.checks if check.checks.kind == "twins")
    # Dice that differ from each other also look like repeats and droughts.
    for check in case.evidence.checks:
        if check.checks is case.each_die and case.alarms(check):
            return check
    if strongest.checks.kind == "rival":
        for check in case.evidence.checks:
            if (
                check.checks.kind == "rate"
                and check.strength > strongest.strength - NEARLY_AS_STRONG
            ):
                return check
            if check.checks.kind != "rival" and case.alarms(check):
                return check
    return strongest


def _start(case: Case, lead: Weighed | None, twins: Twins) -> Start | None:
    faulty: Whole = case.impossible if case.impossible.any() or lead else case.turn_faults
    if not faulty.any() and lead and lead.checks.kind == "twins":
        days = [stretch.day for stretch in case.shared_stretches if stretch.log_evidence > 0]
        faulty = np.bincount(days, minlength=len(faulty))
    if 0 < faulty.sum() < FEWEST_TO_DATE:
        return None
    if faulty.any():
        windows = windows_of_facts(faulty.astype(float), case.sums["games"].astype(float))
    else:
        strongest = case.evidence.checks[0]
        found = strongest.checks.log_windows(strongest.index, strongest.peak_day)
        if found is None:
            return None
        windows = found
    return date_fault(windows, case.alpha)


def _faulty_days(case: Case, start: Start | None) -> slice:
    """From the onset, until the fault was mended if it seems to have been."""
    first, last, path = start.likeliest if start else 0, None, case.evidence.log_path
    if case.impossible.any():
        since = int(np.flatnonzero(case.impossible)[-1])
        rate = case.impossible.sum() / case.sums["games"][first : since + 1].sum()
        missing = rate * case.sums["games"][since + 1 :].sum()
        if case.impossible.sum() >= FEWEST_TO_DATE and missing > MENDED_NATS:
            last = since
    elif path[-1] < path.max() - MENDED_NATS and path.argmax() >= first:
        last = int(path.argmax())
    return slice(first, None if last is None else last + 1)


def _onset(case: Case, start: Start | None) -> Onset | None:
    if start is None:
        return None
    day, earliest, latest = (case.date(row) for row in start)
    return Onset(day=day, earliest=earliest, latest=latest)


def _when(case: Case, onset: Onset | None, days: slice) -> str | None:
    began, ended = _began(case, onset), days.stop and case.date(days.stop - 1)
    if began and ended:
        return (
            f"{began} Games after {wording.day(ended)} show less of it; if it was mended, start an "
            "epoch in the config to judge them afresh."
        )
    return began


def _began(case: Case, onset: Onset | None) -> str | None:
    if onset is None:
        dated = [day for day in map(case.date, range(len(case.sums.days))) if day]
        return "It may have been so from the first game." if len(dated) > 1 else None
    if onset.earliest == onset.latest:
        return f"It most likely began on {wording.day(onset.day)}, and no other day is plausible."
    between = wording.period(onset.earliest, onset.latest)
    return f"It most likely began on {wording.day(onset.day)} ({between})."


def _what_is_off(case: Case, lead: Weighed, days: slice, twins: Twins) -> tuple[str, Rate | None]:
    kind = lead.checks.kind
    if kind == "twins":
        return _twins_sentence(twins), None
    if kind == "rival":
        mistake = lead.label.removeprefix(RARER_BY)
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
        same_family = (check for check in case.evidence.checks if check.family == lead.family)
        clearest = next((check for check in same_family if check.checks.kind == "rate"), None)
        if clearest is None:
            return opening, None
        effect = _effect(case, clearest, days)
        if not _stands_out(effect):
            return opening, None
        return f"{opening} {rate_sentence(case.games.rule, clearest.id, effect)}", effect
    effect, until = _effect(case, lead, days), ""
    # Later games can dilute what raised the alarm.
    if not _stands_out(effect) and days.start <= lead.peak_day < len(case.sums.days) - 1:
        effect = _effect(case, lead, slice(days.start, lead.peak_day + 1))
        day = case.date(lead.peak_day)
        which = f"games up to {wording.day(day)}" if day else "undated games"
        until = f" That is in the {which}; later games show less of it."
    return rate_sentence(case.games.rule, lead.id, effect) + until, effect


def _effect(case: Case, check: Weighed, days: slice) -> Rate:
    return rates([wording.capitalised(check.label)], check.summary(days), case.alpha)[0]


def _stands_out(effect: Rate) -> bool:
    return effect.ratio is not None and not effect.ratio.low <= 1 <= effect.ratio.high


def _twins_sentence(twins: Twins) -> str:
    if not twins.listed:
        return "Games share more stretches of rolls than chance allows."
    example = twins.listed[0]
    source = (
        "its own"
        if example.game_id == example.earlier_game_id
        else f"game {example.earlier_game_id}'s"
    )
    return (
        f"{'At least ' if twins.capped else ''}{wording.count(twins.games, 'game')} "
        f"{'repeats' if twins.games == 1 else 'repeat'} rolls that had come before: game "
        f"{example.game_id} copies {example.length} of {source} rolls in a row."
    )


def _sample_size(case: Case, days: slice) -> int:
    games, rolls = (int(case.sums[name][days].sum()) for name in ("games", "recorded"))
    wanted = games * WANTED_NATS / max(case.evidence.log_peak, 1)
    if case.impossible.sum() > games / 10:
        wanted = 0
    return math.ceil(min(max(wanted, FEWEST_SAMPLED), MOST_SAMPLED_ROLLS * games / max(rolls, 1)))


def _rival(candidate: Candidate) -> Rival:
    setting = None
    if candidate.setting:
        name, estimate, low, high = candidate.setting
        setting = Setting(name=name, interval=Interval(estimate=estimate, low=low, high=high))
    return Rival(
        name=candidate.name,
        kind=candidate.kind,
        label=candidate.label,
        log10_ratio=candidate.score.log_ratio / LOG_10,
        impossible_rolls=candidate.score.impossible_rolls,
        setting=setting,
    )


def _look_at(
    case: Case, lead: Weighed | None, best: Rival | None, record: RecordFaults, twins: Twins
) -> str:
    if "pairs" in case.sums:
        first, second = faces_by_die(case.rule.dice).values()
        either_way = pairs_table(case.rule, case.sums).events(first > second, first < second)
        fewer, more = sorted(either_way.pooled().hits)
        if fewer == 0 and more >= SORTED_AFTER:
            return advice.FOR_SORTED_DICE
    if best:
        return advice.FOR_RIVAL[best.kind]
    if lead and case.rule.shared_draw and _points_to_shuffle(case, lead, twins):
        return advice.FOR_SHUFFLE
    if record.impossible:
        return advice.FOR_IMPOSSIBLE
    if record.out_of_turn or lead is None:
        return advice.FOR_TURNS
    if lead.checks is case.each_die:
        return advice.FOR_EACH_DIE
    return advice.FOR_FAMILY[lead.family]


def _points_to_shuffle(case: Case, lead: Weighed, twins: Twins) -> bool:
    if lead.checks.kind != "twins":
        return any(sign in lead.id for sign in advice.SHUFFLE_SIGNS)
    return bool(twins.listed) and all(
        twin.game_id == twin.earlier_game_id
        and (twin.roll - twin.earlier_roll) % case.rule.shared_draw == 0
        for twin in twins.listed
    )


def _least_loss(case: Case, first: int) -> float:
    """Losing a share f of games multiplies each other game's chance by at most 1 / (1 - f)."""
    path, games = case.evidence.log_path[first:], np.cumsum(case.sums["games"][first:])
    return float(-np.expm1(-max(0.0, ((path + np.log(case.alpha)) / games).max())))


def _loss_could_explain(case: Case, lead: Weighed, best: Rival | None, loss: float) -> bool:
    all_finished = case.count("completed_games") == case.count("games")
    suspect = (all_finished or lead.family == "droughts") and lead.family != "twins"
    plain = case.impossible.any() or case.rule.dice.count == 1 or case.count("games") == 1
    return bool(suspect and not plain and loss < (SMALL_LOSS if best else MOST_PLAUSIBLE_LOSS))
