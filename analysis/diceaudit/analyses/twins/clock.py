"""Whether games that roll in the same second get the same total, as when the clock is the seed."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.common.summary import Daily
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import UNKNOWN_SECOND
from diceaudit.rolls.long_games import shortened
from diceaudit.rules import Rule
from diceaudit.stats.batch import Batch
from diceaudit.stats.sums import NO_CONTEXT, Sums
from diceaudit.store.cohort import CohortGames
from diceaudit.store.summaries import SummaryTable

GAMES_A_DAY = 64
"""This tally links games, so it does not add up. It is redone from each day's first games."""
_DAYS_AT_ONCE = 8


def same_second(data: CohortData) -> Sums:
    rows, table = CLOCK.of(data), np.zeros((len(data.sums.days), 4), np.int64)
    cells = pc.list_flatten(rows["cells"]).to_numpy().reshape(-1, 4)
    table[np.searchsorted(data.sums.days, rows["day"].to_numpy())] = cells
    return Sums(data.sums.days, {"same_second": table.reshape(-1, 1, 2, 2)} if len(rows) else {})


def _by_day(rule: Rule, games: CohortGames) -> pa.Table:
    days, cells = list[int](), list[list[int]]()
    for sums in tally_clock(rule, shortened(games.first_timed_games(GAMES_A_DAY))):
        days += sums.days.tolist()
        cells += sums["same_second"].reshape(-1, 4).tolist()
    return pa.table(
        {"day": pa.array(days, pa.int32()), "cells": pa.array(cells, pa.list_(pa.int64()))}
    )


CLOCK = Daily(SummaryTable("clock", "day INTEGER, cells BIGINT[]"), _by_day)


def tally_clock(rule: Rule, games: pa.Table) -> Iterator[Sums]:
    """`games` are in order of start. Each roll is held to the earliest game's in its second."""
    days = Rolls(games).days
    cuts = [*np.searchsorted(days, np.unique(days)[::_DAYS_AT_ONCE]), len(games)]
    for start, end in pairwise(cuts):
        yield _tally_days(rule, Rolls(games.slice(start, end - start)))


def _tally_days(rule: Rule, rolls: Rolls) -> Sums:
    days, game_days = np.unique(rolls.days, return_inverse=True)
    batch = Batch(rule, rolls, game_days, days)
    began = rolls.per_game("started_at").astype("datetime64[s]").astype(np.int64)
    moments = (rolls.per_roll(began) + rolls.seconds) * len(days) + rolls.per_roll(game_days)
    timed = np.flatnonzero(rolls.seconds != UNKNOWN_SECOND)
    _, firsts, moment_of = np.unique(moments[timed], return_index=True, return_inverse=True)
    first = timed[firsts[moment_of]]
    guesses = np.full(len(rolls), NO_CONTEXT, np.int64)
    # A game has times only if it outlasts its first second, which the rolls in it may decide.
    shared = (rolls.game_of[first] != rolls.game_of[timed]) & (rolls.seconds[timed] > 0)
    guesses[timed[shared]] = batch.replay.outcomes[first[shared]]
    return Sums(days, {"same_second": batch.match_table(guesses)})
