"""Do rolls favour anyone in cards? This needs the board, or what each roll paid."""

from diceaudit.analyses.benefit.checks import BENEFIT, tally_benefit
from diceaudit.analyses.benefit.findings import (
    BenefitFindings,
    benefit_unavailable,
    card_scores,
    find_benefit,
    sevens_by_hands,
)
from diceaudit.analyses.benefit.section import benefit_section, benefit_tables
from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.standard_faults import rarer_or_commoner

ANALYSIS = Analysis(
    name="benefit",
    tally=tally_benefit,
    families=(BENEFIT,),
    standard_faults=lambda data: rarer_or_commoner(
        data, "Sevens against big hands", ["sevens-big-hand"], 0.2
    ),
    unavailable=benefit_unavailable,
    findings=BenefitFindings,
    find=find_benefit,
    tables=(card_scores, sevens_by_hands),
    chapter=Chapter.SAME_RULES,
    page_tables=benefit_tables,
    section=benefit_section,
)
