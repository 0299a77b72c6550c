"""Other things to examine as a game is: one side's rolls, a great many counts, a typical game."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diceaudit.rolls.games import PACKED, Game
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.bounds import ScoredRolls
from diceaudit.stats.odds.layout import MOST_GAMES, Layout
from diceaudit.stats.odds.result import Sampling
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.odds.sampled import play_in_turn
from diceaudit.stats.odds.scores import normal_range
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Whose
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.income import GameIncome
from diceaudit.tickets.model import Forbidden, GameSummary

FULL_GAME = 70
USUAL_LENGTHS = (50, 90)


def usual_side(rule: Rule, record: Game) -> Whose:
    """In Catan every roll pays everybody. Anywhere else, a player means their own."""
    shared = record.positions is not None or (rule.dice.has_robber and not record.seatless)
    return "table" if shared else "mine"


def side_of(table: ExaminedGame, whose: Whose | None, place: int | None) -> ExaminedGame | None:
    """None where the record does not say who rolled, or that side never did.

    `place` is the player's seat, or in a session their number.
    """
    whose = whose or usual_side(table.rule, table.played)
    if whose == "table":
        return table
    if place is None or not table.rollers.any():
        return None
    kept = (table.rollers > 0) & ((table.rollers == place) == (whose == "mine"))
    if kept.all():
        return replace(table, whose=whose)
    return SomeRolls.of(table, whose, kept) if kept.any() else None


@dataclass(frozen=True)
class SomeRolls(ExaminedGame):
    """One side's rolls, numbered among themselves. The others' still draw on the same deck."""

    whole: ExaminedGame = field(kw_only=True)
    kept: NDArray[np.bool_] = field(kw_only=True)

    @classmethod
    def of(cls, whole: ExaminedGame, whose: Whose, kept: NDArray[np.bool_]) -> "SomeRolls":
        record, columns = whole.record, _columns(whole.record, kept)
        # Any gap in the record may hide a roll of theirs, so no run spans one.
        missing = np.array(whole.layout.indexes) - np.arange(len(kept))
        gaps = np.cumsum(np.diff(missing[kept], prepend=missing[kept][0]) > 0)
        columns |= {"indexes": np.arange(kept.sum()) + 1 + gaps, "skipped": None}
        played = replace(record, **columns, facts=(), positions=None, starts_midway=True)
        return cls(whole.rule, played, whole.seed, whole.sample, whose, whole=whole, kept=kept)

    @property
    def table(self) -> ExaminedGame:
        return self.whole

    @property
    def sound_games(self) -> int:
        own = self.rule.memoryless or self.sample
        return super().sound_games if own else self.whole.sound_games

    @cached_property
    def runs(self) -> Runs:
        if self.rule.memoryless:
            return super().runs
        games = replace(self.whole, sample=self.sample).runs.games[:, self.kept]
        return Runs(games, len(self.rule.target), self.layout.breaks)

    @cached_property
    def forecasts(self) -> Floats:
        """There is none for the roll after the last, as others may roll first."""
        return np.pad(self.whole.forecasts[:-1][self.kept], ((0, 1), (0, 0)))

    @cached_property
    def income(self) -> GameIncome | None:
        return None

    @cached_property
    def forbidden(self) -> Forbidden | None:
        return self.whole.forbidden

    @cached_property
    def summary(self) -> GameSummary:
        own = {
            "rolls": self.layout.rolls,
            "seats": list(self.layout.rollers),
            "table_rolls": len(self.kept),
        }
        return self.whole.summary.model_copy(update=own | {"reshuffles": [], "chosen_rolls": []})


@dataclass(frozen=True)
class LatestRolls(ExaminedGame):
    earlier: int = field(kw_only=True)

    @classmethod
    def of(cls, whole: ExaminedGame, rolls: int) -> "LatestRolls":
        columns = _columns(whole.record, slice(-rolls, None))
        columns["indexes"] = np.array(whole.layout.indexes[-rolls:])
        played = replace(whole.record, **columns, facts=(), positions=None)
        return cls(whole.rule, played, whole.seed, earlier=whole.layout.rolls - rolls)

    @cached_property
    def summary(self) -> GameSummary:
        summary = super().summary
        own = {"earlier_rolls": self.earlier, "missing_rolls": summary.missing_rolls - self.earlier}
        return summary.model_copy(update=own)


def _columns(record: Game, kept: NDArray[np.bool_] | slice) -> dict[str, Any]:
    values = {name: getattr(record, name) for name in PACKED}
    return {name: np.asarray(each)[kept] for name, each in values.items() if each is not None}


@dataclass(frozen=True)
class ManyCounts(ExaminedGame):
    """More rolls than one game has. Under a rule with memory, they are of games of usual length."""

    counts: Whole = field(kw_only=True)

    @classmethod
    def of(cls, rule: Rule, counts: Whole, seed: int) -> "ManyCounts":
        return cls(rule, Game("", "", (), ordered=False), seed, counts=counts)

    @cached_property
    def layout(self) -> Layout:
        numbers = range(1, int(self.counts.sum()) + 1)
        return Layout(numbers, (), Sampling().players, False, True)

    @property
    def sound_games(self) -> int:
        return self.sample or min(MOST_GAMES, 1_000_000 // len(self.counts))

    @cached_property
    def runs(self) -> Runs:
        rule, rolls, rng = self.rule, self.layout.rolls, np.random.default_rng([self.seed, 3])
        if rule.memoryless:
            sound = rng.multinomial(rolls, rule.target, self.sound_games)
        else:
            sound = np.rint(rng.multivariate_normal(*self._moments(rng), self.sound_games))
        counts = np.vstack([self.counts, sound.clip(0)]).astype(np.int64)
        return Runs(np.empty((len(counts), 0), np.uint8), len(self.counts), tallies=counts)

    def _moments(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        rule, rolls, (shortest, longest) = self.rule, self.layout.rolls, USUAL_LENGTHS
        games, width = rule.affordable(self.sound_games, longest), len(self.counts)
        played = play_in_turn(rule, games, longest, self.layout.players, rng)
        lengths = rng.integers(shortest, longest + 1, games)
        played[np.arange(longest) >= lengths[:, None]] = width
        counts = Runs(played, width + 1).counts[:, :width]
        shares = rule.target if rule.on_target else counts.sum(axis=0) / lengths.sum()
        astray, scale = counts - lengths[:, None] * shares, rolls / lengths.sum()
        # Simulated shares have an error of their own.
        return rolls * shares, astray.T @ astray * scale * (1 if rule.on_target else 1 + scale)

    @cached_property
    def normal_counts(self) -> Whole:
        return normal_range(self.runs.counts[1:])

    @cached_property
    def scored(self) -> ScoredRolls | None:
        known = exact.has_exact_counts(self.rule)
        return ScoredRolls.of_counts(self.rule, self.layout, self.counts) if known else None

    def forecast(self, after: int) -> list[float] | None:
        return self.rule.target.tolist() if self.rule.memoryless else None

    @cached_property
    def forbidden(self) -> Forbidden | None:
        return None

    @cached_property
    def income(self) -> GameIncome | None:
        return None

    @cached_property
    def summary(self) -> GameSummary:
        return GameSummary.of_counts(
            self.layout.rolls, self.played.game_id or None, self.played.seatless
        )


def typical_game(rule: Rule, seed: int, rolls: int = FULL_GAME, players: int = 0) -> ExaminedGame:
    """A sound game, to stand where a player has told of one."""
    table = players or Sampling().players
    outcomes = play_in_turn(rule, 1, rolls, table, np.random.default_rng([seed, 4]))[0]
    return ExaminedGame(rule, Game("", "", outcomes + rule.dice.lowest, players=players), seed)
