"""Does a roll depend on where it falls in the game, or in the deck?"""

from diceaudit.analyses.common.analysis import Analysis
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.position.checks import position_checks
from diceaudit.analyses.position.long_series import long_series_checks
from diceaudit.analyses.position.tally import tally_position

POSITION = Family(
    name="position",
    question="Does a roll depend on its place?",
    weight=Weight(several_dice=0.12, one_die=0.03, version=1),
    advice="Look at the shuffle, and at any special rule for part of the game.",
    from_sums=position_checks,
    from_games=long_series_checks,
)

ANALYSIS = Analysis(name="position", tally=tally_position, families=(POSITION,))
