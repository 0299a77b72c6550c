"""Suspects: single games and players that are off, which a pooled sum would hide."""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.suspects.checks import suspect_checks
from diceaudit.analyses.suspects.findings import SuspectFindings, find_suspects, suspects
from diceaudit.analyses.suspects.section import suspect_section, suspect_tables
from diceaudit.analyses.suspects.tally import GAME_ROWS, SEAT_ROWS, tally_suspects

SUSPECTS = Family(
    name="suspects",
    question="Are any {games} or players off on their own?",
    weight=Weight(several_dice=0.03, one_die=0.03, version=3),
    advice="Look at what those games or players have in common: a client, a server, a mode, a "
    "set of dice. First make sure that they are not tests, tutorials or rolls entered by hand.",
    from_games=suspect_checks,
)

ANALYSIS = Analysis(
    name="suspects",
    tally=tally_suspects,
    row_tables={"odd_games": GAME_ROWS, "seat_cells": SEAT_ROWS},
    families=(SUSPECTS,),
    findings=SuspectFindings,
    find=find_suspects,
    tables=(suspects,),
    chapter=Chapter.EVIDENCE,
    page_tables=suspect_tables,
    section=suspect_section,
)
