"""Each total's longest droughts, a game's longest alone, with ties in order of id."""

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.common.summary import Daily
from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import Rule
from diceaudit.stats.batch import LONGEST_DESCRIBED, describable
from diceaudit.stats.droughts import longest_droughts
from diceaudit.store.cohort import CohortGames
from diceaudit.store.summaries import SummaryTable

LONGEST_PER_TOTAL = 3
_NUMBERS = ("day", "outcome", "length", "start", "first_roll")
_ROWS = pa.schema(
    [*((name, pa.int64()) for name in _NUMBERS), ("game_id", "string"), ("still_open", "bool")]
)


def longest(data: CohortData) -> pa.Table:
    """In order of outcome, and then longest first. `start` counts from 0."""
    return _leaders(LONGEST_DROUGHTS.of(data), ["outcome"])


def _by_day(rule: Rule, cohort: CohortGames) -> pa.Table:
    found = _ROWS.empty_table()
    for games in cohort.without_faces():
        both = pa.concat_tables([found, _contenders(rule, Rolls(games))])
        found = _leaders(both, ["day", "outcome"])
    return found


LONGEST_DROUGHTS = Daily(
    SummaryTable(
        "droughts",
        f"{', '.join(f'{name} BIGINT' for name in _NUMBERS)}, game_id VARCHAR, still_open BOOLEAN",
    ),
    _by_day,
)


def _contenders(rule: Rule, rolls: Rolls) -> pa.Table:
    """The droughts that are as long as the last of their day's leaders."""
    kept = np.flatnonzero(describable(rule, rolls))
    outcomes = rolls.totals.astype(np.int16) - np.int16(rule.dice.lowest)
    lengths, starts = longest_droughts(outcomes, rolls.offsets, len(rule.target))
    _, day_of, games = np.unique(rolls.days[kept], return_inverse=True, return_counts=True)
    keys = day_of[:, None] * (LONGEST_DESCRIBED + 1) - lengths[kept]
    last = np.cumsum(games) - games + np.minimum(games, LONGEST_PER_TOTAL) - 1
    rows, outcome = np.nonzero((keys <= np.sort(keys, axis=0)[last][day_of]) & (lengths[kept] > 0))
    rows = kept[rows]
    length, start = lengths[rows, outcome], starts[rows, outcome]
    first_roll = start + 1 + rolls.skipped[rolls.offsets[rows] + start]
    numbers = rolls.days[rows], outcome, length, start, first_roll
    ids, still_open = rolls.games["game_id"].take(rows), start + length == rolls.lengths[rows]
    return pa.table([*numbers, ids, still_open], schema=_ROWS)


def _leaders(droughts: pa.Table, within: list[str]) -> pa.Table:
    order = [*((name, "ascending") for name in within), ("length", "descending")]
    droughts = droughts.sort_by([*order, ("game_id", "ascending")])
    groups = np.column_stack([droughts[name].to_numpy() for name in within])
    leading = np.ones(len(groups), np.bool_)
    leading[LONGEST_PER_TOTAL:] = (groups[LONGEST_PER_TOTAL:] != groups[:-LONGEST_PER_TOTAL]).any(1)
    return droughts.filter(leading)
