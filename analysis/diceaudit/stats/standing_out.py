"""A cheap stand-in for the evidence on each of very many subjects, to choose whom to test in full.

A subject's *lead* at a day's end is the log of what its best single bet has won, from its best
start day. The full test averages over bets and starts, so it comes to less.

Arrays are by row. A row is one subject's day, and they are in order of subject and then day.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules.base import Floats
from diceaudit.stats import cards
from diceaudit.stats.sums import UNIT, Whole

Winnings = NDArray[np.float32]
"""The log of what has been won so far, by [subject, measure, bet]."""

LOG_LATER_START = math.log(0.02)
"""What it costs to start after the subject's first day."""
_SIZES = np.geomspace(0.005, 4, 12)
THETAS = np.concatenate([-_SIZES, _SIZES])
# By [mean forecast, bet]. Interpolating is several times quicker than a logarithm for each bet.
_RATE_COSTS = np.log1p(np.outer(np.linspace(0, 1, 1025), np.expm1(THETAS)))


def no_winnings(subjects: int, measures: int, bets: Floats = THETAS) -> Winnings:
    """With room for so many `bets` on each measure."""
    return np.zeros((subjects, measures, len(bets)), np.float32)


class Leads:
    """Follows these rows on each of the measures that `won` has room for, in their order."""

    def __init__(self, subjects: Whole, won: Winnings) -> None:
        self._subjects, self._won, self._measure = subjects, won, 0
        self.highest = np.full(len(subjects), LOG_LATER_START)
        """Each row's lead on the best of the measures so far."""

    def of_rate(self, hits: Whole, due: Whole, trials: Whole) -> None:
        """`due` is in `UNIT`s."""
        chances = due / UNIT / np.maximum(trials, 1)
        self._follow(hits.astype(float), trials.astype(float), chances, THETAS, _RATE_COSTS)

    def of_cards(self, sums: Whole) -> None:
        """Of a score in cards, from its sums by [row, sum]."""
        excess = (sums[:, cards.SCORED_CARDS] - sums[:, cards.DUE_CARDS]) / cards.CARD
        self.of_bets(excess, sums[:, cards.SQUARES] / cards.CARD, cards.BETS, cards.COSTS)

    def of_bets(self, gains: Floats, sizes: Floats, bets: Floats, costs: Floats) -> None:
        """Of bets whose cost for each unit of size never varies."""
        self._follow(gains, sizes, np.zeros(len(gains)), bets, np.tile(costs, (2, 1)))

    def _follow(
        self, gains: Floats, sizes: Floats, chances: Floats, bets: Floats, costs: Floats
    ) -> None:
        # The kernel would write past the end unchecked.
        assert self._won[:, self._measure].shape[1] >= len(bets)
        measured = gains, sizes, chances, bets, costs
        _raise_leads(self.highest, self._won, self._measure, self._subjects, *measured)
        self._measure += 1


@njit(cache=True, nogil=True, fastmath=True)
def _raise_leads(
    leads: Floats,
    winnings: Winnings,
    measure: int,
    subjects: Whole,
    gains: Floats,
    sizes: Floats,
    chances: Floats,
    bets: Floats,
    costs: Floats,
) -> None:
    """A bet wins itself times the row's gain, less its cost at that chance times the size."""
    for row in range(len(subjects)):
        won, place = winnings[subjects[row], measure], chances[row] * (len(costs) - 1)
        below = min(int(place), len(costs) - 2)
        gain, upper = gains[row], sizes[row] * (place - below)
        lower, lead = sizes[row] - upper, leads[row]
        for bet in range(len(bets)):
            cost = lower * costs[below, bet] + upper * costs[below + 1, bet]
            so_far = max(won[bet] + bets[bet] * gain - cost, LOG_LATER_START)
            won[bet], lead = so_far, max(lead, so_far)
        leads[row] = lead
