"""Does it matter who rolls? By the facts known before each roll, and by player."""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.common.subjects import EVERY_GROUP
from diceaudit.analyses.groups.checks import group_faults, subject_checks
from diceaudit.analyses.groups.findings import (
    GroupFindings,
    adjusted_effects,
    find_groups,
    group_effects,
    groups_unavailable,
    player_effects,
)
from diceaudit.analyses.groups.players import EVERY_PLAYER
from diceaudit.analyses.groups.section import group_section, group_tables
from diceaudit.analyses.groups.tally import GROUP_ROWS, PLAYER_ROWS, tally_subjects

GROUPS = Family(
    name="groups",
    question="Does it matter who rolls?",
    weight=Weight(several_dice=0.09, one_die=0.02, version=1),
    advice="Look for code that reads that fact before a roll, and make sure that the "
    "fact was settled before the roll.",
    from_games=subject_checks,
)

ANALYSIS = Analysis(
    name="groups",
    tally=tally_subjects,
    row_tables={"group_sums": GROUP_ROWS, "player_sums": PLAYER_ROWS},
    summaries=(EVERY_GROUP, EVERY_PLAYER),
    families=(GROUPS,),
    standard_faults=group_faults,
    unavailable=groups_unavailable,
    findings=GroupFindings,
    find=find_groups,
    tables=(group_effects, player_effects, adjusted_effects),
    chapter=Chapter.SAME_RULES,
    page_tables=group_tables,
    section=group_section,
)
