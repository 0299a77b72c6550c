"""A few thousand replayed rolls, and the two ways of adding them to a table.

A *table* has the shape [day, context, 2, outcome]. A roll's context is fixed before the roll. Each
scored roll adds one to its outcome in the `OBSERVED` row, and the rule's forecast of every outcome
to the `EXPECTED` row. Any set of cells is then a check.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.config import Settings
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.positions import Positions, decode
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats, State
from diceaudit.rules.engine import Integers
from diceaudit.rules.no_sevens import SEVEN as SEVEN
from diceaudit.rules.replay import SCORED, Replay, replay
from diceaudit.stats.pair_forecasts import Doubles, PairForecasts, forecast_pairs
from diceaudit.stats.sums import NO_CONTEXT, UNIT, Units, Whole

OBSERVED, EXPECTED = 0, 1
MAX_CELLS = 2_500
LONGEST_DESCRIBED = 20_000
"""A longer series is checked like any other, but not described: its reference would be too slow."""
USUAL = Settings()

Tallies = dict[str, Whole]


def fits(contexts: int, outcomes: int) -> bool:
    """Larger tables are left out: they would be too sparse to show anything."""
    return contexts * outcomes <= MAX_CELLS


def describable(rule: Rule, rolls: Rolls) -> np.ndarray:
    """Which games the descriptions use: those that sound games can be played to match."""
    sized = (rolls.lengths > 0) & (rolls.lengths <= LONGEST_DESCRIBED)
    if rule.no_sevens and rule.needs_seats:
        sized &= rolls.table_sizes > 0
    return np.asarray(rolls.whole & rolls.per_game("completed") & sized)


class GamePiece(NamedTuple):
    """Where a batch lies in the very long game that it is cut from; see `stats.batching`."""

    is_first: bool
    is_last: bool
    whole: bool
    """As in `Rolls.whole`, of all the game."""
    bookmark: State
    so_far: dict[str, NDArray[Any]]
    """These two are shared by the game's pieces."""


