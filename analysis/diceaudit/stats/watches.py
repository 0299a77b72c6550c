"""A watch's sums by day, and its evidence. docs/reference/method.md derives it."""

from functools import cache

import numpy as np

from diceaudit.config import Watch
from diceaudit.errors import InputError
from diceaudit.rolls.arrays import day_number
from diceaudit.rules import Rule, rule_name
from diceaudit.rules.base import Floats
from diceaudit.rules.choice import Chosen
from diceaudit.rules.distribution import distribution
from diceaudit.stats.batch import EXPECTED, OBSERVED, Batch, Tallies
from diceaudit.stats.evalues import FINE, Grid, log_sum, rate_log_factors
from diceaudit.stats.known_before import known_column
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.stats.tables import Counts

PREFIX = "watch:"
BANDS = 20
"""Rolls are summed with those of a like forecast, so that the bound loses next to nothing."""
MATCHED_GAMES, SCORED_ROLLS, UNDECIDED_ROLLS, REPEATED_HITS, FIRST_COLUMN = range(5)
"""A watch's `coverage`, which ends with the rolls on which each of its columns is known."""

_PRIOR = np.exp(-0.5 * (np.log(abs(FINE.thetas) / 0.1) / 1.2) ** 2) + 0.005
EFFECTS = Grid(FINE.thetas, _PRIOR / _PRIOR.sum())
"""Most of the stake is on odds 3% to 30% off: a grosser fault shows soon on any stake."""


def counts_name(watch: Watch) -> str:
    return f"{PREFIX}{watch.key}:counts"


def coverage_name(watch: Watch) -> str:
    return f"{PREFIX}{watch.key}:coverage"


def watched_results(watch: Watch, rule: Rule) -> Chosen | None:
    """None if the watch is for another rule, or these dice cannot show all its totals."""
    try:
        applies = watch.rule in (None, rule_name(rule))
        return watch.results_of(rule.dice) if applies else None
    except InputError:
        return None


def tally_watches(batch: Batch) -> Tallies:
    tallies: Tallies = {}
    column = cache(lambda name: known_column(batch, name))
    for watch in batch.settings.watches.values():
        begun = batch.days >= day_number(watch.since)
        if not begun.any() or not (chosen := watched_results(watch, batch.rule)):
            continue
        scored = (batch.roll_days >= 0) & begun[batch.roll_days]
        met = decided = scored
        if watch.when:
            from diceaudit.rolls.conditions import holds

            truth = holds(watch.when, {name: column(name) for name in watch.columns}, len(scored))
            met, decided = scored & truth.fill_null(False).to_numpy(), truth.is_valid().to_numpy()
        results, (came, units) = batch.rolls.results, _event(batch, chosen)
        bands = np.where(met, -(-units * BANDS // UNIT), -1)
        tallies[counts_name(watch)] = batch.event_table(bands, BANDS + 1, came, units)
        by_roll = [
            scored,
            scored & ~decided,
            met & came & (batch.depth > 0) & (results == np.roll(results, 1)),
            *(scored & np.asarray(column(name).is_valid()) for name in watch.columns),
        ]
        matched = np.bincount(batch.rolls.game_of[met], minlength=len(batch.game_days))
        days = [batch.game_days[batch.of_whole_games(coverage_name(watch), matched) > 0]]
        days += [batch.roll_days[which] for which in by_roll]
        tallies[coverage_name(watch)] = np.stack(
            [np.bincount(each, minlength=batch.day_count) for each in days], axis=1
        )
    return tallies


def _event(batch: Batch, chosen: Chosen) -> tuple[np.ndarray, Whole]:
    """Whether each roll was one of the results, and its forecast of that in `UNIT`s."""
    dice = batch.rule.dice
    lowest = dice.lowest if dice.is_plain else distribution(dice.expression).lowest
    came = chosen.taken[(batch.rolls.results - lowest).clip(0, len(chosen.taken) - 1)]
    shares = chosen.taken.astype(float)
    if not dice.is_plain:  # A stored total may hold several results, and only some be watched.
        totals, size = dice.totals_of(lowest + np.arange(len(shares))), dice.highest + 1
        taken, whole = (np.bincount(totals, chosen.chances * x, size)[1:] for x in (shares, 1))
        shares = taken / whole
    units = sum(batch.units[:, at] * shares[at] for at in np.flatnonzero(shares))
    return came, np.rint(units).astype(np.int64).clip(0, UNIT)


def banded_counts(table: Whole) -> Counts:
    """By [day, band], from a watch's tally."""
    observed = table[..., OBSERVED, :].astype(np.float64)
    return Counts(observed[..., 1], table[..., EXPECTED, 1] / UNIT, observed.sum(axis=-1))


def log_factors(counts: Counts) -> Floats:
    """By [day, effect], from counts by [day, band]."""
    chance = counts.expected / np.maximum(counts.trials, 1)
    return np.asarray(rate_log_factors(counts.hits, chance, counts.trials, EFFECTS.thetas).sum(1))


def log_evidence_path(factors: Floats) -> Floats:
    """At each day's end. The whole stake is laid on the first day."""
    return log_sum(np.cumsum(factors, axis=0) + np.log(EFFECTS.prior))


def trials_to_alarm(factors: Floats, counts: Counts, alpha: float) -> float:
    """How many more it would take, if they went as the pooled `counts` have gone so far."""
    more = np.geomspace(0.01, 100, 200)
    then = log_sum(np.outer(1 + more, factors.sum(axis=0)) + np.log(EFFECTS.prior))
    reached = then >= -np.log(alpha)
    return float(more[reached.argmax()] * counts.trials) if reached.any() else np.inf
