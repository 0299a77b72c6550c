"""Ordered pairs, for two dice whose faces are on record."""

import numpy as np

from diceaudit.rules import MAX_SEATS
from diceaudit.stats.batch import Batch, Tallies, fits
from diceaudit.stats.sums import NO_CONTEXT


def tally_pairs(batch: Batch) -> Tallies:
    due, doubles = batch.pair_forecasts, batch.doubles
    if due is None or doubles is None:
        return {}
    deck, pairs, places = batch.rule.deck, batch.replay.pairs, batch.replay.places
    count, units = batch.rule.dice.combinations, due.units
    seats = np.where(doubles.known, batch.rolls.seats.astype(np.int64) - 1, NO_CONTEXT)
    tallies = {
        "seat_doubles": batch.event_table(seats, MAX_SEATS, doubles.came, doubles.units),
        "recent_pair": batch.event_table(
            np.minimum(due.recent, 0), 1, due.recent > 0, due.recent_units
        ),
        "successor_pair": batch.match_table(due.successors, pairs, units),
    }
    if fits(count, count):
        tallies["last_pair"] = batch.table(batch.earlier(pairs, 1), count, pairs, units)
    if deck and fits(deck.draw, count):
        tallies["place_pair"] = batch.table(places, deck.draw, pairs, units)
        if deck.copies == 1:
            tallies["place_rank"] = batch.table(places, deck.draw, due.ranks, due.rank_units)
    # Every scored roll has a place in its deck, so that table holds the pooled one.
    by_context = tallies.get("place_pair")
    if by_context is None:
        by_context = batch.table(np.zeros(len(pairs), np.int64), 1, pairs, units)
    tallies["pairs"] = by_context.sum(axis=1, keepdims=True)
    if (draw := batch.rule.shared_draw) > 1:
        tallies["same_place_pair"] = batch.match_table(batch.earlier(pairs, draw), pairs, units)
        halves = np.where(due.returning >= 0, 2 * places // draw, NO_CONTEXT)
        came = due.returning > 0
        tallies["returning_pair"] = batch.event_table(halves, 2, came, due.returning_units)
    return tallies
