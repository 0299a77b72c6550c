"""Whether games that roll in the same second get the same total, as when the clock is the seed."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import UNKNOWN_SECOND
from diceaudit.rules import Rule
from diceaudit.stats.batch import Batch
from diceaudit.stats.sums import NO_CONTEXT, Sums

GAMES_A_DAY = 64
"""This tally links games, so it does not add up. It is redone from each day's first games."""
_DAYS_AT_ONCE = 8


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
