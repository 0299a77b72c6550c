"""One rule's measures, as findings."""

import numpy as np

from diceaudit.rules import Rule, parse_rule, rule_name
from diceaudit.study.findings.model import (
    Measure,
    Measures,
    Series,
    SevensAtTable,
    SevensByRule,
    StudiedRule,
)
from diceaudit.study.findings.request import Named
from diceaudit.study.measures.by_roll import places_in_deck
from diceaudit.study.measures.plan import TABLE_SIZES, WINDOWS, Plan, watched_drought
from diceaudit.study.measures.sevens import sevens_at_table
from diceaudit.study.measures.trial import Trial


class Trials:
    """One trial for each rule, so that a rule has the same figures wherever it appears."""

    def __init__(self, plan: Plan, in_full: list[Rule]) -> None:
        self.plan = plan
        self._trials = {rule: Trial(rule, plan) for rule in in_full}

    def __getitem__(self, rule: Rule | str) -> Trial:
        rule = parse_rule(rule) if isinstance(rule, str) else rule
        return self._trials.setdefault(rule, Trial(rule, self.plan.lighter))


def same_target(rule: Rule, other: Rule) -> bool:
    return rule.dice == other.dice and np.allclose(rule.target, other.target)


def measures_of(trial: Trial) -> Measures:
    by_roll = trial.by_roll
    return Measures(
        error_at_60=Measure.of(trial.error_at()),
        usual_error=Measure.of(trial.usual_error),
        guess_rate=Measure.of(trial.guess_rate),
        some_impossible=Measure.of(by_roll.impossible.mean(axis=1)),
        next_certain=Measure.of(by_roll.certain.mean(axis=1)),
        off_target=Measure.of(trial.off_target),
        repeat_rate=Measure.of(by_roll.repeats[:, 1:].sum(axis=2).mean(axis=1)),
        drought=Measure.of(trial.drought),
        streak=Measure.of(trial.streak),
    )


def study_rule(named: Named, trial: Trial) -> StudiedRule:
    rule, measures, crossing = named.rule, measures_of(trial), trial.crossing
    total, length = watched_drought(rule)
    return StudiedRule(
        rule=named.name,
        canonical=rule_name(rule),
        own=named.own,
        description=rule.description,
        dice=str(rule.dice),
        comparable=same_target(rule, parse_rule("independent")),
        error_at_60=measures.error_at_60.value,
        guess_rate=measures.guess_rate.value,
        measures=measures,
        error_by_length=Series.of(trial.errors),
        rolling_error={size: Series.of(trial.rolling_errors(size), size) for size in WINDOWS},
        guess_by_roll=Series.of(trial.by_roll.guess),
        guess_by_place=_guess_by_place(trial),
        shares=Series.of(trial.by_roll.shares.mean(axis=1), rule.dice.lowest),
        target=rule.target.tolist(),
        drought_total=total,
        drought_length=length,
        droughts_across_reshuffle=None if crossing is None else Measure.of(crossing),
    )


def study_sevens(name: str, trial: Trial) -> SevensByRule:
    tables = []
    for players in TABLE_SIZES:
        sevens = sevens_at_table(trial, players)
        tables.append(
            SevensAtTable(
                players=players,
                rate_by_seat=Series.of(sevens.rates),
                seats_differ=sevens.biased,
                gap=Measure.of(sevens.gap),
                top_seat_share=Measure.of(sevens.top_share),
            )
        )
    return SevensByRule(rule=name, tables=tables)


def _guess_by_place(trial: Trial) -> Series | None:
    if trial.rule.deck is None:
        return None
    places = places_in_deck(trial.rule, trial.rolls, trial.players)
    means = [trial.by_roll.guess[:, places == place].mean(axis=1) for place in np.unique(places)]
    return Series.of(np.array(means).T)
