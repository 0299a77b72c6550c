"""Who rolls the sevens: what a rule builds in, and what chance does to a single game."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc

from diceaudit.rolls.games import offsets_of
from diceaudit.rules.base import Bytes, Floats
from diceaudit.stats.sevens import sevens_by_seat
from diceaudit.study.measures.plan import HEADLINE_ROLLS, exactly
from diceaudit.study.measures.trial import Trial

BIAS_LEVEL = 1e-4
"""Low, because some fifty tables are looked at and a false charge of bias would mislead."""


@dataclass(frozen=True)
class Sevens:
    rates: Floats
    """The share of each seat's rolls that are sevens."""
    biased: bool
    gap: Floats
    """The most sevens that any seat rolls in a game, less the fewest."""
    top_share: Floats
    """The share of a game's sevens that fall to the seat with most."""


def sevens_at_table(trial: Trial, players: int) -> Sevens:
    """Over `HEADLINE_ROLLS` rolls of two dice."""
    if trial.rule.needs_seats and players != trial.players:
        trial = replace(trial, players=players, rolls=HEADLINE_ROLLS)
    seats = np.tile(np.arange(HEADLINE_ROLLS, dtype=np.uint8) % players + 1, trial.plan.games)
    offsets = offsets_of(np.full(trial.plan.games, HEADLINE_ROLLS))

    def measure(games: Bytes) -> tuple[Floats, float, float]:
        totals = games[:, :HEADLINE_ROLLS] + np.uint8(trial.rule.dice.lowest)
        counts = sevens_by_seat(totals.ravel(), seats, offsets)[0][:, :players]
        rates = counts.mean(axis=0) * players / HEADLINE_ROLLS
        return rates, np.ptp(counts, axis=1).mean(), float(np.nanmean(top_shares(counts)))

    rates, gap, top_share = map(np.array, zip(*trial.each_sample(measure), strict=True))
    if trial.rule.on_target and not trial.simulate_all:
        share = trial.rule.target[7 - trial.rule.dice.lowest]
        return Sevens(exactly(np.full(players, share)), False, gap, top_share)
    return Sevens(rates, _seats_differ(rates), gap, top_share)


def top_shares(counts: np.ndarray) -> Floats:
    """By game; NaN for one without a seven."""
    sevens = counts.sum(axis=1)
    return np.asarray(counts.max(axis=1) / np.where(sevens > 0, sevens, np.nan))


def _seats_differ(rates: Floats) -> bool:
    """An analysis of variance by seat, with seeds as blocks."""
    seeds, seats = rates.shape
    centred = rates - rates.mean(axis=1, keepdims=True)
    between = seeds * (centred.mean(axis=0) ** 2).sum()
    within = ((centred - centred.mean(axis=0)) ** 2).sum() / (seeds - 1)
    if not within:
        return bool(between)
    return bool(fdtrc(seats - 1, (seats - 1) * (seeds - 1), between / within) < BIAS_LEVEL)
