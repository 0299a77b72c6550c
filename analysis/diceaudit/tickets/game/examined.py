"""One game under its rule, with the calculations that every part of a ticket draws on."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diceaudit.rolls.chosen import random_rolls_of
from diceaudit.rolls.games import Game
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.dealing import counts_fit, rolls_fit
from diceaudit.rules.replay import IMPOSSIBLE, Replay
from diceaudit.rules.totals import result_shown, shown
from diceaudit.stats.odds.bounds import ScoredRolls
from diceaudit.stats.odds.exact import is_exact
from diceaudit.stats.odds.forecasts import replay_and_next
from diceaudit.stats.odds.layout import Layout, play_like, reference_size
from diceaudit.stats.odds.ranking import RESOLVED, FeatureRanks
from diceaudit.stats.odds.runs import Outcomes, Runs
from diceaudit.stats.odds.scores import NORMAL_RANGE
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Chance, Roll, Stretch, Whose
from diceaudit.tickets.game.income import GameIncome, game_income
from diceaudit.tickets.model import Forbidden, GameSummary

TOO_RARE_TO_SIMULATE = 2 * RESOLVED
"""Seen in fewer than `RESOLVED` simulated games, an event is reported as rarer than this many."""


@dataclass(frozen=True)
class ExaminedGame:
    rule: Rule
    played: Game
    seed: int
    sample: int | None = None
    """How many sound games to compare with, if not the usual number."""
    whose: Whose = "table"
    followed: Floats | None = field(default=None, kw_only=True)
    """`forecasts`, if they are known already."""

    @property
    def table(self) -> "ExaminedGame":
        """The game with everybody's rolls."""
        return self

    @cached_property
    def _random(self) -> Game:
        return random_rolls_of(self.played)

    @cached_property
    def record(self) -> Game:
        """Without the chosen rolls, which have no odds, and in a session without seats."""
        return replace(self._random, seats=None) if self.played.seatless else self._random

    @cached_property
    def rollers(self) -> Whole:
        """Each roll's seat, or in a session the number of who rolled; 0 where unknown."""
        seats = self._random.seats
        return np.zeros(len(self.outcomes), np.int64) if seats is None else np.asarray(seats, int)

    @cached_property
    def numbers(self) -> Whole:
        """The record's own number for each roll. The layout's count only those that were random."""
        skipped = self.record.skipped
        return np.array(self.layout.indexes, np.int64) + (0 if skipped is None else skipped)

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.record)

    @cached_property
    def outcomes(self) -> Outcomes:
        return np.asarray(self.record.totals, np.uint8) - np.uint8(self.rule.dice.lowest)

    @cached_property
    def replay(self) -> Replay:
        """One entry longer than the game: see `replay_and_next`."""
        return replay_and_next(self.rule, self.record)

    @cached_property
    def forecasts(self) -> Floats:
        """By roll and outcome, and lastly for the roll to come; zero where there is none."""
        return self.replay.chances if self.followed is None else self.followed

    def forecast(self, after: int) -> list[float] | None:
        chances = self.forecasts[after]
        return chances.tolist() if chances.any() else None

    @cached_property
    def scored(self) -> ScoredRolls | None:
        return ScoredRolls.of(self.rule, self.layout, self.outcomes, self.forecasts[:-1])

    @property
    def sound_games(self) -> int:
        return self.sample or reference_size(self.rule, self.layout.rolls)

    @cached_property
    def runs(self) -> Runs:
        """Row 0 is this game, and the rest are sound games recorded in just the same way."""
        # A stream of its own, so that no simulated record can share its seed and meet itself.
        rng = np.random.default_rng([self.seed, self.layout.rolls, 1])
        sound = play_like(self.rule, self.layout, self.sound_games, rng)
        return Runs(np.vstack([self.outcomes, sound]), len(self.rule.target), self.layout.breaks)

    @property
    def alone(self) -> Runs:
        """This game without the sound ones."""
        return Runs(self.outcomes[None], len(self.rule.target), self.layout.breaks)

    @cached_property
    def ranks(self) -> dict[object, FeatureRanks]:
        """By kind of claim and set of totals. Each fills its own on first use."""
        return {}

    @cached_property
    def income(self) -> GameIncome | None:
        """None where the record has no board."""
        if self.record.positions is None:
            return None
        return game_income(self.rule, self.record, self.runs.games[1:])

    @property
    def seats(self) -> list[int]:
        """Those that rolled, or that the board shows."""
        return sorted({*self.layout.rollers, *(self.income.seats if self.income else ())})

    @property
    def unbroken(self) -> bool:
        """Whether the odds are those of a game's first rolls."""
        return self.layout.from_the_start or (self.rule.memoryless and not self.layout.breaks)

    @property
    def has_exact_counts(self) -> bool:
        """Whether a count over any stretch of the record has exact odds."""
        return is_exact(self.rule) and (self.rule.memoryless or not self.layout.midway)

    def alike(self, sets: NDArray[np.bool_] | None) -> Whole:
        """By total, or by set of totals: a number that is shared by those with the same odds."""
        shares = self.rule.target if sets is None else sets @ self.rule.target
        if not self.rule.on_target:
            return np.arange(len(shares))
        return np.unique(np.log(shares).round(9), return_inverse=True)[1]

    def stretch(self, start: int, length: int) -> Stretch:
        """`start` counts recorded rolls from 0."""
        return Stretch(first=self.numbers[start], last=self.numbers[start + length - 1])

    def chance(self, exact: float | None, games: int) -> Chance:
        """The exact chance where there is one, else the `share` of `games`."""
        return self.share(games) if exact is None else Chance.of(exact)

    def share(self, games: int) -> Chance:
        """The chance of what `games` of the games in `runs` hold, this one among them."""
        size = self.sound_games + 1
        if games < RESOLVED:
            return Chance(value=TOO_RARE_TO_SIMULATE / self.sound_games, method="bound")
        error = math.sqrt(games * (size - games) / size**3)
        return Chance(value=games / size, method="simulated", standard_error=error)

    @cached_property
    def normal_counts(self) -> Whole:
        """Low, then high, by outcome."""
        counts = self.runs.counts[1:]
        spread = np.array([np.bincount(each, minlength=self.layout.rolls + 1) for each in counts.T])
        return count_ranges(self.rule, len(counts) - spread.cumsum(axis=1), len(counts))

    @cached_property
    def rolls(self) -> list[Roll]:
        game, layout = self.record, self.layout
        if not layout.ordered:
            return []
        faces: list[tuple[int, int] | None] = [None] * layout.rolls
        if game.die1 is not None and game.die2 is not None:
            faces = [(int(one), int(two)) for one, two in zip(game.die1, game.die2, strict=True)]
        totals = [shown(self.rule.dice, total) for total in game.totals]
        if game.results is not None:
            totals = [result_shown(self.rule.dice, result) for result in game.results]
        columns = zip(self.numbers, layout.seats, totals, faces, self.outcomes, strict=True)
        return [
            Roll(roll=index, seat=seat or None, total=total, faces=pair, outcome=outcome)
            for index, seat, total, pair, outcome in columns
        ]

    @cached_property
    def forbidden(self) -> Forbidden | None:
        impossible = np.flatnonzero(self.replay.status[:-1] == IMPOSSIBLE)
        if not len(impossible) and self._could_be_dealt(self.layout.midway):
            return None
        shared_deck = self.rule.deck is not None and not self.rule.deck.per_seat
        overdrawn = shared_deck and not self._could_be_dealt(self.layout.midway)
        return Forbidden(
            roll=self.rolls[impossible[0]] if len(impossible) else None,
            possible_as_excerpt=self._could_be_dealt(True) if overdrawn else False,
        )

    def _could_be_dealt(self, midway: bool) -> bool:
        if not self.layout.ordered:
            counts = np.bincount(self.outcomes, minlength=len(self.rule.target))
            return counts_fit(self.rule, counts, midway=midway, players=self.record.players)
        indexes, pairs = np.array(self.layout.indexes), self.replay.pairs[:-1]
        kind = int(self.replay.kinds[0])
        return rolls_fit(self.rule, indexes, self.outcomes, pairs, midway=midway, kind=kind)

    @cached_property
    def summary(self) -> GameSummary:
        game, layout, deck = self.record, self.layout, self.rule.deck
        indexes, seats = np.array(layout.indexes), np.array(layout.seats)
        reshuffles = []
        if deck and not deck.per_seat and layout.ordered and not layout.midway:
            reshuffles = self.numbers[1:][np.diff((indexes - 1) // deck.draw) > 0].tolist()
        again = (np.diff(self.numbers) == 1) & (np.diff(seats) == 0) & (seats[1:] > 0)
        marks = () if self.played.chosen is None else self.played.chosen
        unseated = self.rule.needs_seats and not layout.rollers and not game.players
        return GameSummary(
            id=game.game_id or None,
            day=game.started_at.date() if game.started_at else None,
            rolls=layout.rolls,
            completed=game.completed,
            ordered=layout.ordered,
            excerpt=layout.midway,
            missing_rolls=layout.indexes[-1] - layout.rolls,
            seats=list(layout.rollers),
            assumed_players=layout.players if unseated else None,
            reshuffles=reshuffles,
            doubled_rolls=self.numbers[1:][again].tolist() if len(layout.rollers) > 1 else [],
            seatless=game.seatless,
            chosen_rolls=[
                number
                for number, chosen in zip(Layout.of(self.played).indexes, marks, strict=False)
                if chosen
            ],
        )


def count_ranges(rule: Rule, beyond: Whole, games: int) -> Whole:
    """Each outcome's lowest and highest normal count, from how many games passed each count.

    Totals that the rule treats alike are pooled, so that the 6 and the 8 get the same range.
    """
    shares = beyond / games
    if rule.on_target:
        alike = np.isclose(rule.target[:, None], rule.target, rtol=1e-9, atol=0)
        shares = alike @ shares / alike.sum(axis=1, keepdims=True)
    return np.array([(1 - shares < share).sum(axis=1) for share in NORMAL_RANGE])
