"""The verdict in words. Every output prints these, so that they all say the same."""

from collections.abc import Sequence

import numpy as np

from diceaudit import wording
from diceaudit.analyses.common.findings import Interval, Rate, Verdict
from diceaudit.analyses.common.outcomes import REPEAT, plural
from diceaudit.analyses.common.sufficiency import rolls_to_a_verdict
from diceaudit.analyses.goodness_of_fit.findings import Fit
from diceaudit.rules import parse_rule
from diceaudit.stats.evidence import LOG_10
from diceaudit.verdict.cohorts import JudgedCohort, epoch_phrase
from diceaudit.verdict.model import Cohort, Exclusion, Rival

MOST_NAMED = 3


def rule_phrase(rule: str) -> str:
    if rule.startswith("independent:"):
        dice = parse_rule(rule).dice
        return f"the odds of {'a ' if dice.count == 1 else ''}fair {dice}"
    return f"the {rule} rule"


def cohort_headline(rule: str, verdict: Verdict, turns_only: bool) -> str:
    phrase = rule_phrase(rule)
    if turns_only:
        return f"Games held to {phrase} do not keep to their turns."
    return {
        "consistent": f"The rolls are consistent with {phrase}.",
        "inconsistent": f"The rolls do not follow {phrase}.",
        "insufficient": f"There are too few rolls to say whether the dice follow {phrase}.",
    }[verdict]


def headline_sentences(cohorts: Sequence[Cohort]) -> list[str]:
    """The gravest first."""
    if not cohorts:
        return ["No game could be audited."]
    if len(cohorts) == 1:
        return [cohorts[0].headline]

    sentences = []
    for verdict, predicate in (
        ("inconsistent", "do not follow {it}"),
        ("consistent", "are consistent with {it}"),
        ("insufficient", "have too few rolls to judge"),
    ):
        if alike := [cohort for cohort in cohorts if cohort.verdict == verdict]:
            named = [f"the {one.rule} rule{epoch_phrase(one.epoch)}" for one in alike]
            which = f"under {wording.listing(named)}"
            if len(alike) > MOST_NAMED:
                which = f"in {len(alike)} cohorts"
            it = "it" if len(alike) == 1 else "their rules"
            sentences.append(f"Games {which} {predicate.format(it=it)}.")
    return sentences


def rests_on(data: JudgedCohort) -> str:
    scored = data.count("recorded") - data.count("unscored")
    games = data.count("games")
    held = wording.count(games, *(("series", "series") if data.rule.dice.count == 1 else ("game",)))
    if not scored:
        return f"None of the rolls in {held} could be scored."
    sentence = (
        f"{wording.count(scored, 'roll')} in {held}, put through "
        f"{wording.count(len(data.evidence.checks), 'check')}."
    )
    if data.alarm_row is not None and data.evidence.alarm_day(data.alpha) is None:
        return f"{sentence} The verdict rests on a fact in the record, not on statistics."
    peak = wording.evidence(data.evidence.log_peak / LOG_10)
    return (
        f"{sentence} The evidence against the rule reached {peak}, where "
        f"{wording.number(1 / data.alpha)} raises an alarm. The chance that sound dice ever "
        f"reach {wording.number(1 / data.alpha)} is at most {wording.percent(data.alpha)}."
    )


def rules_out(data: JudgedCohort, fit: Fit | None, exclusions: Sequence[Exclusion]) -> str:
    target = data.rule.target
    likeliest = np.flatnonzero(target == target.max()) if fit else ()
    ratios = [ratio for outcome in likeliest if fit and (ratio := fit.totals[outcome].ratio)]
    if fit is None or not ratios:
        return "Nothing is ruled out."
    ratio = Interval(
        estimate=1, low=min(one.low for one in ratios), high=max(one.high for one in ratios)
    )
    each = "" if len(likeliest) < len(target) else " each"
    if not each:
        subject = wording.listing([plural(data.rule.dice.totals[one]) for one in likeliest])
    else:
        subject = "the faces" if data.rule.dice.count == 1 else "the totals"
    if data.verdict == "insufficient":
        more = rolls_to_a_verdict(data.rule, data.totals, data.alpha)
        wanted = (
            f" A verdict needs about {wording.roughly(max(more, 10))} more rolls."
            if more < np.inf
            else ""
        )
        return (
            f"Little is ruled out yet: {subject} could come anywhere from "
            f"{_span(ratio)} than the rule says.{wanted}"
        )
    sentence = (
        f"Over these rolls, {subject}{each} come between {_span(ratio, 'and')} than the rule says"
    )
    if fit.repeats and fit.repeats.ratio:
        sentence += f", and repeats between {_span(fit.repeats.ratio, 'and')}"
    excluded = sum(exclusion.excluded for exclusion in exclusions)
    return (
        f"{sentence}; anything further off is ruled out. Of {len(exclusions)} standard faults, "
        f"{excluded or 'none'} {'are' if excluded > 1 else 'is'} excluded so far."
    )


def _often(ratio: float) -> str:
    return f"{wording.percent(abs(ratio - 1))} {'more' if ratio > 1 else 'less'}"


def _span(ratio: Interval, word: str = "to") -> str:
    return f"{_often(ratio.low)} {word} {_often(ratio.high)} often"


def rate_sentence(rule: str, check_id: str, rate: Rate) -> str:
    if rate.ratio is None:
        return f"{rate.label} do not come as often as the rule says."
    ratio = rate.ratio
    if not rate.observed:
        return f"{rate.label} never came, where the rule expects {wording.amount(rate.expected)}."
    if ratio.estimate >= 2:
        times, low, high = map(wording.significant, (ratio.estimate, ratio.low, ratio.high))
        return f"{rate.label} come {times} times as often as the rule says ({low} to {high})."
    if ratio.low > 1 or ratio.high < 1:
        near, far = sorted([abs(ratio.low - 1), abs(ratio.high - 1)])
        bounds = f"{wording.percent(near)} to {wording.percent(far)}"
    else:
        bounds = f"{_often(ratio.low)} to {_often(ratio.high)}"
    size = f"{_often(ratio.estimate)} often"
    if check_id == REPEAT[0] and ":" not in rule and rule != "independent":
        return f"{rule.capitalize()} repeats the last total {size} than published ({bounds})."
    return f"{rate.label} come {size} than the rule says ({bounds})."


def rival_sentence(best: Rival | None) -> str:
    if best is None:
        return "No other rule or coding mistake that diceaudit knows explains this."
    sentence = f"The records fit {best.label}"
    if best.setting and best.setting.interval.low < best.setting.interval.high:
        low, high = best.setting.interval.low, best.setting.interval.high
        whole = best.setting.name in ("reshuffle point", "memory")
        bounds = f"{low:.0f} to {high:.0f}" if whole else f"{low:.2f} to {high:.2f}"
        named = "" if best.kind in ("repeat-weight", "colonist") else f"{best.setting.name} "
        sentence += f" ({named}{bounds})"
    return sentence + "."
