"""Which standard faults the rolls exclude by now, and how many more games the others need."""

import math
from collections.abc import Iterator

from diceaudit import wording
from diceaudit.findings.audit.case import Case
from diceaudit.findings.audit.model_evidence import Exclusion
from diceaudit.inference.checks.naming import plural
from diceaudit.inference.checks.order import REPEAT
from diceaudit.inference.checks.rivals import RARER_BY
from diceaudit.rules import MAX_SEATS
from diceaudit.stats.checks import Tilt
from diceaudit.stats.intervals import trials_to_exclude
from diceaudit.stats.tables import Counts

Claims = list[tuple[Counts, float]]
"""Events, each with the multiple of its forecast that a fault would make it."""


def build_exclusions(case: Case) -> list[Exclusion]:
    """A fault is excluded once each claim that it could make lies outside that event's interval."""
    exclusions = []
    for fault, claims in _standard_faults(case):
        growth = [_growth_to_exclude(counts, ratio, case.alpha) for counts, ratio in claims]
        if growth:
            more = max(growth) * case.count("games")
            exclusions.append(
                Exclusion(
                    fault=fault,
                    excluded=more == 0,
                    more_games=math.ceil(float(f"{more:.2g}")) if 0 < more < math.inf else None,
                )
            )
    return exclusions


def _growth_to_exclude(counts: Counts, ratio: float, alpha: float) -> float:
    """How many times the trials so far."""
    hits, trials = float(counts.hits), float(counts.trials)
    chance = float(counts.expected) / trials
    return trials_to_exclude(hits, trials, chance, min(chance * ratio, 1), alpha) / trials


def _standard_faults(case: Case) -> Iterator[tuple[str, Claims]]:
    dice, checks = case.rule.dice, {check.id: check for check in case.evidence.checks}

    def either_way(subject: str, ids: list[str], *sizes: float) -> Iterator[tuple[str, Claims]]:
        events = [checks[name].summary() for name in ids if name in checks]
        for size in sizes:
            claims = [(one, 1 + sign * size) for one in events if one.expected for sign in (-1, 1)]
            yield f"{subject} {wording.percent(size)} rarer or commoner", claims

    every_total = [f"total-{total}" for total in dice.totals]
    if dice.count == 1:
        yield from either_way("Any one face", every_total, 0.5, 0.25, 0.05)
    else:
        commonest = dice.totals[case.commonest_outcome]
        yield from either_way(
            plural(commonest).capitalize(), [f"total-{commonest}"], 0.25, 0.1, 0.02
        )
        if dice.has_robber:
            yield from either_way("Sixes or eights", ["total-6", "total-8"], 0.05)
        yield from either_way("Any one total", every_total, 0.25)
    yield from either_way("Doubles", ["doubles"], 0.1)
    yield from either_way("Repeats of the last total", [REPEAT[0]], 0.25, 0.05)
    yield from either_way("Long-absent totals", ["overdue-2"], 0.2)
    if dice.has_robber:
        by_seat = [f"seat-{seat}-total-7" for seat in range(1, MAX_SEATS + 1)]
        yield from either_way("One seat's sevens", by_seat, 0.25, 0.1)
        by_payment = [name for name in checks if name.startswith("sevens-group-paid=")]
        yield from either_way("Payers' or non-payers' sevens", by_payment, 0.2)
        yield from either_way("Sevens against big hands", ["sevens-big-hand"], 0.2)

    listed_above = {
        name for name in checks if name.startswith(("rival-repeat", "rival-missing", "rival-flat"))
    }
    mistakes: dict[str, Claims] = {}
    for check in sorted(checks.values(), key=lambda one: one.id):
        tilt = check.checks
        if isinstance(tilt, Tilt) and check.id not in listed_above and check.summary().expected:
            counts = check.summary()
            ratio = tilt.expected_under_rival() / float(counts.expected)
            mistakes.setdefault(check.label.removeprefix(RARER_BY), []).append((counts, ratio))
    for label, claims in mistakes.items():
        # Faces and totals are two views of one fault, and either can exclude it. The ways of
        # shuffling are different faults, and all must go.
        if case.rule.memoryless:
            claims = [
                min(claims, key=lambda claim: _growth_to_exclude(claim[0], claim[1], case.alpha))
            ]
        yield wording.capitalised(label), claims
