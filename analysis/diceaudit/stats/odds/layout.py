"""What is recorded of a game apart from its dice, and sound games recorded in just that way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from diceaudit.rolls.games import Game
from diceaudit.rules import Rule
from diceaudit.rules.engine import advance_states, forecast_states, fresh_states
from diceaudit.stats.odds.result import Sampling
from diceaudit.stats.odds.runs import Outcomes
from diceaudit.stats.odds.sampled import play_in_turn

UNSEEN_ROLLS = 72
"""How far into a game an excerpt may start, and the most of a gap that is played out."""
MOST_UNSEEN = 720
MOST_GAMES, FEWEST_GAMES = 20_000, 1_000
CELLS = 3_000_000


@dataclass(frozen=True)
class Layout:
    indexes: Sequence[int]
    """Each recorded roll's number, from 1."""
    seats: tuple[int, ...]
    """From 1, or 0 where unknown."""
    players: int
    """The table size; the usual one where the record does not show it."""
    ordered: bool = True
    midway: bool = False

    @classmethod
    def of(cls, game: Game) -> Self:
        rolls = len(game.totals)
        indexes = range(1, rolls + 1) if game.indexes is None else game.indexes
        seats = [0] * rolls if game.seats is None or not game.ordered else game.seats
        players = int(max(game.players, *seats)) or Sampling().players
        numbers = tuple(map(int, indexes)), tuple(map(int, seats))
        return cls(*numbers, players, game.ordered, game.starts_midway)

    @property
    def rolls(self) -> int:
        return len(self.indexes)

    @property
    def breaks(self) -> tuple[int, ...]:
        """The places that follow missing rolls."""
        if self.indexes[-1] == self.rolls:
            return ()
        return tuple((np.flatnonzero(np.diff(self.indexes) > 1) + 1).tolist())

    @property
    def from_the_start(self) -> bool:
        """Whether the record is the game's first rolls, with none missing."""
        return not self.midway and self.indexes[-1] == self.rolls

    @property
    def rollers(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.seats) - {0}))


def reference_size(rule: Rule, rolls: int) -> int:
    """How many sound games to compare one game with: fewer if they are long."""
    games = CELLS // (rolls + 4 * len(rule.target))
    games = min(MOST_GAMES, max(FEWEST_GAMES, games // FEWEST_GAMES * FEWEST_GAMES))
    return rule.affordable(games, rolls)


def play_like(rule: Rule, layout: Layout, games: int, rng: np.random.Generator) -> Outcomes:
    """Sound games with the same rolls missing and the same seats rolling, one to a row."""
    if rule.memoryless:
        return play_in_turn(rule, games, layout.rolls, 1, rng)
    if not layout.from_the_start:
        return _play_with_unseen_rolls(rule, layout, games, rng)
    if not rule.needs_seats or 0 in layout.seats:
        return play_in_turn(rule, games, layout.rolls, layout.players, rng)
    players = len(layout.rollers)
    from_one = rule.seats_alike or layout.seats[:players] == tuple(range(1, players + 1))
    if from_one and layout.seats[players:] == layout.seats[:-players]:
        return play_in_turn(rule, games, layout.rolls, players, rng)
    return _play_by_seat(rule, layout.seats, games, rng)


def _play_with_unseen_rolls(
    rule: Rule, layout: Layout, games: int, rng: np.random.Generator
) -> Outcomes:
    cycle = (rule.deck.draw if rule.deck else 1) * (layout.players if rule.needs_seats else 1)
    cycle = min(MOST_UNSEEN, cycle * -(-UNSEEN_ROLLS // cycle))
    # A long gap is shortened by whole decks and rounds, so later rolls keep their place in both.
    steps = np.diff(layout.indexes, prepend=0)
    columns = np.cumsum(np.where(steps > 2 * cycle, steps % cycle + cycle, steps)) - 1
    starts = rng.integers(cycle if layout.midway else 1, size=(games, 1))
    length = int(columns[-1] + starts.max() + 1)
    batches = np.array_split(starts, 1 + games * length // 4_000_000)
    return np.concatenate(
        [
            np.take_along_axis(
                play_in_turn(rule, len(batch), length, layout.players, rng), batch + columns, axis=1
            )
            for batch in batches
        ]
    )


def _play_by_seat(
    rule: Rule, seats: tuple[int, ...], games: int, rng: np.random.Generator
) -> Outcomes:
    states, played = fresh_states(rule, games, len(seats)), np.empty((games, len(seats)), np.uint8)
    for roll, seat in enumerate(seats):
        edges = forecast_states(rule, states, seat - 1).cumsum(axis=1)
        played[:, roll] = (edges[:, :-1] <= rng.random((games, 1)) * edges[:, -1:]).sum(axis=1)
        advance_states(rule, states, seat - 1, played[:, roll])
    return played
