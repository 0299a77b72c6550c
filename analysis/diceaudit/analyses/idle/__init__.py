"""Does a roll depend on the time since the last, as when a session lapses or the clock seeds it?"""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.idle.checks import idle_checks
from diceaudit.analyses.idle.findings import (
    IdleFindings,
    find_idle,
    idle_unavailable,
    rolls_by_wait,
)
from diceaudit.analyses.idle.section import idle_section, idle_tables
from diceaudit.analyses.idle.tally import tally_idle

IDLE = Family(
    name="idle",
    question="Does a roll depend on the time since the last?",
    weight=Weight(several_dice=0.01, one_die=0.01, version=3),
    advice="Look at what is reset or reseeded after a pause, and at what two quick rolls share. "
    "These checks take a roll's time to be when it was asked for, not when its move was over: "
    "make sure of that too.",
    from_sums=idle_checks,
)

ANALYSIS = Analysis(
    name="idle",
    tally=tally_idle,
    families=(IDLE,),
    unavailable=idle_unavailable,
    findings=IdleFindings,
    find=find_idle,
    tables=(rolls_by_wait,),
    chapter=Chapter.PROBABILITIES,
    page_tables=idle_tables,
    section=idle_section,
)
