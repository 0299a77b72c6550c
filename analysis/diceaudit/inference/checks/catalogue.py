"""The families of checks, and each one's share of the false-alarm budget."""

from collections.abc import Callable
from dataclasses import dataclass

from diceaudit.inference.checks.benefit import benefit_checks
from diceaudit.inference.checks.droughts import droughts_checks
from diceaudit.inference.checks.faces import faces_checks
from diceaudit.inference.checks.order import order_checks
from diceaudit.inference.checks.position import position_checks
from diceaudit.inference.checks.rivals import rivals_checks
from diceaudit.inference.checks.seats import seats_checks
from diceaudit.inference.checks.totals import totals_checks
from diceaudit.rules import Rule
from diceaudit.stats.checks import Checks
from diceaudit.stats.sums import Sums


@dataclass(frozen=True)
class Family:
    question: str
    two_dice: float
    one_die: float
    """Its weight under each kind of rule, before those that cannot apply are dropped."""
    from_sums: Callable[[Rule, Sums], list[Checks]] | None
    """None for a family that needs the games themselves."""


FAMILIES = {
    "totals": Family("Does each total come as often as it should?", 0.22, 0.66, totals_checks),
    "faces": Family("Is each die right, and are the two independent?", 0.09, 0, faces_checks),
    "order": Family("Does a roll depend on those before it?", 0.15, 0.08, order_checks),
    "position": Family("Does a roll depend on its place?", 0.12, 0.03, position_checks),
    "seats": Family("Does every seat get the same dice?", 0.09, 0.02, seats_checks),
    "droughts": Family(
        "Does a total's chance shift as it stays away?", 0.05, 0.02, droughts_checks
    ),
    "twins": Family("Do games share their rolls?", 0.03, 0.01, None),
    "groups": Family("Does it matter who rolls?", 0.09, 0.02, None),
    "benefit": Family("Do rolls favour anyone in cards?", 0.06, 0.01, benefit_checks),
    "rivals": Family("Does a known mistake fit better?", 0.10, 0.03, rivals_checks),
}
EACH_DIE_WEIGHT = 0.12
"""For a single die, kept for judging each series on its own, as part of `faces`."""


def question_of(family: str, rule: Rule) -> str:
    if family == "faces" and rule.dice.count == 1:
        return "Is each die right on its own?"
    return FAMILIES[family].question


def family_weights(rule: Rule) -> dict[str, float]:
    """They depend on the rule alone, and sum to one."""
    if rule.dice.count == 1:
        weights = {name: family.one_die for name, family in FAMILIES.items()}
        weights["faces"] = EACH_DIE_WEIGHT
    else:
        weights = {name: family.two_dice for name, family in FAMILIES.items()}
        weights["faces"] *= rule.dice.has_pairs
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items() if weight}


def checks_from_sums(rule: Rule, sums: Sums) -> dict[str, list[Checks]]:
    return {
        name: family.from_sums(rule, sums)
        for name, family in FAMILIES.items()
        if family.from_sums and name in family_weights(rule)
        if name != "faces" or rule.dice.has_pairs
    }
