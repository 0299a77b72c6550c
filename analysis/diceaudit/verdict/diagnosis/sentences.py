"""The diagnosis in words."""

from diceaudit import wording
from diceaudit.analyses.common.findings import Rate
from diceaudit.analyses.common.outcomes import REPEAT
from diceaudit.verdict.diagnosis.model import Rival


def often(ratio: float) -> str:
    return f"{wording.percent(abs(ratio - 1))} {'more' if ratio > 1 else 'less'}"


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
        bounds = f"{often(ratio.low)} to {often(ratio.high)}"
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
        named = "" if best.kind in ("repeat-weight", "colonist") else f"{best.setting.name} "
        sentence += f" ({named}{bounds})"
    return sentence + "."
