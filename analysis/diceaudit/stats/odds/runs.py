"""Each total's count, longest drought and longest streak, in games of one length."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.stats.droughts import longest_droughts
from diceaudit.stats.sums import Whole

Outcomes = NDArray[np.uint8]


@dataclass(frozen=True)
class Runs:
    """Arrays by game and outcome, worked out on first use. Starts count from 0."""

    games: Outcomes
    """One row for each game."""
    width: int
    breaks: tuple[int, ...] = ()
    """The places that follow missing rolls. No run spans one."""
    sets: NDArray[np.bool_] | None = None
    """By [set, outcome]. If given, the arrays are by game and set."""
    tallies: Whole | None = None
    """Each outcome's count, for games too long to hold."""

    @cached_property
    def counts(self) -> Whole:
        counts = self.tallies
        if counts is None:
            counts = _counts(np.ascontiguousarray(self.games), self.width)
        return counts if self.sets is None else (counts @ (self.sets.T * 1.0)).astype(np.int64)

    def of(self, sets: NDArray[np.bool_] | None) -> "Runs":
        return self if sets is None else replace(self, sets=sets)

    @cached_property
    def droughts(self) -> tuple[Whole, Whole]:
        """Lengths and starts; likewise `streaks`."""
        return self._longest(absent=True)

    @cached_property
    def streaks(self) -> tuple[Whole, Whole]:
        return self._longest(absent=False)

    def _longest(self, *, absent: bool) -> tuple[Whole, Whole]:
        columns = self.width if self.sets is None else len(self.sets)
        lengths, starts = np.zeros((2, len(self.games), columns), np.int64)
        for first, end in zip((0, *self.breaks), (*self.breaks, self.games.shape[1]), strict=True):
            part = np.ascontiguousarray(self.games[:, first:end])
            if self.sets is not None:
                found, places = _longest_within(part, (self.sets != absent).astype(np.int64))
            elif absent:
                offsets = np.arange(len(part) + 1) * (end - first)
                found, places = longest_droughts(part.ravel(), offsets, self.width)
            else:
                found, places = _longest_streaks(part, self.width)
            starts = np.where(found > lengths, places + first, starts)
            lengths = np.maximum(found, lengths)
        return lengths, starts


@njit(cache=True, nogil=True)
def _counts(games: Outcomes, width: int) -> Whole:
    counts = np.zeros((len(games), width), np.int64)
    for game in range(len(games)):
        for outcome in games[game]:
            counts[game, outcome] += 1
    return counts


@njit(cache=True, nogil=True)
def _longest_streaks(games: Outcomes, width: int) -> tuple[Whole, Whole]:
    lengths = np.zeros((len(games), width), np.int64)
    starts = np.zeros((len(games), width), np.int64)
    for game in range(len(games)):
        start = 0
        for roll in range(games.shape[1]):
            outcome = games[game, roll]
            if outcome != games[game, start]:
                start = roll
            if roll + 1 - start > lengths[game, outcome]:
                lengths[game, outcome], starts[game, outcome] = roll + 1 - start, start
    return lengths, starts


@njit(cache=True, nogil=True)
def _longest_within(games: Outcomes, sets: Whole) -> tuple[Whole, Whole]:
    lengths = np.zeros((len(games), len(sets)), np.int64)
    starts = np.zeros((len(games), len(sets)), np.int64)
    for game in range(len(games)):
        for column in range(len(sets)):
            run = longest = end = 0
            for roll in range(games.shape[1]):
                run = (run + 1) * sets[column, games[game, roll]]
                end = roll + 1 if run > longest else end
                longest = max(longest, run)
            lengths[game, column], starts[game, column] = longest, end - longest
    return lengths, starts


@njit(cache=True, nogil=True)
def longest_repeats(games: Outcomes) -> Whole:
    """Each game's longest stretch that comes twice without overlap: length, and both starts."""
    rolls = games.shape[1]
    found = np.zeros((len(games), 3), np.int64)
    # Stretches of the length in hand are named by where they first came, so a stretch one roll
    # longer is a name and an outcome. Only those that come more than once are followed further.
    names, places = np.zeros(rolls, np.int64), np.zeros(rolls, np.int64)
    width = int(games.max()) + 1 if games.size else 1
    first, stamps = np.zeros(rolls * width, np.int64), np.zeros(rolls * width, np.int64)
    again, stamp = np.zeros(rolls, np.bool_), 0
    for game in range(len(games)):
        for place in range(rolls):
            names[place], places[place] = 0, place
        alive, length = rolls, 0
        while found[game, 0] == length:
            length, stamp = length + 1, stamp + 1
            while alive and places[alive - 1] + length > rolls:
                alive -= 1
            for place in places[:alive]:
                key = names[place] * width + games[game, place + length - 1]
                if stamps[key] != stamp:
                    stamps[key], first[key] = stamp, place
                name = names[place] = first[key]
                again[place] = again[name] = name != place
                if name + length <= place and found[game, 0] < length:
                    found[game, 0], found[game, 1], found[game, 2] = length, name, place
            kept = 0
            for place in places[:alive]:
                places[kept] = place
                kept += again[place]
            alive = kept
    return found
