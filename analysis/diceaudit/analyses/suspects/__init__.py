"""Suspects: single games and players that are off, which a pooled sum would hide."""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.suspects.checks import suspect_checks
from diceaudit.analyses.suspects.findings import SuspectFindings, find_suspects, suspects
from diceaudit.analyses.suspects.scan import EVERY_BETTOR
from diceaudit.analyses.suspects.section import suspect_section, suspect_tables
from diceaudit.analyses.suspects.tally import GAME_ROWS, SEAT_ROWS, tally_suspects

SUSPECTS = Family(
    name="suspects",
    question="Are any {games} or players off on their own?",
    weight=Weight(several_dice=0.03, one_die=0.11, version=3),
    advice="First make sure that the named rolls are not tests, tutorials or made up. Then look "
    "at what sets them apart: a client, a server, a mode, a physical die.",
    from_games=suspect_checks,
)

ANALYSIS = Analysis(
    name="suspects",
    tally=tally_suspects,
    row_tables={"odd_games": GAME_ROWS, "seat_cells": SEAT_ROWS},
    summaries=(EVERY_BETTOR,),
    families=(SUSPECTS,),
    findings=SuspectFindings,
    find=find_suspects,
    tables=(suspects,),
    chapter=Chapter.EVIDENCE,
    page_tables=suspect_tables,
    section=suspect_section,
)
