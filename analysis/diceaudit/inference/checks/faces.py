"""Is each die right, and are the two independent?"""

import numpy as np

from diceaudit.inference.checks.naming import pair_names, plural
from diceaudit.rules import Dice, Rule
from diceaudit.stats.checks import Checks, Omnibus, Rates, filling_the_family
from diceaudit.stats.sums import Sums
from diceaudit.stats.tables import Mask, Table, grouping


def pairs_table(rule: Rule, sums: Sums) -> Table:
    return Table.of(sums, "pairs", 1, rule.dice.combinations)


def faces_by_die(dice: Dice) -> dict[str, Mask]:
    """Each pair id's two faces, counted from 0."""
    first, second = np.divmod(np.arange(dice.combinations), dice.sides)
    return {"first": first, "second": second}


def faces_checks(rule: Rule, sums: Sums) -> list[Checks]:
    dice, table = rule.dice, pairs_table(rule, sums)
    first, second = faces_by_die(dice).values()
    faces, middle = range(1, dice.sides + 1), (dice.sides - 1) / 2
    links = {
        ("dice-first-higher", "rolls whose first die is the higher"): first > second,
        ("dice-second-higher", "rolls whose second die is the higher"): first < second,
        ("dice-adjacent", "dice that differ by one"): abs(first - second) == 1,
        ("dice-same-half", "dice both high or both low"): (first > middle) == (second > middle),
    }
    either = {
        (f"either-die-{face}", f"rolls that show a {face}"): (first == face - 1)
        | (second == face - 1)
        for face in faces
    }
    pairs = [(f"pair-{name}", f"rolls of {name}") for name in pair_names(dice)]
    checks: list[Checks] = [
        Omnibus(0.2, [("pairs-omnibus", "the ordered pairs as a whole")], table),
        Rates(0.12, pairs, table.cells()),
        Rates.of_events(0.14, table, {("doubles", "doubles"): first == second}),
        Rates.of_events(0.1, table, links),
        Rates.of_events(0.14, table, either),
    ]
    for which, face_of in faces_by_die(dice).items():
        die = table.outcomes(grouping(face_of))
        names = [(f"{which}-die-{face}", f"{plural(face)} on the {which} die") for face in faces]
        checks += [
            Omnibus(0.08, [(f"{which}-die-omnibus", f"the faces of the {which} die")], die),
            Rates(0.07, names, die.cells()),
        ]
    return filling_the_family(checks)
