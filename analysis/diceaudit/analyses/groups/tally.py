"""Totals by the facts known before each roll, and by player.

A fact can have a million values, as a site has players, so these sums are rows and not tables.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from diceaudit.analyses.common.subjects import EVENT_SUMS, group_cells
from diceaudit.rolls.facts import HAND, STANDING, UNKNOWN, FactByRoll, facts_by_roll
from diceaudit.rolls.games import offsets_of
from diceaudit.rolls.positions import Positions
from diceaudit.rules.totals import sides_of
from diceaudit.stats.batch import SEVEN, Batch
from diceaudit.stats.cards import SCORE_SUMS, Flags, add_sides
from diceaudit.stats.sums import UNIT, Units, Whole

GROUP_ROWS = pa.schema(
    [
        ("fact", pa.string()),
        ("value", pa.string()),
        ("day", pa.int32()),
        ("trials", pa.int64()),
        ("cells", pa.list_(pa.int64())),
    ]
)
"""`group_cells` says what the `cells` hold."""
PLAYER_ROWS = pa.schema(
    [("game_id", pa.string()), ("day", pa.int32()), ("player", pa.string())]
    + [(name, pa.int64()) for name in EVENT_SUMS]
)


def tally_subjects(batch: Batch) -> dict[str, pa.Table]:
    rows = _Rollers(batch)
    return {"group_sums": rows.of_groups(), "player_sums": rows.of_players()}


@dataclass(frozen=True)
class _Rollers:
    """Who made each roll of a batch."""

    batch: Batch

    def of_groups(self) -> pa.Table:
        by_fact = map(self._fact_rows, facts_by_roll(self.batch.rolls))
        return pa.concat_tables([GROUP_ROWS.empty_table(), *by_fact])

    def of_players(self) -> pa.Table:
        """A row for each seat of each game that names its players."""
        rolls = self.batch.rolls
        ids = rolls.games["player_ids"].combine_chunks()
        sizes = pc.list_value_length(ids).fill_null(0).to_numpy()
        if not sizes.any():
            return PLAYER_ROWS.empty_table()
        seats, firsts = rolls.rollers, offsets_of(sizes)
        named = (seats > 0) & (seats <= rolls.per_roll(sizes))
        sums = self._events(
            np.where(named, rolls.per_roll(firsts[:-1] - 1) + seats, -1), firsts[-1]
        )
        games = np.repeat(np.arange(len(sizes)), sizes)
        days = self.batch.days[self.batch.game_days[games]]
        columns = [rolls.games["game_id"].take(games), days, pc.list_flatten(ids), *sums.T]
        rows = pa.table(columns, schema=PLAYER_ROWS)
        return rows.filter(pc.and_(rows["player"].is_valid(), sums[:, 0] > 0))

    def _fact_rows(self, fact: FactByRoll) -> pa.Table:
        batch, parts = self.batch, group_cells(self.batch.rule.dice)
        # A row for each value and day, or, where those are many, for each that occurs.
        rows = fact.codes * batch.day_count + batch.rolls.per_roll(batch.game_days)
        if len(fact.values) * batch.day_count <= len(batch.game_days):
            keys = np.arange(len(fact.values) * batch.day_count)
        else:
            keys, rows = np.unique(rows, return_inverse=True)
        rows[fact.codes == UNKNOWN] = -1
        cells = np.zeros((len(keys), parts["score"].stop), np.int64)
        cells[:, parts["events"]] = self._events(rows, len(keys))
        cells[:, parts["observed"]], cells[:, parts["expected"]] = _totals_by_row(
            rows, len(keys), batch.roll_days, batch.replay.outcomes, batch.units
        )
        if batch.doubles:
            known, came, units = batch.doubles
            by_roll = np.where(known & (batch.roll_days >= 0), rows, -1)
            cells[:, parts["doubles"]] = _event_by_row(by_roll, len(keys), came, units)
        positions = batch.positions
        if positions and fact.name not in (STANDING, HAND):  # These have scores of their own.
            cells[:, parts["score"]] = _group_scores(batch, positions, rows, len(keys))
        kept = cells.any(axis=1)
        cells, (codes, days) = cells[kept], np.divmod(keys[kept], batch.day_count)
        lists = pa.FixedSizeListArray.from_arrays(cells.ravel(), cells.shape[1])
        names = pa.repeat(fact.name, len(cells))
        columns = [names, fact.values.take(codes), self.batch.days[days], cells[:, 0], lists]
        return pa.table(columns, schema=GROUP_ROWS)

    @cached_property
    def _high_chances(self) -> Whole:
        return high_chances(self.batch.units, sides_of(self.batch.rule.dice))

    def _events(self, rows: Whole, count: int) -> Whole:
        batch = self.batch
        seven = SEVEN if batch.rule.dice.has_robber else -1
        rolled = batch.roll_days, batch.replay.outcomes, batch.units
        return _events_by_row(
            rows, count, *rolled, self._high_chances, sides_of(batch.rule.dice), seven
        )


@njit(cache=True, nogil=True)
def high_chances(units: Units, sides: Whole) -> Whole:
    """In `UNIT`s, each roll's chance of being high, given that it is high or low."""
    rolls, width = units.shape
    chances = np.empty(rolls, np.int64)
    for roll in range(rolls):
        low = high = 0
        for outcome in range(width):
            low += units[roll, outcome] * (sides[outcome] < 0)
            high += units[roll, outcome] * (sides[outcome] > 0)
        chances[roll] = np.int64(high / max(1, high + low) * UNIT + 0.5)
    return chances


