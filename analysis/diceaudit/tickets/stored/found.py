"""The audit's alarms, in the terms of what a player may claim."""

import re
from collections.abc import Collection, Iterator

from diceaudit.rules import parse_rule
from diceaudit.rules.totals import as_word, shown_totals
from diceaudit.tickets.answer import Whose
from diceaudit.tickets.model import AlarmTopic
from diceaudit.verdict.model import Check, Cohort

_TOTAL = "total-(?P<total>.+)"
_OF = "(-after-[0-9]+)?-of-(?P<player>.*)"
_CHECKS = (
    # The ids of checks, their kind of claim, and what they add up.
    (f"(?P<against>opponents-)?doubles{_OF}", "doubles", "doubles"),
    ("doubles(?P<bots>-group-roller=bot)?", "doubles", "doubles"),
    (f"(?P<against>opponents-)?pips{_OF}", "versus", "pips"),
    (f"openings{_OF}", "opening", "openings"),
    (_TOTAL, "count", "total"),
    (f"wait-from-[0-9]+s-{_TOTAL}", "idle", "total"),
    ("cards-to-trailer", "trailing", "cards"),
    ("sevens-group-standing=trailing", "trailing", "total"),
    (f"{_TOTAL}-group-standing=trailing", "trailing", "total"),
    ("seat-[0-9]+(-of-[0-9]+)?-total-(?P<total>7)", "sevens", "total"),
    ("repeat-last-total", "doubled", "repeats"),
    ("(absent|overdue)-[0-9]+", "drought", "waits"),
    ("shared-stretch", "repeat", "stretches"),
)


def alarms_found(cohort: Cohort, player: str | None, met: Collection[str]) -> list[AlarmTopic]:
    """The lead first. Those about one player count only for them, and for who `met` them."""
    lead = cohort.diagnosis and cohort.diagnosis.lead_check
    alarms = sorted((each for each in cohort.checks if each.alarm), key=lambda c: c.id != lead)
    topics = [topic for check in alarms for topic in _topics(cohort, check, player, met)]
    if not (alarms and alarms[0].family in ("totals", "faces")):
        return topics
    # A fault in everybody's rolls also shows in each seat's and player's, and in their order.
    return [each for each in topics if each.whose == "table" and each.kind in ("count", "doubles")]


def _topics(
    cohort: Cohort, check: Check, player: str | None, met: Collection[str]
) -> Iterator[AlarmTopic]:
    totals = {as_word(total): total for total in shown_totals(parse_rule(cohort.rule).dice)}
    leads = cohort.diagnosis is not None and check.id == cohort.diagnosis.lead_check
    for pattern, kind, measure in _CHECKS:
        if not (match := re.fullmatch(pattern, check.id, re.DOTALL)):
            continue
        named = match.groupdict()
        total = 7 if check.id.startswith("sevens") else totals.get(named.get("total", ""))
        whose = _whose(named, player, met)
        if whose and (total is not None or "total" not in named):
            yield AlarmTopic(
                kind=kind,
                measure=measure,
                total=total,
                direction="many" if check.observed > check.expected else "few",
                whose=whose,
                label=check.label,
                leads=leads or whose != "table",
            )


def _whose(named: dict[str, str | None], player: str | None, met: Collection[str]) -> Whose | None:
    if (subject := named.get("player")) is None:
        return "others" if named.get("bots") else "table"
    if subject == player:
        return "others" if named.get("against") else "mine"
    return "others" if subject in met and not named.get("against") else None
