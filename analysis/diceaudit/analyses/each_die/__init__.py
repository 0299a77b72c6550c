"""A set of dice, each on its own. Pooling could hide two dice that lean opposite ways."""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.each_die.checks import EACH_DIE
from diceaudit.analyses.each_die.findings import (
    DiceFindings,
    each_die,
    faces_of_each_die,
    find_dice,
)
from diceaudit.analyses.each_die.section import dice_section, dice_tables

ANALYSIS = Analysis(
    name="each_die",
    families=(EACH_DIE,),
    findings=DiceFindings,
    find=find_dice,
    tables=(each_die, faces_of_each_die),
    chapter=Chapter.EVIDENCE,
    page_tables=dice_tables,
    section=dice_section,
)
