"""What the terminal, or a notebook, says of an audit."""

from collections.abc import Sequence

from diceaudit import wording
from diceaudit.rolls.remarks import passed_over_in
from diceaudit.rolls.strays import CELLS_CHECK, FACES_CHECK
from diceaudit.store.ledger import GameProblem, Ledger, Listing
from diceaudit.verdict.campaign.sentences import terminal_lines
from diceaudit.verdict.diagnosis.model import Diagnosis
from diceaudit.verdict.diagnosis.sentences import in_turn, rival_sentence
from diceaudit.verdict.model import Audit
from diceaudit.verdict.proofs.sentences import proof_lines
from diceaudit.verdict.watches.sentences import in_alarm, terminal_line

_NAMED_IN_WARNINGS = 5


def explanation(audit: Audit) -> list[str]:
    """A few lines for the terminal on the leading cohorts, of which alarms come first."""
    lines = [each.message for each in audit.withdrawn_alarms[:_NAMED_IN_WARNINGS]]
    lines += proof_lines(audit.records.proofs)
    lines += [terminal_line(each) for each in in_alarm(audit.watches)]
    if audit.campaign:
        lines += terminal_lines(audit.campaign, audit.cohorts)
        lines += passed_over(audit.records.ledger)
    for cohort in [each for each in audit.cohorts if not each.seatless][:_NAMED_IN_WARNINGS]:
        found = cohort.diagnosis
        why = _why(found) if found else [cohort.rules_out]
        size = f"{wording.count(cohort.games, *cohort.unit)}, {wording.count(cohort.rolls, 'roll')}"
        verdict = cohort.verdict + (f", cause: {cohort.cause}" if cohort.cause else "")
        lines.append(" ".join(filter(None, [f"{cohort.label} ({size}): {verdict}.", *why])))
        if found:
            # The headline of several cohorts may have no room for each one's remedy.
            first = cohort.damage[:1] if cohort.record_in_doubt else ()
            remedies = [one.remedy for one in first if one.remedy not in audit.headline]
            lines.append(" ".join(["What to do:", *remedies, found.look_at]))
    lines += [terminal_line(each) for each in audit.watches if not each.cause]
    if assumed := sum(cohort.assumed_games for cohort in audit.cohorts):
        which = wording.count(assumed, "session" if audit.only_sessions else "game")
        lines.append(
            f"No rule was named for {which}, so independent dice were "
            "assumed. If that is wrong, run again with --rule."
        )
    return lines


def passed_over(ledger: Ledger) -> list[str]:
    """A sentence for each log. Of the copies under one name, the longest speaks for all."""
    longest = {one.label: one for one in sorted(ledger.sources.items, key=lambda one: one.bytes)}
    counts = [(label, *passed_over_in(one.notes)) for label, one in longest.items()]
    said = []
    for label, talk, others in sorted(counts, key=lambda each: (-each[2], each[0])):
        parts = [f"{wording.count(talk, 'message')} with no dice"] * bool(talk)
        parts += [f"{wording.count(others, 'message')} that may hold dice"] * bool(others)
        why = " The report’s last section says why." * bool(others)
        said += [f"Passed over in {label}: {wording.listing(parts)}.{why}"] if parts else []
    return said[:_NAMED_IN_WARNINGS] + _others(max(len(said) - _NAMED_IN_WARNINGS, 0), "such log")


def _why(found: Diagnosis) -> list[str | None]:
    if len(found.faults) < 2:
        return [found.what_is_off, found.explanation, found.when]
    each = (f"{fault.what_is_off} {rival_sentence(fault.best)}" for fault in found.faults)
    return [found.when, in_turn(found.faults, each)]


def record_warnings(ledger: Ledger) -> list[str]:
    warnings = [f"Skipped: {file.reason}" for file in ledger.unreadable.items[:_NAMED_IN_WARNINGS]]
    warnings += _others(ledger.unreadable.count - len(warnings), "unreadable file")
    warnings += _about_games("Set aside", ledger.set_aside, "game set aside", "games set aside")
    set_aside = {each.game_id for each in ledger.set_aside.items}
    for each in ledger.inspections:
        kept = any(one.game_id not in set_aside for one in each.failures.items)
        if kept and each.check in (FACES_CHECK, CELLS_CHECK):
            warnings += _about_games("Bad cell", each.failures, "bad cell", "bad cells")
    return warnings + _about_games("Conflict", ledger.conflicts, "conflict", "conflicts")


def unapplied_rule(rule: str | None, applied: Sequence[str]) -> list[str]:
    if rule is None or rule in applied or not applied:
        return []
    return [
        f"No game was held to {rule}, as the records name their own rule "
        f"({wording.listing(sorted(set(applied)))}). Drop their rule or mode column to change that."
    ]


def _about_games(heading: str, problems: Listing[GameProblem], one: str, many: str) -> list[str]:
    lines = [
        f"{heading}: game {each.game_id} ({', '.join(filter(None, (each.file, each.place)))}). "
        f"{each.reason}"
        for each in problems.items[:_NAMED_IN_WARNINGS]
    ]
    return lines + _others(problems.count - len(lines), one, many)


def _others(count: int, one: str, many: str = "") -> list[str]:
    counted = wording.count(count, f"more {one}", many and f"more {many}")
    return [f"... and {counted}; see the report."] if count else []
