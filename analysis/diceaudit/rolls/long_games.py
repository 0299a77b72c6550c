"""Cuts stretches out of a very long game, so that it need never be unpacked whole."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.rolls.games import PACKED
from diceaudit.rolls.mending import with_columns

LONGEST_SAMPLED = 252_000


def shortened(games: pa.Table, part: Callable[[pa.Table], pa.Table] | None = None) -> pa.Table:
    """A sample with a `part` of each very long game in its place; by default, the beginning.

    Bare counts stay whole, as no part of them is fair.
    """
    long = pc.and_(pc.greater(pc.binary_length(games["totals"]), LONGEST_SAMPLED), games["ordered"])
    for row in np.flatnonzero(long).tolist():
        game = games.slice(row, 1)
        game = part(game) if part else stretch(game, 0, LONGEST_SAMPLED)
        games = pa.concat_tables([games.slice(0, row), game, games.slice(row + 1)]).combine_chunks()
    return games


def stretch(game: pa.Table, start: int, stop: int) -> pa.Table:
    """The rolls from rank `start`, a multiple of 8, under their own numbers. It has no board."""
    length, columns = game["totals"][0].as_buffer().size, {}
    stop = min(stop, length)
    for name in PACKED.keys() & game.column_names:
        if (packed := game[name][0].as_buffer()) is not None:
            width = packed.size // length
            columns[name] = pa.array([packed[start * width : stop * width].to_pybytes()])
    if start and "indexes" not in columns:
        indexes = np.arange(start + 1, stop + 1, dtype=PACKED["indexes"])
        columns["indexes"] = pa.array([indexes.tobytes()])
    if "facts" in game.column_names and (facts := game["facts"][0].as_py()):
        for fact in (fact for fact in facts if fact["rolls"]):
            fact["rolls"] = fact["rolls"][start // 8 : -(-stop // 8)] or b"\0"
        columns["facts"] = pa.array([facts], game["facts"].type)
    if "positions" in game.column_names:
        columns["positions"] = pa.nulls(1, pa.binary())
    return with_columns(game, **columns)


def is_unbroken(game: pa.Table) -> bool:
    """As in `Rolls.whole`."""
    totals, indexes = (game[name][0].as_buffer() for name in ("totals", "indexes"))
    gapless = indexes is None or np.frombuffer(indexes, PACKED["indexes"])[-1] == totals.size
    return bool(gapless and game["ordered"][0].as_py() and not game["starts_midway"][0].as_py())
