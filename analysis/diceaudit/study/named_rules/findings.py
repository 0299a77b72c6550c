"""Each named rule's measures."""

import numpy as np

from diceaudit.finding import Finding
from diceaudit.rules import Rule, parse_rule, rule_name
from diceaudit.study.measures.by_roll import places_in_deck
from diceaudit.study.measures.estimates import Measure, Series
from diceaudit.study.measures.measured_rule import MeasuredRule
from diceaudit.study.plan import WINDOWS, studied_drought
from diceaudit.study.request import NamedRule


class Measures(Finding):
    """What rules are compared on. Lower is better on each."""

    error_at_60: Measure
    usual_error: Measure
    guess_rate: Measure
    some_impossible: Measure
    next_certain: Measure
    off_target: Measure
    """Half the summed distances between the totals' mean shares and their targets."""
    repeat_rate: Measure
    drought: Measure
    streak: Measure


class StudiedRule(Finding):
    rule: str
    """As it was named."""
    canonical: str
    own: bool
    """Named by the designer."""
    description: str
    dice: str
    comparable: bool
    """It aims at the shares of two fair six-sided dice, as the swept rules do."""
    error_at_60: float
    guess_rate: float
    measures: Measures
    error_by_length: Series
    rolling_error: dict[int, Series]
    """By window, and then by the window's last roll."""
    guess_by_roll: Series
    guess_by_place: Series | None
    shares: Series
    target: list[float]
    drought_total: int
    drought_length: int
    droughts_across_reshuffle: Measure | None


def same_target(rule: Rule, other: Rule) -> bool:
    return rule.dice == other.dice and np.allclose(rule.target, other.target)


def measures_of(measured: MeasuredRule) -> Measures:
    by_roll = measured.by_roll
    return Measures(
        error_at_60=Measure.of(measured.error_at()),
        usual_error=Measure.of(measured.usual_error),
        guess_rate=Measure.of(measured.guess_rate),
        some_impossible=Measure.of(by_roll.impossible.mean(axis=1)),
        next_certain=Measure.of(by_roll.certain.mean(axis=1)),
        off_target=Measure.of(measured.off_target),
        repeat_rate=Measure.of(by_roll.repeats[:, 1:].sum(axis=2).mean(axis=1)),
        drought=Measure.of(measured.drought),
        streak=Measure.of(measured.streak),
    )


def study_rule(named: NamedRule, measured: MeasuredRule) -> StudiedRule:
    rule, measures, across_reshuffle = named.rule, measures_of(measured), measured.across_reshuffle
    total, length = studied_drought(rule)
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
        error_by_length=Series.of(measured.errors),
        rolling_error={size: Series.of(measured.rolling_errors(size), size) for size in WINDOWS},
        guess_by_roll=Series.of(measured.by_roll.guess),
        guess_by_place=_guess_by_place(measured),
        shares=Series.of(measured.by_roll.shares.mean(axis=1), rule.dice.lowest),
        target=rule.target.tolist(),
        drought_total=total,
        drought_length=length,
        droughts_across_reshuffle=None
        if across_reshuffle is None
        else Measure.of(across_reshuffle),
    )


def _guess_by_place(measured: MeasuredRule) -> Series | None:
    if measured.rule.deck is None:
        return None
    places = places_in_deck(measured.rule, measured.rolls, measured.players)
    means = [measured.by_roll.guess[:, places == place].mean(axis=1) for place in np.unique(places)]
    return Series.of(np.array(means).T)
