"""Every measure of one rule: exact where a route exists, otherwise from games played on demand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from diceaudit.rolls.games import offsets_of
from diceaudit.rules import Rule, parse_rule
from diceaudit.rules.base import Bytes, Floats
from diceaudit.rules.engine import play_games
from diceaudit.stats import droughts
from diceaudit.stats.histogram_error import COUNT, SUM, histogram_error, window_errors
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.study.measures.by_roll import ByRoll, exact_by_roll
from diceaudit.study.measures.estimates import exactly
from diceaudit.study.plan import (
    HEADLINE_ROLLS,
    PLAYERS,
    ROLLS,
    RUN_ROLLS,
    STREAK,
    USUAL_LENGTHS,
    Result,
    StudyPlan,
    studied_drought,
)

_exact_mean_error = lru_cache(maxsize=16_384)(exact.mean_error)


class SeedGames(NamedTuple):
    """One seed's games, a row each, and its means by roll."""

    games: Bytes
    guess: Floats
    impossible: Floats
    certain: Floats


@dataclass(frozen=True)
class MeasuredRule:
    """With `simulate_all`, exact routes are passed over, so that the two can be compared."""

    rule: Rule
    plan: StudyPlan
    players: int = PLAYERS
    rolls: int = ROLLS
    simulate_all: bool = False

    @cached_property
    def seed_games(self) -> list[SeedGames]:
        def play(rng: np.random.Generator) -> SeedGames:
            shape = self.plan.games, self.rolls
            played = play_games(self.rule, np.full(*shape), self.players, rng)
            possible = played.possible.reshape(shape)
            return SeedGames(
                played.outcomes.reshape(shape),
                played.guess_chances.reshape(shape).mean(axis=0),
                (possible < self._width).mean(axis=0),
                (possible == 1).mean(axis=0),
            )

        return self.plan.each_seed(f"{self.rule.spec} {self.players}", play)

    def over_games(self, work: Callable[[Bytes], Result]) -> list[Result]:
        """One result for each seed's games."""
        return self.plan.share_out(work, [seed.games for seed in self.seed_games])

    @cached_property
    def errors(self) -> Floats:
        """The mean histogram error of the first 1, 2, 3... rolls."""
        if self._exact_counts:
            return exactly([self._exact_error(0, end) for end in range(1, self.rolls + 1)])
        return self._simulated_errors(())

    def error_at(self, rolls: int = HEADLINE_ROLLS) -> Floats:
        if self._exact_counts:
            return exactly(self._exact_error(0, rolls))

        def mean(games: Bytes) -> float:
            counts = Runs(games[:, :rolls], self._width).counts
            return float(histogram_error(counts, self.rule.target).mean())

        return np.array([mean(seed.games) for seed in self.seed_games])

    @cached_property
    def usual_error(self) -> Floats:
        """Averaged over the usual lengths of a game, so that no lucky length flatters a deck."""
        if self._exact_counts:
            return exactly(np.mean([self._exact_error(0, rolls) for rolls in USUAL_LENGTHS]))
        return np.asarray(self.errors[:, np.array(USUAL_LENGTHS) - 1].mean(axis=1))

    def rolling_errors(self, window: int) -> Floats:
        """The mean error of `window` rolls, ending at roll `window` and at each later one."""
        if self._exact_counts:
            starts = range(self.rolls - window + 1)
            return exactly([self._exact_error(start, window) for start in starts])
        return self._simulated_errors((window,))

    @cached_property
    def guess_rate(self) -> Floats:
        rate = None if self.simulate_all else exact.guess_rate(self.rule, self.rolls, self.players)
        if rate is not None:
            return exactly(rate)
        if self._exact_by_roll is not None:
            return exactly(self._exact_by_roll.guess.mean())
        return np.array([seed.guess.mean() for seed in self.seed_games])

    @cached_property
    def by_roll(self) -> ByRoll:
        if self._exact_by_roll is not None:
            return ByRoll(*map(exactly, self._exact_by_roll))
        _, guess, impossible, certain = zip(*self.seed_games, strict=True)
        shares, repeats = zip(*self.over_games(self._count_outcomes), strict=True)
        if self.rule.on_target and not self.simulate_all:
            shares = (np.tile(self.rule.target, (self.rolls, 1)),)
        return ByRoll(*map(np.array, (guess, impossible, certain, shares, repeats)))

    @cached_property
    def off_target(self) -> Floats:
        """The histogram error of all games pooled. Noise alone makes it slightly positive."""
        distances = self.by_roll.shares.mean(axis=1) - self.rule.target
        # Signs come from all seeds together, so that each seed's own noise cancels.
        return np.asarray((distances @ np.sign(distances.mean(axis=0)) / 2).round(14))

    @cached_property
    def drought(self) -> Floats:
        """The share of games that hold the studied drought."""
        total, length = studied_drought(self.rule)
        outcome = total - self.rule.dice.lowest
        chance = exact.run_chance(self.rule, outcome, length, RUN_ROLLS, absent=True)
        if chance is not None and not self.simulate_all:
            return exactly(chance)
        return self._of_runs(lambda runs: runs.droughts[0][:, outcome] >= length)

    @cached_property
    def streak(self) -> Floats:
        """The share of games in which some total comes `STREAK` times running."""
        chance = exact.any_streak_chance(self.rule, STREAK, RUN_ROLLS)
        if chance is not None and not self.simulate_all:
            return exactly(chance)
        return self._of_runs(lambda runs: runs.streaks[0].max(axis=1) >= STREAK)

    @cached_property
    def across_reshuffle(self) -> Floats | None:
        """The share of studied droughts that span a reshuffle of the table's deck, if any came."""
        draw, (total, length) = self.rule.shared_draw, studied_drought(self.rule)
        if not draw:
            return None
        kinds = [droughts.WITHIN_DECK, droughts.ACROSS_RESHUFFLE]

        def count(games: Bytes) -> Floats:
            counts = droughts.drought_counts(*_flat(games[:, :RUN_ROLLS]), self._width, draw)
            return np.asarray(counts[0, total - self.rule.dice.lowest, kinds, length:].sum(axis=1))

        within, across = np.array(self.over_games(count)).T
        found = (within + across).mean()
        if not found:
            return None
        # The pooled ratio, spread by its linear terms: one seed alone may hold no drought.
        share = across.mean() / found
        return np.asarray(share + (across - share * (within + across)) / found)

    @property
    def _width(self) -> int:
        return len(self.rule.dice.totals)

    @property
    def _exact_counts(self) -> bool:
        return exact.has_exact_counts(self.rule) and not self.simulate_all

    @cached_property
    def _exact_by_roll(self) -> ByRoll | None:
        return None if self.simulate_all else exact_by_roll(self.rule, self.rolls, self.players)

    def _exact_error(self, start: int, rolls: int) -> float:
        return _exact_mean_error(self.rule, rolls, start, self.players)

    def _simulated_errors(self, window: tuple[int, ...]) -> Floats:
        ends = slice(min(window, default=1), self.rolls + 1)

        def mean(games: Bytes) -> Floats:
            sums = window_errors(*_flat(games), self.rule.target, window)[0, 0, ends]
            return np.asarray(sums[:, SUM] / sums[:, COUNT] / UNIT)

        return np.array(self.over_games(mean))

    def _of_runs(self, holds: Callable[[Runs], Any]) -> Floats:
        def share(games: Bytes) -> float:
            return float(holds(Runs(games[:, :RUN_ROLLS], self._width)).mean())

        return np.array(self.over_games(share))

    def _count_outcomes(self, games: Bytes) -> tuple[Floats, Floats]:
        cells = games + np.arange(self.rolls) * self._width

        def shares(chosen: Any) -> Floats:
            counts = np.bincount(chosen.ravel(), minlength=self.rolls * self._width)
            return counts.reshape(self.rolls, -1) / len(games)

        return shares(cells), shares(cells[:, 1:][games[:, 1:] == games[:, :-1]])


class MeasuredRules:
    """Measures each rule once, so that it has the same figures wherever it appears."""

    def __init__(self, plan: StudyPlan, in_full: list[Rule]) -> None:
        self.plan = plan
        self._measured = {rule: MeasuredRule(rule, plan) for rule in in_full}

    def __getitem__(self, rule: Rule | str) -> MeasuredRule:
        rule = parse_rule(rule) if isinstance(rule, str) else rule
        return self._measured.setdefault(rule, MeasuredRule(rule, self.plan.lighter))


def _flat(games: Bytes) -> tuple[Bytes, Whole, Whole, int]:
    """As the tallies take games: outcomes, offsets, and one slot for all."""
    return games.ravel(), offsets_of(np.full(*games.shape)), np.zeros(len(games), np.int64), 1
