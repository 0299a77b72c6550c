"""What was known just before each roll. No value depends on that roll or on a later one."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.facts import UNKNOWN, facts_by_roll, settled_afterwards
from diceaudit.rolls.games import MAX_SPEAKERS, UNKNOWN_SECOND, offsets_of
from diceaudit.rolls.schema import GROUP_PREFIX
from diceaudit.stats.batch import Batch
from diceaudit.stats.sums import Whole


def known_column(batch: Batch, name: str) -> pa.Array:
    """A column that a condition may read, with nulls where the record does not tell."""
    rolls = batch.rolls
    match name:
        case "seat":
            return _where(rolls.seats > 0, rolls.seats)
        case "players":
            played = (
                rolls if batch.as_played is None else batch.as_played
            )  # A chosen roll is a turn too.
            sizes = _table_sizes(played)[~played.chosen]
            return _where(sizes > 0, sizes)
        case "roll_index":
            counted = rolls.per_game("ordered") & ~rolls.per_game("starts_midway")
            return _where(rolls.per_roll(counted), rolls.numbers)
        case "player_id":
            ids = rolls.games["player_ids"].combine_chunks()
            seated = pc.list_value_length(ids).fill_null(0).to_numpy()
            places = rolls.per_roll(offsets_of(seated)[:-1]) + rolls.rollers - 1
            named = (rolls.rollers > 0) & (rolls.rollers <= rolls.per_roll(seated))
            return pc.list_flatten(ids).take(_where(named, places))
        case "previous_total":
            last, symbols = (
                _where(batch.depth > 0, np.roll(rolls.results, 1)),
                batch.rule.dice.symbols,
            )
            return pa.array(["", *symbols]).take(last) if symbols else last
        case "seconds_idle":
            seconds = waits(batch)
            return _where(seconds >= 0, seconds)
    values = [
        fact.values.take(_where(fact.codes != UNKNOWN, fact.codes))
        for fact in sorted(facts_by_roll(rolls), key=lambda fact: fact.name)
        if GROUP_PREFIX + fact.name.lower() == name and not settled_afterwards(fact.name)
    ]
    return pc.coalesce(*values, pa.nulls(len(rolls), pa.string()))


def waits(batch: Batch) -> Whole:
    """The seconds since the roll before, or -1."""
    rolls = batch.rolls
    seconds, found = rolls.seconds.astype(np.int64), np.full(len(rolls.seconds), -1, np.int64)
    _note_waits(found, rolls.offsets, seconds, batch.follows_on, UNKNOWN_SECOND)
    return found


def _where(known: NDArray[np.bool_], values: NDArray[Any]) -> pa.Array:
    return pa.array(values.astype(np.int64), mask=~known)


def _table_sizes(rolls: Rolls) -> Whole:
    """As stated, or else the highest seat so far once some seat has its second turn; else 0."""
    floor = rolls.game_of * (MAX_SPEAKERS + 1)
    again = rolls.seats > 0
    again[np.unique(floor + rolls.seats, return_index=True)[1]] = False
    highest, came_round = (
        np.maximum.accumulate(floor + values) - floor for values in (rolls.seats, again)
    )
    stated = rolls.per_roll(rolls.per_game("players"))
    return np.where(
        stated, stated, highest * came_round * rolls.per_roll(rolls.per_game("ordered"))
    )


@njit(cache=True, nogil=True)
def _note_waits(found: Whole, offsets: Whole, seconds: Whole, depth: Whole, unknown: int) -> None:
    for game in range(len(offsets) - 1):
        # A game whose rolls all share a time is stored without times. So waits count only once
        # the clock has moved, or else the game's future would choose which of them are bet on.
        opened, moved = -1, False
        for roll in range(offsets[game], offsets[game + 1]):
            now = seconds[roll]
            if now == unknown:
                continue
            opened = now if opened < 0 else opened
            moved |= now != opened
            # An unknown time before this one is the greatest of all, and so is passed over too.
            if moved and depth[roll] and now >= seconds[roll - 1]:
                found[roll] = now - seconds[roll - 1]
