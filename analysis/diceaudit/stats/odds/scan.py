"""Measures all that a player might notice, in one game and in sound games like it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.histogram_error import histogram_error
from diceaudit.stats.odds.layout import Layout
from diceaudit.stats.odds.ranking import Family, Ranking
from diceaudit.stats.odds.runs import Outcomes, Runs, longest_repeats
from diceaudit.stats.sevens import sevens_by_seat
from diceaudit.stats.sums import Whole

MOST_GAMES, FEWEST_GAMES = 20_000, 1_000
CELLS = 3_000_000
ERROR_STEPS = 10**9
"""Histogram errors are rounded to whole steps, so that equal errors tie."""


def reference_size(rule: Rule, rolls: int) -> int:
    games = CELLS // (rolls + 4 * len(rule.target))
    return min(MOST_GAMES, max(FEWEST_GAMES, games // FEWEST_GAMES * FEWEST_GAMES))


@dataclass(frozen=True)
class Scan:
    """Row 0 of every array is the game in question."""

    rule: Rule
    layout: Layout
    games: Outcomes

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.games, len(self.rule.target), self.layout.breaks)

    @cached_property
    def repeats(self) -> Whole:
        return longest_repeats(self.games)

    @cached_property
    def errors(self) -> Floats:
        return histogram_error(self.runs.counts, self.rule.target)

    @cached_property
    def sevens(self) -> Whole:
        """By game, for each of `layout.rollers`."""
        totals = (self.games + np.uint8(self.rule.dice.lowest)).ravel()
        seats = np.tile(np.array(self.layout.seats, np.uint8), len(self.games))
        offsets = np.arange(len(self.games) + 1) * self.layout.rolls
        return sevens_by_seat(totals, seats, offsets)[0][:, np.array(self.layout.rollers) - 1]

    @cached_property
    def turns(self) -> Whole:
        return np.bincount(self.layout.seats)[list(self.layout.rollers)]

    @cached_property
    def features(self) -> dict[Family, Whole]:
        """By game and feature, larger being more striking. Counts come as many, then as few."""
        counts = self.runs.counts
        found: dict[Family, Whole] = {
            "count": np.hstack([counts, -counts]),
            "shape": np.rint(self.errors * ERROR_STEPS).astype(np.int64)[:, None],
        }
        if self.layout.ordered:
            found["drought"], found["streak"] = self.runs.droughts[0], self.runs.streaks[0]
            found["repeat"] = self.repeats[:, :1]
        if self.rule.dice.has_robber and len(self.layout.rollers) > 1:
            # A seat's sevens beyond its share of the game's, in whole numbers.
            due = self.sevens.sum(axis=1, keepdims=True) * self.turns
            found["sevens"] = self.sevens * self.turns.sum() - due
        return found

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.features)


def scan_game(rule: Rule, layout: Layout, outcomes: Outcomes, sound: Outcomes) -> Scan:
    """`sound` holds simulated games of the same layout: see `layout.play_like`."""
    return Scan(rule, layout, np.vstack([outcomes.astype(np.uint8), sound]))
