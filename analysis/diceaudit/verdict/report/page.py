"""Puts the audit report together from the findings and the result tables."""

from collections.abc import Sequence

from diceaudit.analyses.common.analysis import Chapter
from diceaudit.analyses.common.tables import Frames, PageTables
from diceaudit.analyses.registry import ANALYSES
from diceaudit.report.document import (
    SIMULATED,
    Block,
    Contents,
    Details,
    Document,
    Inline,
    Link,
    Paragraph,
    Section,
    Strong,
    Table,
)
from diceaudit.verdict.campaign.model import Campaign
from diceaudit.verdict.campaign.sentences import main_of
from diceaudit.verdict.model import Audit, Cohort
from diceaudit.verdict.report.campaign import campaign_verdict, luck_blocks, other_dice_blocks
from diceaudit.verdict.report.diagnosis import diagnosis_blocks, rivals_table
from diceaudit.verdict.report.evidence import closing_blocks, evidence_blocks, evidence_tables
from diceaudit.verdict.report.process import process_blocks, process_tables, worded
from diceaudit.verdict.report.proofs import proofs_sections
from diceaudit.verdict.report.provenance import provenance_blocks, provenance_tables
from diceaudit.verdict.report.summary import (
    PROCESS_ANCHOR,
    SESSIONS_ANCHOR,
    cohort_verdict,
    cohorts_table,
    leading_cohort,
    subtitle,
    summary_blocks,
    unavailable_blocks,
)
from diceaudit.verdict.report.watches import watches_sections

# These bound the size of the page, however many rules and epochs the store holds.
FULL_COHORTS = 6
SHOWN_COHORTS = 20
_NORMAL_RANGE = (
    "Sound dice are dice that follow their rule. In every figure gold is what happened, and the "
    "pale band is the normal range: where sound dice land 19 times in 20. So a few points outside "
    "it are usual, and only the evidence decides. With many rolls the band can be thinner than a "
    "line."
)
_MORE_IN_HTML = "The checks and charts behind these results are folded away in audit.html."

_PASSED_OVER = ("See ", Link("what was read, and what was passed over", "#provenance"), ".")


