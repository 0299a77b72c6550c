"""Puts the audit report together. A new analysis is one function, named in `CHAPTERS`."""

from collections.abc import Callable, Sequence

from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.render.audit import summary
from diceaudit.render.audit.benefit import benefit_blocks, luck_blocks
from diceaudit.render.audit.diagnosis import diagnosis_blocks
from diceaudit.render.audit.droughts import drought_blocks
from diceaudit.render.audit.each_die import die_blocks
from diceaudit.render.audit.evidence import (
    check_blocks,
    evidence_blocks,
    exclusion_blocks,
    family_blocks,
)
from diceaudit.render.audit.groups import group_blocks
from diceaudit.render.audit.probabilities import probability_blocks
from diceaudit.render.audit.process import process_blocks
from diceaudit.render.audit.provenance import provenance_blocks
from diceaudit.render.audit.seats import lopsided_blocks, seat_blocks
from diceaudit.render.audit.swings import error_blocks
from diceaudit.report.document import (
    SIMULATED,
    Block,
    Contents,
    Details,
    Document,
    Inline,
    Paragraph,
    Section,
    Strong,
)

Part = Callable[[Audit, Cohort], list[Block]]
"""Gives no blocks where it does not apply, and a chapter with none is left out."""

CHAPTERS: dict[str, tuple[Part, ...]] = {
    "The evidence": (
        evidence_blocks,
        die_blocks,
        diagnosis_blocks,
        family_blocks,
        exclusion_blocks,
        check_blocks,
    ),
    "Correct probabilities": (probability_blocks,),
    "Fewer extreme swings": (error_blocks, drought_blocks),
    "The same rules for everyone": (
        seat_blocks,
        lopsided_blocks,
        group_blocks,
        benefit_blocks,
        luck_blocks,
    ),
}

# These bound the size of the page, however many rules and epochs the store holds.
FULL_COHORTS = 6
SHOWN_COHORTS = 20

_NORMAL_RANGE = (
    "Sound dice are dice that follow their rule. In every figure gold is what happened, and the "
    "pale band is the normal range: where sound dice land 19 times in 20. So a few points outside "
    "it are usual, and only the evidence decides. With many rolls the band can be thinner than a "
    "line."
)


def audit_document(audit: Audit, notices: Sequence[str] = ()) -> Document:
    """`notices` are warnings about the run itself, shown above the verdict."""
    shown = audit.cohorts[:SHOWN_COHORTS]
    anchors = [f"cohort-{number}" for number in range(1, len(shown) + 1)]
    if len(shown) == 1:
        opening = [_rule(shown[0])]
        body = [*summary.unavailable_blocks(shown[0]), *_chapters(audit, shown[0], "")]
    else:
        opening, body = [], [_cohort(audit, index, anchor) for index, anchor in enumerate(anchors)]
    if process := process_blocks(audit):
        body.append(Section("An inspectable process", process, summary.PROCESS_ANCHOR))
    return Document(
        title=audit.title,
        subtitle=summary.subtitle(audit),
        banner=SIMULATED if audit.simulated else "",
        footer=f"diceaudit {audit.provenance.versions.get('diceaudit', '')}".strip(),
        blocks=[
            *summary.summary_blocks(audit, notices, anchors),
            *opening,
            Contents(),
            *([Paragraph(_NORMAL_RANGE, small=True)] if shown else []),
            *body,
            Section("Provenance", provenance_blocks(audit)),
        ],
    )


def _cohort(audit: Audit, index: int, anchor: str) -> Section:
    cohort = audit.cohorts[index]
    blocks: list[Block] = [_rule(cohort)]
    if index:  # The first cohort's verdict opens the report.
        blocks.append(summary.cohort_verdict(cohort))
    blocks += summary.unavailable_blocks(cohort)
    if index >= FULL_COHORTS:
        blocks += family_blocks(audit, cohort)
        blocks.append(Paragraph("The other analyses of these games are in findings.json.", True))
    elif index and cohort.verdict == "insufficient":
        chapters = _chapters(audit, cohort, anchor)
        blocks += [Details(each.title, each.blocks, in_pdf=False) for each in chapters]
        blocks.append(
            Paragraph("With so few rolls, the PDF leaves out these games’ figures.", True)
        )
    else:
        blocks += _chapters(audit, cohort, anchor)
    return Section(f"Games under {cohort.label}", blocks, anchor, new_page=not index)


def _chapters(audit: Audit, cohort: Cohort, anchor: str) -> list[Section]:
    chapters = [
        Section(
            title, [block for part in parts for block in part(audit, cohort)], f"{anchor} {title}"
        )
        for title, parts in CHAPTERS.items()
    ]
    return [chapter for chapter in chapters if chapter.blocks]


def _rule(cohort: Cohort) -> Paragraph:
    text: list[Inline] = [Strong("The rule. "), cohort.description]
    if cohort.epoch and cohort.epoch.reason:
        text += [Strong(" Why these games are judged apart. "), cohort.epoch.reason]
    return Paragraph(text)
