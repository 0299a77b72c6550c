"""Totals by stage of the game; totals, cards and ranks by place in the deck."""

import numpy as np

from diceaudit.stats.batch import Batch, Tallies, fits
from diceaudit.stats.sums import NO_CONTEXT

STAGE_STARTS = (1, 2, 5, 9, 25, 49, 73, 201)
"""By roll number. A share of the game's length is not known before the roll, so cannot be used."""
_STAGE_OF = np.searchsorted(STAGE_STARTS, np.arange(STAGE_STARTS[-1] + 1), "right") - 1


def tally_position(batch: Batch) -> Tallies:
    rolls, deck = batch.rolls, batch.rule.deck
    numbered = rolls.per_roll(rolls.per_game("ordered") & ~rolls.per_game("starts_midway"))
    stages = np.where(numbered, _STAGE_OF[np.minimum(rolls.indexes, STAGE_STARTS[-1])], NO_CONTEXT)
    tallies = {"stage": batch.table(stages, len(STAGE_STARTS))}
    if deck and fits(deck.draw, batch.width):
        tallies["place"] = batch.table(batch.replay.places, deck.draw)
    if deck and (due := batch.pair_forecasts) and batch.pairs_by_place is not None:
        tallies["place_pair"] = batch.pairs_by_place
        if deck.copies == 1:
            tallies["place_rank"] = batch.table(
                batch.replay.places, deck.draw, due.ranks, due.rank_units
            )
    return tallies
