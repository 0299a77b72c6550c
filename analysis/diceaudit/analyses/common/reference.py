"""Sound games with the lengths and table sizes of real ones, for descriptions to stand beside."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import nbdtrik, ndtri

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.findings import Compared
from diceaudit.analyses.common.summary import Daily
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import assemble, offsets_of, pack
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.engine import play_totals
from diceaudit.stats.batch import Batch, Tallies, describable
from diceaudit.stats.intervals import NORMAL_TAIL
from diceaudit.stats.sums import Sums, Whole
from diceaudit.store.cohort import CohortGames
from diceaudit.store.summaries import SummaryTable

ROLL_BUDGET = 2_500_000
FEWEST_BATCHES, MOST_BATCHES = 100, 400
RARE_COUNT = 50
_BATCHES_AT_ONCE = 10
_ROLLS_AT_ONCE = 250_000
"""Small batches are played more at once, up to this, as each table has a fixed cost."""
_TAILS = np.array([NORMAL_TAIL, 1 - NORMAL_TAIL])
_CALENDAR_DRAWS = 1000


class Ranges(NamedTuple):
    expected: Floats
    standard_error: Floats
    low: Floats
    high: Floats

    def beside(self, observed: Floats | Whole, *index: Any) -> Compared:
        values = {name: float(array[index]) for name, array in self._asdict().items()}
        return Compared(observed=float(observed[index]), **values)


@dataclass(frozen=True)
class SoundSums:
    """Each row of `sums` is one batch. A small cohort is replayed whole in every batch."""

    rule: Rule
    sums: Sums
    games: int
    real_games: int

    @property
    def _batches(self) -> int:
        return len(self.sums.days)

    @property
    def _replicates(self) -> bool:
        return self.games == self._batches * self.real_games

    def of_counts(self, counts: Whole) -> Ranges:
        """For counts by [batch, ...]. Ranges allow for the simulation's own error."""
        scale, seen = self.real_games / self.games, counts.sum(axis=0)
        variance = counts.var(axis=0, ddof=1) * self._batches
        expected, error = seen * scale, np.sqrt(variance) * scale
        if self._replicates:
            low, high = np.quantile(counts, _TAILS, axis=0, method="inverted_cdf")
            return Ranges(expected, error, low, high)
        low, high = expected + np.multiply.outer(
            ndtri(_TAILS), np.sqrt(variance * scale * (1 + scale))
        )
        # A rare count is Poisson, with a rate that the simulation knows only roughly.
        rare = seen < RARE_COUNT
        for bound, tail in zip((low, high), _TAILS, strict=True):
            bound[rare] = np.ceil(nbdtrik(tail, seen[rare] + 0.5, 1 / (1 + scale)) - 1e-9)
        return Ranges(expected, error, np.maximum(low, 0), high)

    def of_means(self, sums: Floats, counts: Whole, real_counts: Whole) -> Ranges:
        """For means, given their sums and counts by [batch, ...]."""
        count = np.maximum(counts.sum(axis=0), 1)
        mean = sums.sum(axis=0) / count
        variance = ((sums - mean * counts) ** 2).sum(axis=0) / count
        spread = np.sqrt(variance * (1 / np.maximum(real_counts, 1) + 1 / count))
        bounds = mean + np.multiply.outer(ndtri(_TAILS), spread)
        if self._replicates:
            seen = np.quantile(sums / np.maximum(counts, 1), _TAILS, axis=0)
            bounds = np.where((counts > 0).all(axis=0), seen, bounds)
        return Ranges(mean, np.sqrt(variance / count), np.maximum(bounds[0], 0), bounds[1])

    def of_pooled_error(self, rolls: Whole, rng: np.random.Generator) -> Floats:
        """Rows of mean, low and high histogram error, for games that pool to so many rolls.

        The counts are taken as normal, with the covariance that whole games have.
        """
        counts = self.sums["described_totals"]
        sizes = counts.sum(axis=1, keepdims=True)
        shares = self.rule.target if self.rule.on_target else counts.sum(axis=0) / sizes.sum()
        residuals = (counts - sizes * shares) / np.sqrt(sizes.sum())
        noise = rng.standard_normal((_CALENDAR_DRAWS, len(counts))) @ residuals
        unknown_drift = 0 if self.rule.on_target else 1 / sizes.sum()
        volumes, volume_of = np.unique(rolls, return_inverse=True)
        ranges = np.empty((len(volumes), 3))
        for row, volume in enumerate(volumes):
            drawn = shares + noise * np.sqrt(1 / volume + unknown_drift)
            errors = np.abs(drawn - self.rule.target).sum(axis=1) / 2
            ranges[row] = errors.mean(), *np.quantile(errors, _TAILS)
        return ranges[volume_of]


