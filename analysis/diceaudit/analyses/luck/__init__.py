"""Luck in cards: what the dice paid each seat, less what its position was worth."""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.luck.findings import (
    LuckFindings,
    find_luck,
    income_by_seat,
    seats_by_luck,
    tally_luck,
)
from diceaudit.analyses.luck.section import luck_section, luck_tables

ANALYSIS = Analysis(
    name="luck",
    describe=tally_luck,
    findings=LuckFindings,
    find=find_luck,
    tables=(income_by_seat, seats_by_luck),
    chapter=Chapter.SAME_RULES,
    page_tables=luck_tables,
    section=luck_section,
)
