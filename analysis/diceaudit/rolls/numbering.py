"""Numbers each game's rolls from its index, and counts the signs of what that index counts."""

import numpy as np
from numpy.typing import NDArray

from diceaudit.rolls import people
from diceaudit.rolls.conventions import Conventions, Signs
from diceaudit.rolls.dates import NO_TIME
from diceaudit.rolls.game_rows import GameRows, Mask
from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.repeats import ROLLERS, alike

LARGEST_SEEN = 10_000
"""Larger openings and steps are counted as this."""
LATEST_SETUP = 13
"""The first roll's turn at a table of six."""


def roll_numbers(batch: GameRows, index_from: int, conventions: Conventions) -> NDArray[np.int64]:
    """From 1. A game whose start cannot be placed is marked `starts_midway`."""
    written = batch["roll_index"]
    if not conventions.openings and conventions.step == 1:
        zeros = written == 0
        if "from_zero" in batch:  # The row numbered 0 may have been a blank one.
            zeros = batch["from_zero"]
        return np.asarray(written + batch.per_row(batch.highest(zeros) | (index_from == 0)))
    first = origin = written[batch.starts]
    if conventions.openings:
        origin, placed = _origins(batch, first, conventions)
        if not placed.all():
            stated = batch["starts_midway"] if "starts_midway" in batch else np.int8(0)
            batch.with_column("starts_midway", np.where(batch.per_row(placed), stated, np.int8(1)))
    return np.asarray((written - batch.per_row(origin)) // conventions.step + 1)


def _origins(
    batch: GameRows, first: NDArray[np.int64], conventions: Conventions
) -> tuple[NDArray[np.int64], Mask]:
    """The number that each game's first roll had, even if it is lost, and where that is sure."""
    openings = conventions.openings
    origin = np.where(np.isin(first, openings), first, np.minimum(first, max(openings)))
    if conventions.after_setup is None:
        return origin, np.ones(len(first), np.bool_)
    players = _table_sizes(batch, _seats(batch))
    due = 2 * players + conventions.after_setup
    # Not everyone has rolled in a very short game, so its seats do not give its size.
    sized = (players > 1) & (batch.lengths > players)
    another_size = (first <= LATEST_SETUP) & (first % 2 == conventions.after_setup % 2)
    placed = sized | (origin == first) | ((len(openings) == 1) & ~another_size)
    return np.where(sized, np.minimum(due, first), origin), placed


def count_numbering(batch: GameRows, indexed: Mask, signs: Signs) -> None:
    """Where games open, how the index steps, and whether the seats skip when it jumps."""
    index, rolled = batch["roll_index"], batch["total"] > 0
    steps = np.diff(index)
    first = index[batch.starts]
    if not rolled.all():
        first = batch.lowest(np.where(rolled, index, np.iinfo(np.int64).max))
    odd = indexed & ((first > 1) | batch.any_step(steps != 1))
    ones = np.count_nonzero(batch.continues & (steps == 1))
    signs.add(games=indexed.sum(), numbered=batch.lengths[indexed].sum(), steps_of_one=ones)
    signs.see_ends("index", index)
    if not odd.any():
        return
    batch = batch.only(odd, "roll_index", "line", "players", "total", "die1", "die2", *ROLLERS)
    first, steps, seats = first[odd], np.diff(batch["roll_index"]), _seats(batch)
    players = _table_sizes(batch, seats)
    signs.see("openings", np.minimum(first[first > 1], LARGEST_SEEN))
    midway = first > np.maximum(LATEST_SETUP, 2 * players + 1)
    signs.see("midway", np.minimum(first[midway], LARGEST_SEEN))
    sized = (players > 1) & (first > 1) & (batch.lengths > players) & ~midway
    signs.see("after_setup", np.minimum(first - 2 * players, LARGEST_SEEN)[sized])

    jumps = np.flatnonzero(batch.continues & (steps > 1))
    signs.see("jumps", np.minimum(steps[jumps], LARGEST_SEEN))
    size = players[batch.game[jumps]].clip(1)
    passed, lost = (seats[jumps + 1] - seats[jumps]) % size, steps[jumps] % size
    telling = (seats[jumps] > 0) & (seats[jumps + 1] > 0) & (lost != 1)
    tied = np.flatnonzero(batch.continues & (steps == 0) & (np.diff(batch["total"] > 0) == 0))
    tied = tied[~alike(batch, tied, tied + 1)]
    signs.add(
        games_with_jumps=batch.any_step(steps > 1).sum(),
        jumps_with_seats=telling.sum(),
        jumps_in_turn=(telling & (passed == 1)).sum(),
        jumps_past_seats=(telling & (passed == lost)).sum(),
        shared_numbers=len(tied),
        shared_by_one_seat=((seats[tied] > 0) & (seats[tied] == seats[tied + 1])).sum(),
        shared_with_seats=(seats[tied] > 0).sum(),
    )


def count_serial(batch: GameRows, indexed: Mask, signs: Signs) -> None:
    """Whether an id was given out in order: it follows the times, or keeps a game together."""
    if not (several := indexed & (batch.lengths > 1)).any():
        return
    batch = batch.only(several, "roll_index", "line", "moment")
    lines = batch["line"].astype(np.int64)
    for name, values in (("serial", batch["roll_index"]), ("line", lines)):
        signs.see_ends(name, values)
        spans = batch.highest(values) - batch.lowest(values)
        # Scaled so that values drawn at random from a range would, on average, span all of it.
        signs.add(**{f"{name}_spans": (spans * ((batch.lengths + 1) / (batch.lengths - 1))).sum()})
    signs.add(serial_games=len(batch.ids), serial_rows=len(lines))
    follows = {"line": (np.diff(lines), batch.continues)}
    if "moment" in batch:
        known = batch["moment"] != NO_TIME
        follows["time"] = np.diff(batch["moment"]), batch.continues & known[1:] & known[:-1]
    for name, (steps, counted) in follows.items():
        rises, falls = (np.count_nonzero(counted & way) for way in (steps > 0, steps < 0))
        signs.add(**{f"with_{name}": rises, f"against_{name}": falls})


def _seats(batch: GameRows) -> NDArray[np.int64]:
    return people.seats_of(batch, Remarks())[0].astype(np.int64)


def _table_sizes(batch: GameRows, seats: NDArray[np.int64]) -> NDArray[np.int64]:
    return batch.highest(np.maximum(seats, batch["players"]) if "players" in batch else seats)