@dataclass(frozen=True)
class Batch:
    rule: Rule
    rolls: Rolls
    """Without the chosen ones."""
    game_days: Whole
    """Each game's row on the day axis, in rising order."""
    days: Whole
    """The day of each row."""
    settings: Settings = USUAL
    as_played: Rolls | None = None
    """The same games with their chosen rolls, if they have any."""
    piece: GamePiece | None = None

    @property
    def day_count(self) -> int:
        return len(self.days)

    @cached_property
    def replay(self) -> Replay:
        return replay(self.rule, self.rolls, bookmark=self.bookmark)

    @property
    def bookmark(self) -> State | None:
        return self.piece.bookmark if self.piece else None

    @property
    def whole(self) -> NDArray[np.bool_]:
        """As in `Rolls.whole`, which would take a piece for a game with a gap."""
        return np.array([self.piece.whole]) if self.piece else self.rolls.whole

    @cached_property
    def outcomes(self) -> NDArray[np.int16]:
        """Each roll's total, less the lowest. It needs no replay."""
        return self.rolls.totals.astype(np.int16) - np.int16(self.rule.dice.lowest)

    @cached_property
    def seats(self) -> Whole:
        """From 0, or `NO_CONTEXT`."""
        return self.rolls.seats.astype(np.int64) - 1

    @cached_property
    def positions(self) -> Positions | None:
        return decode(self.rolls, self.rule.dice) if self.rolls.has("positions").any() else None

    @cached_property
    def described_days(self) -> Whole:
        """Each game's row on the day axis, or -1 if the descriptions do not use it."""
        return np.where(describable(self.rule, self.rolls) & (not self.piece), self.game_days, -1)

    @property
    def width(self) -> int:
        return len(self.rule.dice.totals)

    @cached_property
    def roll_days(self) -> Whole:
        """Each roll's row on the day axis, or -1 if it is not scored."""
        return np.where(self.replay.status == SCORED, self.rolls.per_roll(self.game_days), -1)

    @cached_property
    def day_bounds(self) -> Whole:
        """Where each day's rolls start, and lastly where they all end."""
        return self.rolls.offsets[np.searchsorted(self.game_days, np.arange(self.day_count + 1))]

    @cached_property
    def units(self) -> Units:
        """The forecast of each outcome, in `UNIT`s."""
        return to_units(self.replay.chances)

    @cached_property
    def depth(self) -> Whole:
        """How many rolls directly before each one are on record, in order."""
        rolls = self.rolls
        fresh = (rolls.rank == 0) | ~rolls.per_roll(rolls.per_game("ordered"))
        fresh[1:] |= rolls.indexes[1:] != rolls.indexes[:-1] + 1
        position = np.arange(len(rolls))
        return position - np.maximum.accumulate(position * fresh)

    @cached_property
    def follows_on(self) -> Whole:
        """As `depth`, but 0 after a chosen roll, which had a turn and a time of its own."""
        if not self.rolls.has("skipped").any():
            return self.depth
        return self.depth * (np.diff(self.rolls.skipped, prepend=0) == 0)

    @cached_property
    def pair_forecasts(self) -> PairForecasts | None:
        if self.replay.pairs.max(initial=-1) < 0:
            return None
        return forecast_pairs(self.rule, self.replay, self.rolls.seats, self.roll_days, self.depth)

    @cached_property
    def pairs_by_place(self) -> Whole | None:
        """The table of ordered pairs by place in the deck, if it is of a size that fits."""
        deck, due = self.rule.deck, self.pair_forecasts
        if not (deck and due and fits(deck.draw, self.rule.dice.combinations)):
            return None
        return self.table(self.replay.places, deck.draw, self.replay.ordered_pairs, due.units)

    def unordered_table(self, contexts: Integers, context_count: int) -> Whole | None:
        """The table of the unordered pairs alone, if there are any."""
        if self.pair_forecasts is None or not (unordered := self.replay.unordered).any():
            return None
        contexts = np.where(unordered, contexts, NO_CONTEXT)
        return self.table(contexts, context_count, self.replay.pairs, self.pair_forecasts.units)

    @cached_property
    def doubles(self) -> Doubles | None:
        if self.pair_forecasts is None:
            return None
        came = self.rolls.die1 == self.rolls.die2
        return Doubles(self.replay.pairs >= 0, came, self.pair_forecasts.double_units)

    def earlier(self, values: Integers, lag: int) -> Whole:
        """Each roll's value from `lag` rolls before, or `NO_CONTEXT`."""
        return _earlier(values, self.depth, lag)

    def table(
        self,
        contexts: Integers,
        context_count: int,
        outcomes: Integers | None = None,
        units: Units | None = None,
    ) -> Whole:
        """The table of totals, or of other `outcomes` whose forecasts are `units`."""
        outcomes = self.replay.outcomes if outcomes is None else outcomes
        units = self.units if units is None else units
        table = np.zeros((self.day_count, context_count, 2, units.shape[1]), np.int64)
        contexts = np.asarray(contexts, np.int64)
        _add_rows(table, self.roll_days, contexts, np.asarray(outcomes, np.int16), units)
        return table

    def event_table(
        self, contexts: Integers, context_count: int, hits: NDArray[np.bool_], units: Integers
    ) -> Whole:
        """A table whose two outcomes are a miss and a hit, given each roll's chance of a hit."""
        table = np.zeros((self.day_count, context_count, 2, 2), np.int64)
        contexts = np.asarray(contexts, np.int64)
        _add_events(table, self.roll_days, contexts, hits, np.asarray(units, np.int64))
        table[:, :, EXPECTED, 0] = (
            UNIT * table[:, :, OBSERVED].sum(axis=2) - table[:, :, EXPECTED, 1]
        )
        return table

    def match_table(
        self, guesses: Whole, outcomes: Integers | None = None, units: Units | None = None
    ) -> Whole:
        """The event that each roll equals its guess, wherever there is one."""
        outcomes = self.replay.outcomes if outcomes is None else outcomes
        units = self.units if units is None else units
        table = np.zeros((self.day_count, 1, 2, 2), np.int64)
        outcomes = np.asarray(outcomes, np.int16)
        _add_matches(table, self.day_bounds, self.roll_days, guesses, outcomes, units)
        return table

    def of_whole_games(self, name: str, sums: NDArray[Any]) -> NDArray[Any]:
        """For what counts once a game. A game's last piece gets its total, and the others zeros."""
        if not self.piece:
            return sums
        total = self.piece.so_far[name] = self.piece.so_far.get(name, np.zeros_like(sums)) + sums
        return total if self.piece.is_last else np.zeros_like(total)

    def count_games(self, **which: NDArray[np.bool_]) -> Tallies:
        """By day. A game counts if any of its pieces does."""
        return {name: self.per_day(self.of_whole_games(name, one)) for name, one in which.items()}

    def per_day(self, by_game: Integers | NDArray[np.bool_]) -> Whole:
        sums = np.zeros(self.day_count, np.int64)
        np.add.at(sums, self.game_days, by_game.astype(np.int64))
        return sums


