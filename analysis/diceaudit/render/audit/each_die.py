"""A set of dice: a verdict on each one."""

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.findings.audit.model_evidence import DieVerdict
from diceaudit.render.audit import shared
from diceaudit.render.audit.verdicts import VERDICTS
from diceaudit.report.characters import shortened
from diceaudit.report.document import Block, Code, Column, Figure, Table

_FEW_DICE = 10


def die_summary(cohort: Cohort) -> str:
    """For the first screen: how the dice fared, with the failing ones named."""
    parts = []
    for verdict, said in (
        ("inconsistent", "inconsistent"),
        ("consistent", "consistent"),
        ("insufficient", "with too few rolls to judge alone"),
    ):
        ids = [shortened(die.game_id, 40) for die in cohort.each_die if die.verdict == verdict]
        if ids:
            named = f" ({wording.listing(ids)})" if verdict == "inconsistent" else ""
            counted = wording.count(len(ids), "die", "dice")
            parts.append(f"{counted} {said}{named if len(ids) <= _FEW_DICE else ''}")
    if parts and len(cohort.each_die) < cohort.games:
        parts[0] = f"Of the {len(cohort.each_die)} most suspect: {parts[0]}"
    return "; ".join(parts) + "." if parts else ""


def die_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    dice = cohort.each_die
    if not dice:
        return []
    columns: list[Column | str] = [
        "Die",
        "Verdict",
        Column("Rolls", wording.number),
        Column("Evidence", wording.evidence, "Evidence (log10)"),
        Column("Alarm at", wording.evidence, "Alarm at (log10)"),
        Column("Chi-square", lambda value: wording.number(value, 2)),
        Column("p-value", wording.p_value),
    ]
    rows = [
        [
            Code(die.game_id),
            VERDICTS[die.verdict],
            die.rolls,
            die.log10_evidence,
            die.log10_needed,
            die.classical.statistic if die.classical else None,
            die.classical.p_value if die.classical else None,
        ]
        for die in dice
    ]
    note = (
        "Among many dice some look odd by chance, so the alarm allows for their number. "
        "The p-values do not, and hold for one planned look."
    )
    flagged = [index for index, die in enumerate(dice) if die.verdict == "inconsistent"]
    name = shared.csv_name(cohort, "die verdicts")
    verdicts = Table("Each die, most suspect first", columns, rows, note, flagged, name, limit=200)
    faces = [Column(str(face), wording.number) for face in range(1, len(dice[0].counts) + 1)]
    counts = Table(
        "Times each face came",
        ["Die", *faces],
        [[Code(die.game_id), *die.counts] for die in dice],
        name=shared.csv_name(cohort, "faces of each die"),
        limit=max(1, 2000 // len(faces)),
    )
    listed = shared.folded("The verdict on every die", verdicts, in_pdf=True)
    shown = verdicts if len(dice) <= _FEW_DICE else listed
    return [*_figure(dice), shown, shared.folded("The counts of each die", counts)]


def _figure(dice: list[DieVerdict]) -> list[Figure]:
    alarms = sum(die.verdict == "inconsistent" for die in dice)
    drawn = [die for die in dice if die.faces][: max(2, alarms)]
    if not drawn:
        return []
    charts = [
        shared.counts_panel(
            f"Die {shortened(die.game_id, 18)}: {VERDICTS[die.verdict].text.lower()}",
            range(1, len(die.faces) + 1),
            die.faces,
            "Face",
        )
        for die in drawn
    ]
    if alarms:
        found = f"{wording.count(alarms, 'die is', 'dice are')} inconsistent with the rule"
    else:
        found = "No die raises an alarm"
    reading = f"{found}; here are the {len(drawn)} with the most evidence against them."
    alt = "Bar charts of how often each face came, for the most suspect dice."
    return [Figure("The most suspect dice", charts, reading, alt)]
