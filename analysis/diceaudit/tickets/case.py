"""One game under its rule, with the calculations that every part of a ticket draws on."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diceaudit.rolls.games import Game
from diceaudit.rules import Rule
from diceaudit.rules.dealing import counts_fit, rolls_fit
from diceaudit.rules.replay import IMPOSSIBLE, Replay
from diceaudit.stats.odds.bounds import SMALLEST, chance_limit
from diceaudit.stats.odds.forecasts import replay_and_next
from diceaudit.stats.odds.layout import Layout, play_like
from diceaudit.stats.odds.ranking import RESOLVED
from diceaudit.stats.odds.runs import Outcomes
from diceaudit.stats.odds.scan import Scan, reference_size, scan_game
from diceaudit.stats.sums import Whole
from diceaudit.tickets.model import Chance, Forbidden, GameSummary, Roll

NORMAL_RANGE = (0.025, 0.975)
USUAL_TABLES = range(1, 7)
TOO_RARE_TO_SIMULATE = 2 * RESOLVED
"""Seen in fewer than `RESOLVED` simulated games, an event is reported as rarer than this many."""


@dataclass(frozen=True)
class Case:
    rule: Rule
    game: Game
    seed: int
    sample: int | None = None
    """How many sound games to compare with, if not the usual number."""

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.game)

    @cached_property
    def outcomes(self) -> Outcomes:
        return np.asarray(self.game.totals, np.uint8) - np.uint8(self.rule.dice.lowest)

    @cached_property
    def replay(self) -> Replay:
        """One entry longer than the game: see `replay_and_next`."""
        return replay_and_next(self.rule, self.game)

    @property
    def sound_games(self) -> int:
        return self.sample or reference_size(self.rule, self.layout.rolls)

    @cached_property
    def scan(self) -> Scan:
        # A stream of its own, so that no simulated record can share its seed and meet itself.
        rng = np.random.default_rng([self.seed, self.layout.rolls, 1])
        sound = play_like(self.rule, self.layout, self.sound_games, rng)
        return scan_game(self.rule, self.layout, self.outcomes, sound)

    @cached_property
    def limit(self) -> float | None:
        """See `bounds`. Where seats matter and are unknown, it holds for every usual table."""
        layout = self.layout
        if self.forbidden:
            return SMALLEST
        if (
            self.rule.needs_seats
            and layout.ordered
            and layout.from_the_start
            and not layout.rollers
        ):
            tables = [self.game.players] if self.game.players else USUAL_TABLES
            seatings = (replace(self.game, seats=np.arange(layout.rolls) % n + 1) for n in tables)
            return max(replace(self, game=game).limit or 1.0 for game in seatings)
        return chance_limit(self.rule, layout, self.outcomes, self.replay.chances[:-1])

    @cached_property
    def overall(self) -> Chance:
        if self.forbidden:
            return Chance(value=SMALLEST, method="bound")
        simulated = self.share(int(self.scan.ranking.overall[0]))
        if (
            self.scan.ranking.off_the_scale
            and self.limit is not None
            and self.limit < simulated.value
        ):
            return Chance(value=self.limit, method="bound")
        return simulated

    def share(self, games: int) -> Chance:
        """The chance of what `games` of the scan's games hold, this one among them."""
        size = self.sound_games + 1
        if games < RESOLVED:
            return Chance(value=TOO_RARE_TO_SIMULATE / self.sound_games, method="bound")
        error = math.sqrt(games * (size - games) / size**3)
        return Chance(value=games / size, method="simulated", standard_error=error)

    @cached_property
    def normal_counts(self) -> Whole:
        """Low, then high, by outcome."""
        counts = self.scan.runs.counts[1:]
        spread = np.array([np.bincount(each, minlength=self.layout.rolls + 1) for each in counts.T])
        return count_ranges(self.rule, len(counts) - spread.cumsum(axis=1), len(counts))

    @cached_property
    def rolls(self) -> list[Roll]:
        game, layout = self.game, self.layout
        if not layout.ordered:
            return []
        faces: list[tuple[int, int] | None] = [None] * layout.rolls
        if game.die1 is not None and game.die2 is not None:
            faces = [(int(one), int(two)) for one, two in zip(game.die1, game.die2, strict=True)]
        columns = zip(layout.indexes, layout.seats, game.totals, faces, strict=True)
        return [
            Roll(roll=index, seat=seat or None, total=int(total), faces=pair)
            for index, seat, total, pair in columns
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
            return counts_fit(self.rule, counts, midway=midway)
        indexes, pairs = np.array(self.layout.indexes), self.replay.pairs[:-1]
        return rolls_fit(self.rule, indexes, self.outcomes, pairs, midway=midway)

    @cached_property
    def summary(self) -> GameSummary:
        game, layout, deck = self.game, self.layout, self.rule.deck
        indexes, seats = np.array(layout.indexes), np.array(layout.seats)
        reshuffles = []
        if deck and not deck.per_seat and layout.ordered and not layout.midway:
            reshuffles = indexes[1:][np.diff((indexes - 1) // deck.draw) > 0].tolist()
        again = (np.diff(indexes) == 1) & (np.diff(seats) == 0) & (seats[1:] > 0)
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
            doubled_rolls=indexes[1:][again].tolist() if len(layout.rollers) > 1 else [],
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
