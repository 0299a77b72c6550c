"""Goodness of fit: totals, pairs, each die, doubles, repeats, and sevens by seat."""

import numpy as np

from diceaudit.findings.audit.case import Case
from diceaudit.findings.audit.model_evidence import ClassicalTest, Fit, Rate, Seats, TableSevens
from diceaudit.findings.audit.rates import classical, rates
from diceaudit.inference.checks.faces import faces_by_die, pairs_table
from diceaudit.inference.checks.naming import pair_names
from diceaudit.inference.checks.order import echo_counts
from diceaudit.inference.checks.totals import totals_table
from diceaudit.rules import MAX_SEATS
from diceaudit.rules.memoryless import Independent
from diceaudit.stats import classical as tests
from diceaudit.stats.sums import UNIT
from diceaudit.stats.tables import Counts, event_counts, grouping

PEARSON = "Pearson's chi-square"


def build_fit(case: Case) -> Fit | None:
    rule, dice, sums = case.rule, case.rule.dice, case.sums.pooled()
    totals = totals_table(rule, sums).cells().pooled()
    if not totals.hits.any():
        return None
    method = PEARSON if rule.memoryless else f"{PEARSON} on summed forecasts (conservative)"
    found: list[ClassicalTest | None] = []

    def tested(what: str, labels: list[str], counts: Counts) -> list[Rate]:
        observed, expected = counts.hits, counts.expected
        if len(labels) == 1:
            observed = np.append(observed, counts.trials - observed)
            expected = np.append(expected, counts.trials - expected)
        found.append(
            classical(f"{what} follow the rule", method, tests.pearson(observed, expected))
        )
        return rates(labels, counts, case.alpha)

    what = "The faces" if dice.count == 1 else "The totals"
    by_total = tested(what, [str(total) for total in dice.totals], totals)
    if not rule.memoryless:
        products = sums["totals_products"][0] / UNIT
        result = tests.martingale_chi_square(totals.hits, totals.expected, products)
        found[0] = classical(f"{what} follow the rule", "Martingale chi-square", result)

    pairs = doubles = repeats = None
    dice_rates: list[list[Rate] | None] = [None, None]
    if "pairs" in sums:
        table, faces = pairs_table(rule, sums), faces_by_die(dice)
        flat = tested("The ordered pairs", pair_names(dice), table.cells().pooled())
        pairs = [flat[first : first + dice.sides] for first in range(0, len(flat), dice.sides)]
        labels = [str(face + 1) for face in range(dice.sides)]
        dice_rates = [
            tested(
                f"The {which} die's faces", labels, table.outcomes(grouping(of)).cells().pooled()
            )
            for which, of in faces.items()
        ]
        same = faces["first"] == faces["second"]
        (doubles,) = tested("Doubles", ["Doubles"], table.events(same).pooled())
        if isinstance(rule, Independent):
            result = tests.independence(table.observed.reshape(dice.sides, dice.sides))
            found.append(classical("The two dice are independent", PEARSON, result))
    echoes = echo_counts(rule, sums, 1).pooled()
    if echoes.trials.any():
        (repeats,) = tested("Repeats of the last total", ["Repeats of the last total"], echoes)
    return Fit(
        totals=by_total,
        pairs=pairs,
        first_die=dice_rates[0],
        second_die=dice_rates[1],
        doubles=doubles,
        repeats=repeats,
        classical=[test for test in found if test],
    )


def build_seats(case: Case) -> Seats | None:
    if "sevens_by_size" not in case.sums:
        return None
    counts = event_counts(case.sums, "sevens_by_size", MAX_SEATS**2).pooled()
    squares = event_counts(case.sums, "sevens_by_size_squares", MAX_SEATS**2).pooled().expected
    by_size = np.stack([counts.hits, counts.expected, counts.trials, counts.expected - squares])
    by_size = by_size.reshape(4, MAX_SEATS, MAX_SEATS)

    def compared(columns: np.ndarray) -> tuple[list[Rate], ClassicalTest | None]:
        seats = np.flatnonzero(columns[2])
        hits, expected, trials, variances = columns[:, seats]
        labels = [f"Seat {seat + 1}" for seat in seats]
        result = tests.homogeneity(hits - expected, variances)
        test = classical("Every seat's sevens follow the rule alike", "Cochran's Q", result)
        return rates(labels, Counts(hits, expected, trials), case.alpha), test

    tables = []
    for size in np.flatnonzero(by_size[2].any(axis=1)):
        seats, test = compared(by_size[:, size])
        tables.append(TableSevens(players=size + 1, seats=seats, across_seats=test))
    seats, test = compared(by_size.sum(axis=1))
    return Seats(sevens=seats, across_seats=test, by_table_size=tables)
