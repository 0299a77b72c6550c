"""Does a roll depend on those before it, beyond what the rule says?"""

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.common.outcomes import REPEAT
from diceaudit.analyses.common.standard_faults import rarer_or_commoner
from diceaudit.analyses.common.volume import NO_ORDER
from diceaudit.analyses.order.checks import order_checks
from diceaudit.analyses.order.tally import tally_order

_SHUFFLE_CHECKS = ("same-successor", "same-place-", "returning-card-", "-die-after-")
"""Parts of their ids."""

ORDER = Family(
    name="order",
    question="Does a roll depend on those before it?",
    weight=Weight(several_dice=0.15, one_die=0.08, version=1),
    advice="Look for code that reads earlier rolls, and at what survives a reshuffle.",
    from_sums=order_checks,
    always_listed=(REPEAT[0],),
    blames_shuffle=lambda data, check: any(part in check.id for part in _SHUFFLE_CHECKS),
)

ANALYSIS = Analysis(
    name="order",
    tally=tally_order,
    families=(ORDER,),
    standard_faults=lambda data: rarer_or_commoner(
        data, "Repeats of the last total", [REPEAT[0]], 0.25, 0.05
    ),
    unavailable=lambda data: {"Repeats and twins": NO_ORDER} if data.counts_only else {},
    chapter=Chapter.PROBABILITIES,
)
