"""The mechanisms of "Fairly unfair dice", on one die."""

import numpy as np

from diceaudit.rules import rule_name
from diceaudit.rules.base import Floats
from diceaudit.study.findings.measures import Trials
from diceaudit.study.findings.model import Measure, Mechanism, Series, Shuffle, SingleDie
from diceaudit.study.measures.plan import ROLLS
from diceaudit.study.measures.shuffles import SHUFFLES, count_orders, position_chances
from diceaudit.study.measures.trial import Trial

SIDES = (4, 20)
LONG_RUN = (41, ROLLS)
"""Sixty rolls, which hold a whole number of cycles of each shared bag."""
MOST_SIDES_LISTED = 4


def study_single_die(sides: int, trials: Trials) -> SingleDie:
    die, early = f"dice=d{sides}", sides // 4
    mechanisms = {
        "Fair die": f"independent:{die}",
        "Bag": f"deck:{die}",
        "Bag for each player": f"deck:{die},scope=player",
        "Early refill, rebuilt": f"deck:{die},draw={sides - early}",
        "Early refill, topped up": f"bag:{die},copies=1,left={early}",
        "Two sets, rebuilt at half": f"deck:{die},copies=2,draw={sides}",
        "Two sets, topped up at half": f"bag:{die}",
        "Counter": f"counter:{die}",
        "Counter, extremes only": f"counter:{die},moves=extremes",
        "Counter, slower": f"counter:{die},rate=0.25",
    }
    return SingleDie(
        sides=sides,
        mechanisms=[_mechanism(name, trials[rule]) for name, rule in mechanisms.items()],
        shuffles=[_shuffle(name, sides) for name in SHUFFLES],
    )


def long_run(by_roll: Floats, *, before: int = 0) -> Floats:
    """The mean over the long run, or over the rolls that come `before` each of those."""
    first, last = LONG_RUN
    return np.asarray(by_roll[:, first - 1 - before : last - before].mean(axis=1))


def _mechanism(name: str, trial: Trial) -> Mechanism:
    shares, repeats = trial.by_roll.shares, long_run(trial.by_roll.repeats)
    again = repeats / np.maximum(long_run(shares, before=1), np.finfo(float).tiny)
    return Mechanism(
        name=name,
        rule=rule_name(trial.rule),
        error_at_60=Measure.of(trial.error_at()),
        guess_rate=Measure.of(trial.guess_rate),
        repeat_rate=Measure.of(repeats.sum(axis=1)),
        lowest_again=Measure.of(again[:, 0]),
        highest_again=Measure.of(again[:, -1]),
        shares=Series.of(long_run(shares)),
    )


def _shuffle(name: str, sides: int) -> Shuffle:
    orders = None
    if sides <= MOST_SIDES_LISTED:
        counted = sorted(count_orders(name, sides).items())
        orders = {"".join(map(str, order)): runs for order, runs in counted}
    return Shuffle(name=name, positions=position_chances(name, sides).tolist(), orders=orders)