class AuditPage:
    """Its tables are made at once. Figures are drawn only for the `document`."""

    def __init__(self, audit: Audit, frames: Frames) -> None:
        self._audit, self._kinds = audit, _kinds_in_detail(audit)
        self._shown = [each for each in audit.cohorts if not each.seatless][:SHOWN_COHORTS]
        self._anchors = [f"cohort-{number}" for number in range(1, len(self._shown) + 1)]
        self._cohorts = cohorts_table(audit, frames, self._anchors)
        self._frames = frames
        self._process, self._provenance = (
            process_tables(audit, frames),
            provenance_tables(audit, frames),
        )
        self._by_cohort = {
            each.label: _cohort_tables(each, frames) for each in (*self._shown, *self._kinds)
        }

    @property
    def tables(self) -> list[tuple[str, Table]]:
        """Those that have rows, each with the name that its file is called after."""
        named = [("cohorts", self._cohorts)]
        for label, parts in self._by_cohort.items():
            named += [
                (f"{label} {topic}", table)
                for part in parts.values()
                for topic, table in part.items()
            ]
        named += [*self._process.items(), *self._provenance.items()]
        return [(name, table) for name, table in named if table.rows]

    def document(self, notices: Sequence[str] = ()) -> Document:
        """`notices` are warnings about the run itself, shown above the verdict."""
        audit = self._audit
        if audit.campaign and audit.only_sessions:
            body = self._sessions(audit.campaign)
        else:
            body = self._games()
        first = next((at for at, block in enumerate(body) if isinstance(block, Section)), len(body))
        body[first:first] = [
            *proofs_sections(audit.records.proofs),
            *watches_sections(audit.watches, self._frames),
        ]
        if process := process_blocks(audit, self._process):
            title = "The records" if audit.only_sessions else "An inspectable process"
            body.append(Section(title, process, PROCESS_ANCHOR))
        return Document(
            title=audit.title,
            subtitle=subtitle(audit),
            banner=worded(audit, SIMULATED) if audit.simulated else "",
            footer=f"diceaudit {audit.provenance.versions.get('diceaudit', '')}".strip(),
            blocks=[
                *summary_blocks(audit, notices, self._cohorts),
                *body,
                Section("Provenance", provenance_blocks(audit, self._provenance)),
            ],
        )

    def _games(self) -> list[Block]:
        audit, shown, leader = self._audit, self._shown, leading_cohort(self._audit)
        opening = self._opening(leader) if leader else []
        if len(audit.cohorts) == 1:
            opening.append(_rule(shown[0]))
            body = [*unavailable_blocks(shown[0]), *self._chapters(shown[0], "")]
        else:
            body = [self._cohort(index, each is leader) for index, each in enumerate(shown)]
        if campaign := audit.campaign:
            verdict = campaign_verdict(campaign, [one for one in audit.cohorts if one.seatless])
            blocks = [verdict, *self._sessions(campaign)]
            body.insert(0, Section("The sessions", blocks, SESSIONS_ANCHOR, new_page=True))
        return [*opening, Contents(), *[Paragraph(_NORMAL_RANGE, small=True)] * bool(shown), *body]

    def _sessions(self, campaign: Campaign) -> list[Block]:
        """One page, and then the rest, of which the PDF has only what explains an alarm."""
        main = main_of(campaign, self._audit.cohorts)
        others = [one for one in self._audit.cohorts if one.seatless and one is not main]
        rest: list[Block] = [
            Paragraph([Strong(f"The {main.name}. "), main.rests_on]),
            *other_dice_blocks(others),
        ]
        for number, kind in enumerate(self._kinds, 1):
            chapters = self._chapters(kind, f"dice-{number}")
            blocks: list[Block] = [_rule(kind), cohort_verdict(kind)]
            if kind is not main:
                blocks += self._opening(kind)
            blocks += [
                Details(
                    each.title, each.blocks, bool(kind.cause) and each.title == Chapter.EVIDENCE
                )
                for each in chapters
            ]
            rest.append(Details(f"The {kind.name} in detail", blocks, in_pdf=bool(kind.cause)))
        rest.append(Paragraph(_MORE_IN_HTML, small=True))
        return [
            *luck_blocks(campaign, main),
            *self._opening(main),
            *[Paragraph(_PASSED_OVER, small=True)] * bool(self._audit.records.ledger.sources.count),
            Section("Each kind of dice", rest, "dice", new_page=True),
        ]

    def _cohort(self, index: int, leading: bool) -> Section:
        cohort, anchor = self._shown[index], self._anchors[index]
        blocks: list[Block] = [_rule(cohort)]
        if not leading:  # The leader's verdict opens the report.
            blocks += [cohort_verdict(cohort), *self._opening(cohort)]
        blocks += unavailable_blocks(cohort)
        if index >= FULL_COHORTS:
            blocks.append(self._by_cohort[cohort.label][None]["families"])
            blocks.append(
                Paragraph("The other analyses of these games are in findings.json.", True)
            )
        elif index and cohort.verdict == "insufficient":
            chapters = self._chapters(cohort, anchor)
            blocks += [Details(each.title, each.blocks, in_pdf=False) for each in chapters]
            blocks.append(
                Paragraph("With so few rolls, the PDF leaves out these games’ figures.", True)
            )
        else:
            blocks += self._chapters(cohort, anchor)
        return Section(f"Games under {cohort.label}", blocks, anchor, new_page=not index)

    def _opening(self, cohort: Cohort) -> list[Block]:
        tables = self._by_cohort[cohort.label]
        return [
            block
            for analysis in ANALYSES
            if analysis.opening
            for block in analysis.opening(cohort, cohort, tables[analysis.name])
        ]

    def _chapters(self, cohort: Cohort, anchor: str) -> list[Section]:
        tables = self._by_cohort[cohort.label]
        chapters: dict[Chapter, list[Block]] = {chapter: [] for chapter in Chapter}
        chapters[Chapter.EVIDENCE] += evidence_blocks(cohort)
        for analysis in ANALYSES:
            if analysis.section and analysis.chapter:
                chapters[analysis.chapter] += analysis.section(
                    cohort, cohort, tables[analysis.name]
                )
        chapters[Chapter.EVIDENCE] += diagnosis_blocks(cohort, tables[None]) + closing_blocks(
            tables[None]
        )
        return [
            Section(chapter.value, blocks, f"{anchor} {chapter}")
            for chapter, blocks in chapters.items()
            if blocks
        ]


def _kinds_in_detail(audit: Audit) -> list[Cohort]:
    """Of sessions: the dice in alarm, the main dice, and then those with rolls enough to pass."""
    main = audit.campaign.main if audit.campaign else None
    kinds = [each for each in audit.cohorts if each.seatless]
    kinds.sort(key=lambda each: (not each.cause, each.label != main))
    return [
        each
        for place, each in enumerate(kinds)
        if each.label == main or (each.verdict != "insufficient" and place < FULL_COHORTS)
    ]


def _cohort_tables(cohort: Cohort, frames: Frames) -> dict[str | None, PageTables]:
    """By the name of the analysis, or None for the verdict's own."""
    own = {
        name: frame[frame["cohort"] == cohort.label]
        for name, frame in frames.items()
        if "cohort" in frame
    }
    return {
        None: {**evidence_tables(cohort, own), "rivals": rivals_table(cohort, own)},
        **{analysis.name: analysis.page_tables(cohort, own) for analysis in ANALYSES},
    }


def _rule(cohort: Cohort) -> Paragraph:
    text: list[Inline] = [Strong("The rule. "), cohort.description]
    if cohort.epoch and cohort.epoch.reason:
        text += [Strong(cohort.worded(" Why these games are judged apart. ")), cohort.epoch.reason]
    return Paragraph(text)