def to_units(chances: Floats) -> Units:
    units = np.empty(chances.shape, np.int32)
    _round_to_units(chances.ravel(), units.ravel())
    return units


@njit(cache=True, nogil=True)
def _round_to_units(chances: Floats, units: Units) -> None:
    for cell in range(len(chances)):
        units[cell] = np.int32(chances[cell] * UNIT + 0.5)


@njit(cache=True, nogil=True)
def units_of(units: Units, outcomes: Whole) -> Whole:
    """Each roll's forecast of one outcome; anything where that is negative."""
    chosen = np.empty(len(outcomes), np.int64)
    for roll in range(len(outcomes)):
        chosen[roll] = units[roll, np.uint64(max(outcomes[roll], 0))]
    return chosen


@njit(cache=True, nogil=True)
def _earlier(values: Integers, depth: Whole, lag: int) -> Whole:
    earlier = np.empty(len(values), np.int64)
    earlier[:] = NO_CONTEXT
    for roll in range(len(values) - lag):
        value, later = values[roll], np.uint64(roll + lag)
        earlier[later] = value if depth[later] >= lag else NO_CONTEXT
    return earlier


@njit(cache=True, nogil=True)
def _add_rows(table: Whole, days: Whole, contexts: Whole, outcomes: Integers, units: Units) -> None:
    # Flat arrays and unsigned indexes spare the tests for negative ones, so the loop vectorises.
    cells, chances, width = table.ravel(), units.ravel(), np.uint64(units.shape[1])
    for roll in range(len(days)):
        day, context = days[roll], contexts[roll]
        if day >= 0 and context >= 0 and outcomes[roll] >= 0:
            observed = np.uint64(2 * (day * table.shape[1] + context)) * width
            cells[observed + np.uint64(outcomes[roll])] += 1
            expected, forecast = observed + width, np.uint64(roll) * width
            for outcome in range(width):
                cells[expected + outcome] += chances[forecast + outcome]


@njit(cache=True, nogil=True)
def _add_matches(
    table: Whole, bounds: Whole, days: Whole, guesses: Whole, outcomes: Integers, units: Units
) -> None:
    for day in range(len(table)):
        trials = hits = due = 0
        for roll in range(np.uint64(bounds[day]), np.uint64(bounds[day + 1])):
            counts = (days[roll] >= 0) & (guesses[roll] >= 0)
            trials += counts
            hits += counts & (outcomes[roll] == guesses[roll])
            due += counts * units[roll, np.uint64(max(guesses[roll], 0))]
        table[day, 0, OBSERVED, 0], table[day, 0, OBSERVED, 1] = trials - hits, hits
        table[day, 0, EXPECTED, 0], table[day, 0, EXPECTED, 1] = trials * UNIT - due, due


@njit(cache=True, nogil=True)
def _add_events(
    table: Whole, days: Whole, contexts: Whole, hits: NDArray[np.bool_], units: Whole
) -> None:
    """Leaves out the forecast of a miss."""
    for roll in range(len(days)):
        day, context = days[roll], contexts[roll]
        if day >= 0 and context >= 0:
            table[np.uint64(day), np.uint64(context), OBSERVED, np.uint64(hits[roll])] += 1
            table[np.uint64(day), np.uint64(context), EXPECTED, 1] += units[roll]
