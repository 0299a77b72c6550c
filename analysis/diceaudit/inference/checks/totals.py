"""Does each total come as often as the rule says?"""

import numpy as np

from diceaudit.inference.checks.naming import plural
from diceaudit.rules import Dice, Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.checks import Checks, Omnibus, Precomputed, Rates, filling_the_family
from diceaudit.stats.evalues import mix_over_starts
from diceaudit.stats.sums import UNIT, Sums
from diceaudit.stats.tables import Counts, Mask, Table
from diceaudit.tallies.evenness import URN_SIZES


def totals_table(rule: Rule, sums: Sums) -> Table:
    return Table.of(sums, "totals", 1, len(rule.dice.totals))


def offsets_from_middle(dice: Dice) -> Floats:
    return np.array(dice.totals) - (dice.lowest + dice.highest) / 2


def high_totals(dice: Dice) -> Mask:
    return offsets_from_middle(dice) > 0


def low_totals(dice: Dice) -> Mask:
    return offsets_from_middle(dice) < 0


def totals_emphasis(dice: Dice) -> Floats:
    """Sevens matter most to players, and then the two totals that pay most often."""
    emphasis = {7: 4.0, 6: 2.5, 8: 2.5} if dice.has_robber else {}
    return np.array([emphasis.get(total, 1.0) for total in dice.totals])


def totals_checks(rule: Rule, sums: Sums) -> list[Checks]:
    dice, table = rule.dice, totals_table(rule, sums)
    away = abs(offsets_from_middle(dice))
    groups = {
        ("totals-high", "high totals"): high_totals(dice),
        ("totals-low", "low totals"): low_totals(dice),
        ("totals-even", "even totals"): np.array(dice.totals) % 2 == 0,
        ("totals-middle", "totals near the middle"): away <= away.max() / 4 + 0.25,
        ("totals-extreme", "totals near either end"): away >= away.max() * 0.8,
    }
    names = [(f"total-{total}", plural(total)) for total in dice.totals]
    whole = "the faces as a whole" if dice.count == 1 else "the totals as a whole"
    checks: list[Checks] = [
        Omnibus(2.0 if dice.count == 1 else 0.25, [("totals-omnibus", whole)], table),
        Rates(0.62, names, table.cells(), emphasis=totals_emphasis(dice)),
        Rates.of_events(0.13, table, groups),
    ]
    if rule.memoryless:
        checks.append(_evenness_check(0.04, sums))
    return filling_the_family(checks)


def _evenness_check(share: float, sums: Sums) -> Precomputed:
    """Games known only by their counts can still be too even, or too uneven."""
    bets = 2 * len(URN_SIZES)
    ratios = sums.arrays.get("evenness", np.zeros((len(sums.days), bets))) / UNIT
    paths = mix_over_starts(ratios[:, None, :], np.full(bets, 1 / bets))
    distance, freedom = sums["evenness_distance"].sum() / UNIT, sums["evenness_freedom"].sum()
    counts = Counts(*(np.array([value], float) for value in (distance, freedom, freedom)))
    way = "even" if distance < freedom else "uneven"
    return Precomputed(
        share, [("evenness", f"the counts of single games, being too {way},")], paths, counts
    )