@dataclass(frozen=True)
class SoundGames:
    """The same for every analysis, as they come from the same seed."""

    data: CohortData
    shapes: dict[tuple[int, int], int]
    """The real games by (table size, rolls); without seats, the size is 0, or negated if it
    matters."""
    tables: list[pa.Table]
    """Each holds some whole batches."""
    games_a_batch: int
    rng: np.random.Generator
    """As the simulation left it."""

    def tallied(self, describe: Callable[[Batch], Tallies]) -> SoundSums:
        """Through the function that tallies real games, with batches in the place of days."""
        rule, parts = self.data.rule, []
        for games in self.tables:
            rows = np.arange(len(games)) // self.games_a_batch
            parts.append(
                describe(Batch(rule, Rolls(games), rows, np.unique(rows), self.data.settings))
            )
        arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        played = sum(map(len, self.tables))
        sums = Sums(np.arange(played // self.games_a_batch), arrays)
        return SoundSums(rule, sums, played, sum(self.shapes.values()))


@once_a_cohort
def sound_games(data: CohortData) -> SoundGames:
    shapes, rng = _shapes(data), np.random.default_rng(data.settings.seed)
    sizes, lengths, games = np.array([(*shape, count) for shape, count in shapes.items()]).T
    real_games, real_rolls = int(games.sum()), int(lengths @ games)
    length = real_rolls / real_games
    wanted = int(ROLL_BUDGET / length)
    budget = ROLL_BUDGET * data.rule.affordable(wanted, length) // wanted
    batches = int(np.clip(budget // real_rolls, FEWEST_BATCHES, MOST_BATCHES))
    each = int(np.clip(budget * real_games // (batches * real_rolls), 1, real_games))
    # Evenly spaced through the real games, then dealt round, so that the batches are alike.
    places = (np.arange(batches * each) + 0.5) * real_games / (batches * each)
    chosen = np.searchsorted(np.cumsum(games), places).reshape(each, batches).T
    tables, at_once = [], max(_BATCHES_AT_ONCE, int(_ROLLS_AT_ONCE / (each * length)))
    for first in range(0, batches, at_once):
        some = chosen[first : first + at_once].ravel()
        tables.append(_play(data.rule, lengths[some], sizes[some], rng))
    return SoundGames(data, shapes, tables, each, rng)


def _shapes(data: CohortData) -> dict[tuple[int, int], int]:
    counted = SHAPES.of(data).group_by(["size", "length"]).aggregate([("games", "sum")])
    sizes, lengths, games = counted.select(["size", "length", "games_sum"]).to_pydict().values()
    return dict(sorted(zip(zip(sizes, lengths, strict=True), games, strict=True)))


def _count_shapes(rule: Rule, cohort: CohortGames) -> pa.Table:
    keys, parts = ["day", "size", "length"], [np.zeros((3, 0), np.int32)]
    for rolls in map(Rolls, cohort.without_faces()):
        sizes = rolls.table_sizes
        sizes = np.where(rolls.has("seats"), sizes, -sizes if rule.no_sevens else 0)
        shapes = np.array([rolls.days, sizes, rolls.lengths], np.int32)
        parts.append(shapes[:, describable(rule, rolls)])
    counted = pa.table(list(np.hstack(parts)), keys).group_by(keys).aggregate([([], "count_all")])
    return counted.rename_columns({"count_all": "games"})


SHAPES = Daily(
    SummaryTable("shapes", "day INTEGER, size INTEGER, length INTEGER, games BIGINT"), _count_shapes
)
"""An analysis that calls `sound_games` lists this among its summaries."""


def _play(rule: Rule, lengths: Whole, sizes: Whole, rng: np.random.Generator) -> pa.Table:
    offsets, players = offsets_of(lengths), np.maximum(abs(sizes), 1)
    turns = np.arange(offsets[-1]) - np.repeat(offsets[:-1], lengths)
    return assemble(
        len(lengths),
        players=abs(sizes),
        totals=pack("totals", play_totals(rule, lengths, players, rng), offsets),
        seats=pack("seats", turns % np.repeat(players, lengths) + 1, offsets, sizes > 0),
    )
