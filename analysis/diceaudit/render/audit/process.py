"""The fourth promise: whether the records hold together, and what could not be used."""

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.report.document import Badge, Block, Code, Column, Paragraph, Table
from diceaudit.store.ledger import GameProblem, Ledger, Listing

_PDF_ROWS = 15


def record_caveats(ledger: Ledger) -> list[str]:
    """What the first screen must say about the records."""
    failures = sum(each.failures.count for each in ledger.inspections)
    counted = (
        (ledger.set_aside.count, "game was", "games were", "set aside"),
        (ledger.unreadable.count, "file", "files", "could not be read"),
        (ledger.conflicts.count, "record conflicts", "records conflict", "with a stored game"),
        (failures, "check", "checks", "on the records themselves failed"),
    )
    return [f"{wording.count(n, one, many)} {what}" for n, one, many, what in counted if n]


def process_blocks(audit: Audit) -> list[Block]:
    ledger = audit.records.ledger
    blocks = _checks(audit)
    for each in ledger.inspections:
        blocks += _problems(f"Failed: {each.check}", each.failures, f"failed {each.check}")
    title = wording.count(ledger.set_aside.count, "game") + " set aside"
    blocks += _problems(title, ledger.set_aside, "games set aside")
    title = wording.count(ledger.conflicts.count, "conflicting record") + ", not used"
    blocks += _problems(title, ledger.conflicts, "conflicts")
    if ledger.unreadable.count:
        blocks.append(
            Table(
                wording.count(ledger.unreadable.count, "file") + " skipped",
                ["File", "Why"],
                [[Code(each.file), each.reason] for each in ledger.unreadable.items],
                kept_note(ledger.unreadable),
                name="unreadable files",
                pdf_limit=_PDF_ROWS,
            )
        )
    if ledger.sources.count and not record_caveats(ledger):
        blocks.append(Paragraph("Every file was read, and no game was set aside."))
    return blocks


def kept_note(listing: Listing) -> str:
    if listing.count == len(listing.items):
        return ""
    return f"The findings keep {len(listing.items)} of the {wording.number(listing.count)}."


def _checks(audit: Audit) -> list[Block]:
    cohorts = audit.cohorts

    def ordered_games(cohort: Cohort) -> int:
        searched = any(each.family == "twins" and each.checks for each in cohort.families)
        return cohort.games if searched else 0

    checks = [
        (
            "Every roll was possible under its rule",
            sum(each.rolls - each.unscored_rolls for each in cohorts),
            "roll",
            sum(each.impossible_rolls for each in cohorts),
        ),
        (
            "Seats rolled in turn",
            sum(each.record.games_with_turns for each in cohorts),
            "game",
            sum(each.record.turn_faults for each in cohorts),
        ),
        (
            "No game repeats a long stretch of rolls",
            sum(map(ordered_games, cohorts)),
            "game",
            sum(each.twins.games for each in cohorts),
        ),
        *((e.check, e.examined, "", e.failures.count) for e in audit.records.ledger.inspections),
    ]
    checks = [check for check in checks if check[1] or check[3]]
    if not checks:
        return []
    rows = [
        [
            check,
            Badge("Fails", "bad") if failures else Badge("Holds", "good"),
            wording.count(examined, noun) if noun else wording.number(examined),
            failures,
        ]
        for check, examined, noun, failures in checks
    ]
    columns: list[Column | str] = [
        "Check",
        "Result",
        Column("Examined", str),
        Column("Failures", wording.number),
    ]
    flagged = [index for index, check in enumerate(checks) if check[3]]
    blocks: list[Block] = [
        Paragraph(
            "These checks show whether the records agree with themselves. They cannot show that "
            "nobody chose a value before it was recorded, or that no game was left out."
        ),
        Table("Checks on the records", columns, rows, flagged=flagged, name="record checks"),
    ]
    broken = sum(each.record.broken_games for each in cohorts)
    unscored = sum(each.unscored_rolls for each in cohorts)
    if broken:
        games = wording.count(broken, "game has a gap or starts", "games have a gap or start")
        blocks.append(Paragraph(f"{games} part-way. A gap by itself raises no alarm."))
    if unscored:
        blocks.append(
            Paragraph(
                f"{wording.count(unscored, 'roll')} went unscored: after a gap or an impossible "
                "roll, the rule’s forecast may not be known."
            )
        )
    return blocks


def _problems(title: str, problems: Listing[GameProblem], name: str) -> list[Block]:
    if not problems.count:
        return []
    rows = [[Code(p.game_id), p.reason, Code(p.file), p.place] for p in problems.items]
    columns = ["Game", "Why", "File", "Place"]
    return [Table(title, columns, rows, kept_note(problems), name=name, pdf_limit=_PDF_ROWS)]
