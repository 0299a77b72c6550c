"""Violations, which need no statistics: false faces, forbidden rolls and seats out of turn."""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.violations.findings import ViolationFindings, find_violations, violations
from diceaudit.analyses.violations.section import violation_section, violation_tables
from diceaudit.analyses.violations.tally import FAULTS, tally_violations

ANALYSIS = Analysis(
    name="violations",
    tally=tally_violations,
    row_tables={"faults": FAULTS},
    findings=ViolationFindings,
    find=find_violations,
    tables=(violations,),
    chapter=Chapter.EVIDENCE,
    page_tables=violation_tables,
    section=violation_section,
)
