"""The diagnosis in words."""

from collections.abc import Iterable, Sequence

from diceaudit import wording
from diceaudit.analyses.common.findings import Rate
from diceaudit.analyses.common.outcomes import REPEAT
from diceaudit.verdict.diagnosis.model import Fault, Onset, Rival


def often(ratio: float) -> str:
    return f"{wording.percent(abs(ratio - 1))} {'more' if ratio > 1 else 'less'}"


def rate_sentence(rule: str, check_id: str, rate: Rate) -> str:
    """For a rate whose interval leaves out 1."""
    if rate.ratio is None:
        return f"{rate.label} do not come as often as the rule says."
    ratio = rate.ratio
    if not rate.observed:
        return f"{rate.label} never came, where the rule expects {wording.amount(rate.expected)}."
    if ratio.estimate >= 2:
        times, low, high = map(wording.significant, (ratio.estimate, ratio.low, ratio.high))
        return f"{rate.label} come {times} times as often as the rule says ({low} to {high})."
    near, far = sorted([abs(ratio.low - 1), abs(ratio.high - 1)])
    bounds = f"{wording.percent(near)} to {wording.percent(far)}"
    size = f"{often(ratio.estimate)} often"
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
        if best.setting.name == "chance":
            bounds = f"{wording.percent(low)} to {wording.percent(high)}"
        named = "" if best.kind in ("repeat-weight", "colonist") else f"{best.setting.name} "
        sentence += f" ({named}{bounds})"
    return sentence + "."


def when_sentence(fault: Fault, several_days: bool) -> str | None:
    began = _began(fault.onset) if fault.onset or several_days else None
    if began and fault.last_day:
        return (
            f"{began} Games after {wording.day(fault.last_day)} show less of it; if it was mended, "
            "start an epoch in the config to judge them afresh."
        )
    return began


def _began(onset: Onset | None) -> str:
    if onset is None:
        return "It may have been so from the first game."
    if onset.earliest == onset.latest:
        return f"It most likely began on {wording.day(onset.day)}, and no other day is plausible."
    between = wording.period(onset.earliest, onset.latest)
    return f"It most likely began on {wording.day(onset.day)} ({between})."


def in_turn(faults: Sequence[Fault], sentences: Iterable[str]) -> str:
    """A sentence about each fault, after its days."""
    pairs = zip(faults, sentences, strict=True)
    return " ".join(
        f"{wording.capitalised(fault_days(fault))}: {text}" if len(faults) > 1 else text
        for fault, text in pairs
    )


def fault_days(fault: Fault) -> str:
    if fault.onset and fault.last_day:
        return wording.period(fault.onset.day, fault.last_day)
    if fault.onset:
        return f"from {wording.day(fault.onset.day)}"
    return f"until {wording.day(fault.last_day)}" if fault.last_day else "in the undated games"


def when_of_several(faults: Sequence[Fault]) -> str:
    sentences = [f"There are {len(faults)} faults, one after another."]
    for fault in faults:
        which = "The first" if fault is faults[0] else "The next"
        sentence = when_sentence(fault, True) if fault is faults[-1] else _began(fault.onset)
        sentences.append(which + (sentence or "").removeprefix("It"))
    return " ".join(sentences)
