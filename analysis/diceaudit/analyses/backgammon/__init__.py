"""Backgammon: whether anybody rolls better, in doubles, in pips or at the opening roll."""

from diceaudit.analyses.backgammon.checks import EVERY_SIDE, FAMILY, player_checks
from diceaudit.analyses.backgammon.findings import (
    BackgammonFindings,
    backgammon_players,
    backgammon_unavailable,
    find_backgammon,
)
from diceaudit.analyses.backgammon.section import (
    backgammon_headline,
    backgammon_opening,
    backgammon_section,
    backgammon_tables,
)
from diceaudit.analyses.backgammon.tally import SIDE_ROWS, tally_sides
from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.rules.pairs import BackgammonDice

BETTER_ROLLS = Family(
    name=FAMILY,
    question="Does any player get better rolls?",
    weight=Weight(several_dice=0.04, one_die=0, version=4, only_for=BackgammonDice),
    advice="First make sure that the record holds every game, not only the memorable ones, and "
    "that no roll was typed in or taken back. Then look for code that reads who is rolling, such "
    "as a level of difficulty.",
    from_games=player_checks,
)

ANALYSIS = Analysis(
    name="backgammon",
    tally=tally_sides,
    row_tables={"backgammon_sides": SIDE_ROWS},
    summaries=(EVERY_SIDE,),
    families=(BETTER_ROLLS,),
    unavailable=backgammon_unavailable,
    findings=BackgammonFindings,
    find=find_backgammon,
    tables=(backgammon_players,),
    chapter=Chapter.SAME_RULES,
    page_tables=backgammon_tables,
    headline=backgammon_headline,
    opening=backgammon_opening,
    section=backgammon_section,
)
