"""How unevenly one game's sevens fall among its seats."""

import numpy as np
from numba import njit

from diceaudit.rules import MAX_SEATS
from diceaudit.rules.engine import Integers
from diceaudit.stats.sums import Whole


def sevens_by_seat(totals: Integers, seats: Integers, offsets: Whole) -> tuple[Whole, Whole]:
    """Each game's sevens by seat, and its longest run of sevens that one seat rolled.

    Seats count from 1 going in, and from 0 in the result. Other totals do not end a run.
    """
    games = len(offsets) - 1
    counts, longest = np.zeros((games, MAX_SEATS), np.int64), np.zeros(games, np.int64)
    _count_sevens(counts, longest, totals, seats, offsets)
    return counts, longest


@njit(cache=True, nogil=True)
def _count_sevens(
    counts: Whole, longest: Whole, totals: Integers, seats: Integers, offsets: Whole
) -> None:
    for game in range(len(longest)):
        run, runner = 0, 0
        for roll in range(offsets[game], offsets[game + 1]):
            if totals[roll] == 7 and seats[roll]:
                counts[game, seats[roll] - 1] += 1
                run, runner = run + 1 if seats[roll] == runner else 1, seats[roll]
                longest[game] = max(longest[game], run)
