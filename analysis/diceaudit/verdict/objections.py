"""Why a test suite should not accept some records. It describes no games, so it is quick."""

from duckdb import DuckDBPyConnection

from diceaudit import wording
from diceaudit.analyses.goodness_of_fit.findings import find_fit
from diceaudit.config import Settings
from diceaudit.store.ledger import read_ledger
from diceaudit.verdict.cause.explain import explain_alarm
from diceaudit.verdict.cohorts import JudgedCohort, stored_cohorts
from diceaudit.verdict.messages import record_warnings, unapplied_rule
from diceaudit.verdict.proofs.build import ProofTotals, find_proofs
from diceaudit.verdict.proofs.sentences import proof_headline, proof_lines
from diceaudit.verdict.sentences import cohort_headline, rests_on, rules_out
from diceaudit.verdict.watches.build import Watching
from diceaudit.verdict.watches.sentences import alarm_headline, terminal_line


def objections(connection: DuckDBPyConnection, settings: Settings, rule: str | None) -> list[str]:
    """None only if all cohorts and watches are consistent, `rule` applied, and no roll was lost."""
    found, rules, broken = list[str](), [], 0
    watching, proved = Watching(connection, settings), ProofTotals()
    for data in stored_cohorts(connection, settings):
        found += filter(None, [_objection(data)])
        rules.append(data.games.rule)
        broken += data.count("broken_games")
        watching.add(data)
        proved.add_cohort(data)
    if (proofs := find_proofs(connection, proved, settings)).failed:
        found.insert(0, " ".join([proof_headline(proofs), *proof_lines(proofs)]))
    found += [
        f"{alarm_headline([watch])} {terminal_line(watch)}".strip()
        for watch in watching.findings()
        if watch.verdict != "consistent"
    ]
    unused = record_warnings(read_ledger(connection, excused=list(settings.set_aside)))
    if broken:
        unused.append(
            f"Rolls are missing from {wording.count(broken, 'game')}: look for blank dice, or a "
            "jump in roll_index."
        )
    if unused:
        found += ["Some records could not be used, and may hide a fault.", *unused]
    return found + unapplied_rule(rule, rules) if rules else ["No game could be audited.", *found]


def _objection(data: JudgedCohort) -> str | None:
    if data.verdict == "consistent":
        return None
    if data.verdict == "insufficient":
        alarm, why = None, [rules_out(data, find_fit(data).fit, [])]
    else:
        alarm = explain_alarm(data)
        found = alarm.diagnosis
        why = [found.what_is_off, found.explanation, found.when or "", found.look_at]
    headline = cohort_headline(data, alarm)
    return " ".join(filter(None, [headline, *why, rests_on(data, alarm)]))
