"""Who rolls the sevens: what a rule builds in, and what chance does to a single game."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc

from diceaudit.finding import Finding
from diceaudit.rolls.games import offsets_of
from diceaudit.rules.base import Bytes, Floats
from diceaudit.stats.sevens import sevens_by_seat
from diceaudit.study.measures.estimates import Measure, Series, exactly
from diceaudit.study.measures.measured_rule import MeasuredRule
from diceaudit.study.plan import HEADLINE_ROLLS, TABLE_SIZES

BIAS_LEVEL = 1e-4
"""Low, because some fifty tables are looked at and a false charge of bias would mislead."""
OWN_DECKS = {"balanced": "deck:draw=24,scope=player", "full-deck": "deck:scope=player"}
"""Shared decks, and the same with one for each player."""


class SevensAtTable(Finding):
    players: int
    rate_by_seat: Series
    seats_differ: bool
    gap: Measure
    top_seat_share: Measure


class SevensByRule(Finding):
    rule: str
    tables: list[SevensAtTable]


@dataclass(frozen=True)
class SevensReplicates:
    rates: Floats
    """The share of each seat's rolls that are sevens."""
    biased: bool
    gap: Floats
    """The most sevens that any seat rolls in a game, less the fewest."""
    top_share: Floats
    """The share of a game's sevens that fall to the seat with most."""


def study_sevens(name: str, measured: MeasuredRule) -> SevensByRule:
    tables = []
    for players in TABLE_SIZES:
        sevens = sevens_at_table(measured, players)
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


def sevens_at_table(measured: MeasuredRule, players: int) -> SevensReplicates:
    """Over `HEADLINE_ROLLS` rolls of two dice."""
    if measured.rule.needs_seats and players != measured.players:
        measured = replace(measured, players=players, rolls=HEADLINE_ROLLS)
    seats = np.tile(np.arange(HEADLINE_ROLLS, dtype=np.uint8) % players + 1, measured.plan.games)
    offsets = offsets_of(np.full(measured.plan.games, HEADLINE_ROLLS))

    def measure(games: Bytes) -> tuple[Floats, float, float]:
        totals = games[:, :HEADLINE_ROLLS] + np.uint8(measured.rule.dice.lowest)
        counts = sevens_by_seat(totals.ravel(), seats, offsets)[0][:, :players]
        rates = counts.mean(axis=0) * players / HEADLINE_ROLLS
        return rates, np.ptp(counts, axis=1).mean(), float(np.nanmean(top_shares(counts)))

    rates, gap, top_share = map(np.array, zip(*measured.over_games(measure), strict=True))
    if measured.rule.on_target and not measured.simulate_all:
        share = measured.rule.target[7 - measured.rule.dice.lowest]
        return SevensReplicates(exactly(np.full(players, share)), False, gap, top_share)
    return SevensReplicates(rates, _seats_differ(rates), gap, top_share)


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