@njit(cache=True, nogil=True)
def _events_by_row(
    rows: Whole,
    count: int,
    days: Whole,
    outcomes: NDArray[np.int16],
    units: Units,
    high: Whole,
    sides: Whole,
    seven: int,
) -> Whole:
    sums = np.empty((count, 6), np.int64)
    sums[:] = 0
    for roll in range(len(rows)):
        row, side = rows[roll], sides[outcomes[roll]]
        if row >= 0 and days[roll] >= 0:
            sums[row, 0] += 1
            if seven >= 0:
                sums[row, 1] += outcomes[roll] == seven
                sums[row, 2] += units[roll, seven]
            sums[row, 3] += side != 0
            sums[row, 4] += side > 0
            sums[row, 5] += high[roll] * (side != 0)
    return sums


@njit(cache=True, nogil=True)
def _event_by_row(rows: Whole, count: int, came: NDArray[np.bool_], units: Whole) -> Whole:
    sums = np.zeros((count, 3), np.int64)
    for roll, row in enumerate(rows):
        if row >= 0:
            sums[row, 0] += came[roll]
            sums[row, 1] += units[roll]
            sums[row, 2] += 1
    return sums


@njit(cache=True, nogil=True)
def _totals_by_row(
    rows: Whole, count: int, days: Whole, outcomes: NDArray[np.int16], units: Units
) -> tuple[Whole, Whole]:
    observed = np.zeros((count, units.shape[1]), np.int64)
    expected = np.zeros_like(observed)
    for roll in range(len(rows)):
        if rows[roll] >= 0 and days[roll] >= 0:
            observed[rows[roll], outcomes[roll]] += 1
            for outcome in range(units.shape[1]):
                expected[rows[roll], outcome] += units[roll, outcome]
    return observed, expected


_YET_TO_ROLL = -2


def _group_scores(batch: Batch, positions: Positions, rows: Whole, count: int) -> Whole:
    """The scores of `count` groups. `rows` gives each roll's group, or -1 for none.

    A seat belongs to the group of its latest roll, which is known before the next.
    """
    rolls = batch.rolls
    sums = np.zeros((count, SCORE_SUMS), np.int64)
    latest = _latest_by_seat(rolls.offsets, rolls.seats, rows, positions.playing)
    add_sides(sums, batch, positions, latest != _YET_TO_ROLL, latest)
    return sums


@njit(cache=True, nogil=True)
def _latest_by_seat(offsets: Whole, seats: NDArray[np.uint8], rows: Whole, playing: Flags) -> Whole:
    latest = np.full(playing.shape, _YET_TO_ROLL, np.int64)
    now = np.empty(playing.shape[1], np.int64)
    for game in range(len(offsets) - 1):
        now[:] = _YET_TO_ROLL
        for roll in range(offsets[game], offsets[game + 1]):
            if 0 < seats[roll] <= len(now):
                now[seats[roll] - 1] = rows[roll]
            for seat in range(len(now)):
                if playing[roll, seat]:
                    latest[roll, seat] = now[seat]
    return latest
