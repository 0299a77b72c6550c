"""Is a total more often prime than the rule says?"""

import numpy as np

from diceaudit.analyses.common.analysis import Analysis, Chapter
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.common.findings import Rate, rates
from diceaudit.analyses.common.page_tables import rates_table
from diceaudit.analyses.common.tables import RATE, rate_cells, records, result_table
from diceaudit.finding import Finding
from diceaudit.stats.checks import Rates
from diceaudit.stats.tables import event_counts


def tally(batch):
    prime = np.isin(batch.rule.dice.totals, [2, 3, 5, 7, 11])
    one_context = np.zeros(len(batch.rolls), int)
    came, chances = prime[batch.outcomes], batch.units @ prime
    return {"primes": batch.event_table(one_context, 1, came, chances)}


def checks(rule, sums):
    return [Rates(1.0, [("primes", "prime totals")], event_counts(sums, "primes"))]


class Findings(Finding):
    primes: Rate | None = None


def find(data):
    counts = event_counts(data.sums, "primes").pooled()
    return Findings(primes=rates(["Primes"], counts, data.alpha)[0])


@result_table(**RATE)
def prime_totals(data, found):
    return [rate_cells(found.primes)]


def page_tables(cohort, frames):
    rows = [("Primes", row) for row in records(frames["prime_totals"])]
    return {"primes": rates_table("Prime totals", "Event", rows, cohort.alpha)}


ANALYSIS = Analysis(
    name="primes",
    tally=tally,
    families=[
        Family(
            name="primes",
            question="Is a {total} prime as often as it should be?",
            weight=Weight(several_dice=0.01, one_die=0.01, version=3),
            advice="Look for code that knows its primes.",
            from_sums=checks,
        )
    ],
    findings=Findings,
    find=find,
    tables=[prime_totals],
    chapter=Chapter.PROBABILITIES,
    page_tables=page_tables,
    section=lambda cohort, found, tables: [tables["primes"]],
)
