"""The first screen: the verdict, what it rests on, and what to do about it."""

from collections.abc import Sequence

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.findings.audit.model_evidence import Diagnosis
from diceaudit.render.audit.each_die import die_summary
from diceaudit.render.audit.probabilities import furthest_out
from diceaudit.render.audit.process import record_caveats
from diceaudit.render.audit.verdicts import VERDICTS
from diceaudit.report.document import (
    Block,
    Bullets,
    Callout,
    Code,
    Column,
    Definitions,
    Inline,
    Link,
    Paragraph,
    Strong,
    Table,
    Text,
    Verdict,
)

PROCESS_ANCHOR = "process"
_NOW = {
    "consistent": "The current games are consistent with their rule.",
    "insufficient": "There are too few current games to judge.",
}


def subtitle(audit: Audit) -> str:
    unit = min((each.unit for each in audit.cohorts), default=("game", "games"))
    parts = [wording.count(audit.records.games, *unit), wording.count(audit.records.rolls, "roll")]
    first_days = [each.first_day for each in audit.cohorts if each.first_day]
    if first_days and audit.last_day:
        parts.append(wording.period(min(first_days), audit.last_day))
    return " · ".join(parts)


def summary_blocks(audit: Audit, notices: Sequence[str], anchors: Sequence[str]) -> list[Block]:
    """`anchors` are those of the cohorts that have a section, in order."""
    blocks: list[Block] = [Callout("", [Paragraph(notice)], "warn") for notice in notices]
    # With several cohorts the gravest sentence leads, and the rest follow its details.
    headline, stop, others = audit.headline.partition(". ")
    facts = _facts(audit.cohorts[0], audit.headline) if audit.cohorts else []
    if others:
        facts.append(("Other games", others))
    if audit.verdict == "inconsistent" != audit.current_verdict:
        ended = "Every alarm belongs to an epoch that has ended. "
        facts.append(("Since then", ended + _NOW[audit.current_verdict]))
    if problems := record_caveats(audit.records.ledger):
        link = Link("See which", f"#{PROCESS_ANCHOR}")
        facts.append(("The records", [f"{wording.listing(problems)}. ", link, "."]))
    inside: list[Block] = [Definitions(facts)] if facts else []
    if [each for each in audit.cohorts if each.verdict == audit.verdict] != audit.cohorts[:1]:
        inside.insert(0, Paragraph(["For the games under ", Strong(audit.cohorts[0].label), ":"]))
    badge = VERDICTS[audit.verdict]
    blocks.append(Verdict(badge.tone, badge.text, headline + stop.strip(), inside))
    if len(audit.cohorts) > 1:
        blocks.append(_cohorts_table(audit, anchors))
    return blocks


def cohort_verdict(cohort: Cohort) -> Verdict:
    badge = VERDICTS[cohort.verdict]
    return Verdict(
        badge.tone, badge.text, cohort.headline, [Definitions(_facts(cohort, cohort.headline))]
    )


def _facts(cohort: Cohort, headline: str) -> list[tuple[str, Text]]:
    diagnosis = cohort.diagnosis
    facts: list[tuple[str, str | None]] = []
    if diagnosis:
        facts += [
            ("What is off", diagnosis.what_is_off),
            ("Furthest out", None if diagnosis.effect else furthest_out(cohort)),
            ("Best fit", diagnosis.explanation),
            ("Since when", _since_when(diagnosis)),
            ("What to look at", diagnosis.look_at),
        ]
    facts += [
        ("Die by die", die_summary(cohort)),
        ("Rests on", cohort.rests_on),
        ("Rules out", cohort.rules_out),
        ("Bear in mind", " ".join(cohort.caveats)),
    ]
    fits: list[Inline] = (
        [" diceaudit calls this ", Code(cohort.best_fit), "."] if cohort.best_fit else []
    )
    if diagnosis and diagnosis.best and diagnosis.best.kind == "repeat-weight":
        fits.append(" The weight scales the odds of rolling the last total again; 1 is no change.")
    return [
        (label, [text, *fits] if label == "Best fit" else text)
        for label, text in facts
        if text and text not in headline
    ]


def _since_when(diagnosis: Diagnosis) -> str | None:
    """The body counts all games, so it shows a smaller effect than the first screen."""
    if diagnosis.when and diagnosis.onset and diagnosis.effect:
        return f"{diagnosis.when} The sizes above leave out earlier games."
    return diagnosis.when


def _cohorts_table(audit: Audit, anchors: Sequence[str]) -> Table:
    more_alarms = any(each.diagnosis for each in audit.cohorts[1:])
    rows = [
        [
            Link(each.label, f"#{anchors[index]}") if index < len(anchors) else each.label,
            VERDICTS[each.verdict],
            each.games,
            each.rolls,
            *[each.diagnosis.what_is_off if each.diagnosis else None] * more_alarms,
        ]
        for index, each in enumerate(audit.cohorts)
    ]
    counts = [Column("Games", wording.number), Column("Rolls", wording.number)]
    columns: list[Column | str] = ["Rule", "Verdict", *counts, *["What is off"] * more_alarms]
    return Table("Each game is judged by its own rule", columns, rows, name="cohorts", limit=200)


def unavailable_blocks(cohort: Cohort) -> list[Block]:
    if not cohort.unavailable:
        return []
    by_reason: dict[str, list[str]] = {}
    for analysis, reason in cohort.unavailable.items():
        by_reason.setdefault(reason, []).append(analysis)
    items: list[Text] = [
        [Strong("; ".join(names) + ". "), reason] for reason, names in by_reason.items()
    ]
    return [Callout("Unavailable with these records", [Bullets(items)])]
