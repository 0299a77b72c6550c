"""The store's completed games, beside sound games of the same lengths and table sizes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import parse_rule
from diceaudit.store.study import CompletedSample, StoredGames
from diceaudit.study.findings.measures import same_target
from diceaudit.study.findings.model import Beside, Completed, CompletedGames, Measure
from diceaudit.study.findings.request import Named
from diceaudit.study.measures.completed import observe, simulate_alike
from diceaudit.study.measures.plan import Plan, watched_drought


def study_completed(stored: StoredGames, rules: Sequence[Named], plan: Plan) -> Completed:
    return Completed(
        simulated=stored.simulated,
        cohorts=[_cohort(sample, rules, plan.lighter) for sample in stored.samples],
        rules_left_out=stored.rules_left_out,
    )


def _cohort(sample: CompletedSample, rules: Sequence[Named], plan: Plan) -> CompletedGames:
    rule, rolls = parse_rule(sample.rule), Rolls(sample.games)
    observed = observe(rule, rolls)
    total, length = watched_drought(rule)
    return CompletedGames(
        rule=sample.rule,
        rule_assumed=bool(rolls.per_game("rule_assumed").any()),
        counts_only=not rolls.per_game("ordered").all(),
        games_in_store=sample.games_in_store,
        games=len(rolls.lengths),
        shortest=int(rolls.lengths.min()),
        longest=int(rolls.lengths.max()),
        mean_length=float(rolls.lengths.mean()),
        table_sizes=dict(sorted(Counter(rolls.table_sizes.tolist()).items())),
        drought_total=total,
        drought_length=length,
        observed={name: float(np.nanmean(values)) for name, values in observed.items()},
        own_rule={
            name: Beside(simulated=Measure.of(result.means), spread=result.spread)
            for name, result in simulate_alike(rule, rolls, observed, plan).items()
        },
        other_rules={
            other.name: {
                name: Measure.of(result.means)
                for name, result in simulate_alike(other.rule, rolls, observed, plan).items()
            }
            for other in rules
            if other.rule != rule and same_target(other.rule, rule)
        },
    )
