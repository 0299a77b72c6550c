"""The evidence as findings: leading checks, families, the path over time, and each die."""

from collections import Counter

import numpy as np

from diceaudit.findings.audit.case import Case, verdict_without_alarm
from diceaudit.findings.audit.fit import PEARSON
from diceaudit.findings.audit.model_evidence import (
    Check,
    DieVerdict,
    EvidencePoint,
    FamilySummary,
)
from diceaudit.findings.audit.rates import classical, rates
from diceaudit.inference.checks.catalogue import question_of
from diceaudit.inference.checks.order import REPEAT
from diceaudit.inference.evidence import Weighed
from diceaudit.stats.classical import pearson
from diceaudit.stats.tables import Counts

LISTED_PER_FAMILY = 6
LISTED_ALARMS_PER_FAMILY = 12
ALWAYS_LISTED = {REPEAT[0], "doubles", "totals-omnibus", "total-7"}
LISTED_DICE, DRAWN_DICE = 500, 6
LOG_10 = float(np.log(10))


def build_checks(case: Case) -> list[Check]:
    listed: list[Weighed] = []
    places: Counter[str] = Counter()
    for check in case.evidence.checks:
        places[check.family] += 1
        room = LISTED_ALARMS_PER_FAMILY if case.alarms(check) else LISTED_PER_FAMILY
        if places[check.family] <= room or check.id in ALWAYS_LISTED:
            listed.append(check)
    summaries = [check.summary() for check in listed]
    ratios = {}
    counted = [row for row, check in enumerate(listed) if check.checks.kind in ("rate", "rival")]
    if counted:
        found = rates(
            [""] * len(counted), Counts.join([summaries[row] for row in counted]), case.alpha
        )
        ratios = {row: rate.ratio for row, rate in zip(counted, found, strict=True)}
    weighed = [
        Check(
            id=check.id,
            family=check.family,
            alarm=case.alarms(check),
            observed=_plain(float(summary.hits)),
            expected=float(summary.expected),
            log10_evidence=check.log_peak / LOG_10,
            label=check.label,
            kind=check.checks.kind,
            weight=check.weight,
            ratio=ratios.get(row),
        )
        for row, (check, summary) in enumerate(zip(listed, summaries, strict=True))
    ]
    facts = _fact_checks(case)
    return [*(fact for fact in facts if fact.alarm), *weighed, *(f for f in facts if not f.alarm)]


def _plain(value: float) -> int | float:
    return int(value) if value.is_integer() else value


def _fact_checks(case: Case) -> list[Check]:
    facts = [("impossible-rolls", "games with a roll that the rule forbids", case.impossible)]
    if case.keeps_turns:
        facts.append(("turn-order", "games in which a seat rolls out of turn", case.turn_faults))
    return [
        Check(
            id=name,
            family="record",
            alarm=bool(games.any()),
            observed=int(games.sum()),
            expected=0,
            log10_evidence=0,
            label=label,
            kind="fact",
            weight=0,
        )
        for name, label, games in facts
    ]


def build_families(case: Case) -> list[FamilySummary]:
    counts = Counter(check.family for check in case.evidence.checks)
    facts = _fact_checks(case)
    weighed = [
        FamilySummary(
            family=family,
            question=question_of(family, case.rule),
            checks=counts[family],
            weight=case.weights[family],
            log10_evidence=path.max() / LOG_10,
            alarm=bool(path.max() >= -np.log(case.alpha)),
        )
        for family, path in case.evidence.family_paths.items()
    ]
    record = FamilySummary(
        family="record",
        question="Does the record hold anything that cannot happen?",
        checks=len(facts),
        weight=0,
        log10_evidence=0,
        alarm=any(fact.alarm for fact in facts),
    )
    return [*weighed, record]


def build_evidence_path(case: Case) -> list[EvidencePoint]:
    so_far = np.cumsum(case.sums["games"])
    return [
        EvidencePoint(day=case.date(row), games=so_far[row], log10_evidence=value / LOG_10)
        for row, value in enumerate(case.evidence.log_path)
    ]


def build_each_die(case: Case) -> list[DieVerdict]:
    dice = case.each_die
    if dice is None:
        return []
    needed = -np.log(case.alpha * case.weights["faces"]) - dice.log_stakes
    labels = [str(face) for face in case.rule.dice.totals]
    alarmed = dice.log_evidence >= needed
    verdicts = []
    for place, row in enumerate(np.lexsort([-dice.log_evidence, ~alarmed])[:LISTED_DICE]):
        seen, expected = dice.counts[row], dice.expected[row]
        counts = Counts(seen, expected, np.full(len(seen), seen.sum()))
        otherwise = verdict_without_alarm(case.rule, counts, case.alpha)
        verdicts.append(
            DieVerdict(
                game_id=dice.ids[row],
                rolls=seen.sum(),
                verdict="inconsistent" if alarmed[row] else otherwise,
                log10_evidence=dice.log_evidence[row] / LOG_10,
                log10_needed=needed[row] / LOG_10,
                counts=seen.astype(int).tolist(),
                faces=rates(labels, counts, None) if place < DRAWN_DICE else [],
                classical=classical("The faces follow the rule", PEARSON, pearson(seen, expected)),
            )
        )
    return verdicts
