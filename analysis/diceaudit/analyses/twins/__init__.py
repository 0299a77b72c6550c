"""Twins: games that share their rolls, as when a seed is used twice."""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.twins.checks import twins_checks
from diceaudit.analyses.twins.clock import CLOCK
from diceaudit.analyses.twins.findings import (
    TwinFindings,
    find_twins,
    repeats_its_own_deck,
    twin_games,
)
from diceaudit.analyses.twins.index import TwinIndex
from diceaudit.analyses.twins.section import twin_section, twin_tables
from diceaudit.analyses.twins.stretches import STRETCH_KEYS, tally_stretches

TWINS = Family(
    name="twins",
    question="Do {games} share their rolls?",
    weight=Weight(several_dice=0.03, one_die=0.01, version=1),
    advice="Look at how the generator is seeded, forked and restored. First make sure "
    "that no game was exported twice under different ids.",
    from_games=twins_checks,
    blames_shuffle=repeats_its_own_deck,
)

ANALYSIS = Analysis(
    name="twins",
    tally=tally_stretches,
    row_tables={"stretch_keys": STRETCH_KEYS},
    summaries=(TwinIndex(), CLOCK),
    families=(TWINS,),
    findings=TwinFindings,
    find=find_twins,
    tables=(twin_games,),
    chapter=Chapter.EVIDENCE,
    page_tables=twin_tables,
    section=twin_section,
)
