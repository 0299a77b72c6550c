"""Droughts: runs of rolls without some total, those at either end of a game included."""

import numpy as np
from numba import njit

from diceaudit.rules.engine import Integers
from diceaudit.stats.sums import Whole

LONGEST = 100
"""Longer droughts are counted at this length."""
WITHIN_DECK, ACROSS_RESHUFFLE, STILL_OPEN = 0, 1, 2


def drought_counts(
    outcomes: Integers, offsets: Whole, slots: Whole, slot_count: int, width: int, draw: int
) -> Whole:
    """Counts of shape [slot, outcome, kind, length]. Game `g` adds to `slots[g]`, unless -1.

    A drought is `ACROSS_RESHUFFLE` if its first and last rolls come from different decks of `draw`
    cards, else `WITHIN_DECK`; `draw` is 0 for no deck. `STILL_OPEN` counts some of them again.
    """
    counts = np.zeros((slot_count, width, 3, LONGEST + 1), np.int64)
    _add_droughts(counts, outcomes, offsets, slots, draw)
    counts[..., 0] = 0
    return counts


def reshuffles_inside(start: int, length: int, draw: int) -> int:
    """How many reshuffles fall between the rolls of a stretch; `start` counts from 0."""
    return (start + length - 1) // draw - start // draw


def longest_droughts(outcomes: Integers, offsets: Whole, width: int) -> tuple[Whole, Whole]:
    """Each game's longest drought of each outcome: its length, and its start counted from 0."""
    lengths, starts = (np.zeros((len(offsets) - 1, width), np.int64) for _ in range(2))
    _note_longest(lengths, starts, outcomes, offsets)
    return lengths, starts


@njit(cache=True, nogil=True)
def _note_longest(lengths: Whole, starts: Whole, outcomes: Integers, offsets: Whole) -> None:
    games, width = lengths.shape
    since = np.empty(width, np.int64)
    for game in range(games):
        since[:] = 0
        rolls = offsets[game + 1] - offsets[game]
        for roll in range(rolls):
            came = outcomes[offsets[game] + roll]
            if roll - since[came] > lengths[game, came]:
                lengths[game, came], starts[game, came] = roll - since[came], since[came]
            since[came] = roll + 1
        for outcome in range(width):
            if rolls - since[outcome] > lengths[game, outcome]:
                lengths[game, outcome] = rolls - since[outcome]
                starts[game, outcome] = since[outcome]


@njit(cache=True, nogil=True)
def _add_droughts(
    counts: Whole, outcomes: Integers, offsets: Whole, slots: Whole, draw: int
) -> None:
    since = np.empty(counts.shape[1], np.int64)
    for game in range(len(slots)):
        if slots[game] < 0:
            continue
        since[:] = 0
        slot, rolls = slots[game], offsets[game + 1] - offsets[game]
        deck_start = 0  # Of the deck that dealt the roll before this one.
        for roll in range(rolls):
            came = outcomes[offsets[game] + roll]
            counts[slot, came, int(since[came] < deck_start), min(roll - since[came], LONGEST)] += 1
            since[came] = roll + 1
            if draw and roll == deck_start + draw:
                deck_start = roll
        for outcome in range(len(since)):
            length = min(rolls - since[outcome], LONGEST)
            counts[slot, outcome, int(since[outcome] < deck_start), length] += 1
            counts[slot, outcome, STILL_OPEN, length] += 1
