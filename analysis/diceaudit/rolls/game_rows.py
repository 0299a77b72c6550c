"""Validated rows of whole games, with the arithmetic of grouping them."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from diceaudit.rolls.columns import flags, whole_column

Mask = NDArray[np.bool_]


class GameRows:
    """Rows in order of game. `game` numbers the games from 0, and every game has a row."""

    def __init__(self, rows: pa.Table, game: NDArray[Any], ids: pa.Array) -> None:
        self.rows, self.game, self.ids = rows, game, ids
        self.offsets = np.append(
            np.searchsorted(game, np.arange(len(ids), dtype=game.dtype)), len(game)
        )
        self.starts, self.lengths = self.offsets[:-1], np.diff(self.offsets)

    def __contains__(self, name: str) -> bool:
        return bool(self.rows.schema.get_field_index(name) >= 0)

    def __getitem__(self, name: str) -> NDArray[Any]:
        column = self.text(name)
        return flags(column) if column.type == pa.bool_() else np.asarray(column.to_numpy(False))

    def text(self, name: str) -> pa.Array:
        return whole_column(self.rows, name)

    @cached_property
    def rank(self) -> NDArray[np.int64]:
        return np.arange(len(self.game)) - self.per_row(self.starts)

    @cached_property
    def continues(self) -> Mask:
        """For each row after the first, whether it is in the same game as the one above."""
        return np.asarray(self.game[1:] == self.game[:-1])

    def per_row(self, by_game: NDArray[Any]) -> NDArray[Any]:
        """For one game, which may be very long, it is a view that cannot be written to."""
        if len(by_game) == 1:
            return np.broadcast_to(by_game, len(self.game))
        return np.repeat(by_game, self.lengths)

    def highest(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.maximum.reduceat(values, self.starts))

    def lowest(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.minimum.reduceat(values, self.starts))

    def any_step(self, steps: Mask) -> Mask:
        """Which games have a step from one row to the next that is marked."""
        return self.highest(np.append(steps & self.continues, False))

    def count_steps(self, steps: Mask) -> NDArray[np.int64]:
        """How many of each game's steps are marked."""
        return np.bincount(self.game[1:][steps & self.continues], minlength=len(self.ids))

    def firsts(self, marked: Mask) -> NDArray[np.int64]:
        """The first marked row of each game that has one."""
        rows = np.flatnonzero(marked)
        games = self.game[rows]
        return rows[np.diff(games, prepend=-1) != 0]

    def taken(self, rows: NDArray[Any]) -> "GameRows":
        """These rows, which are still in order of game. Games left without any are dropped."""
        game = self.game[rows]
        kept = np.bincount(game, minlength=len(self.ids)) > 0
        renumbered = (np.cumsum(kept) - 1)[game]
        return GameRows(self.rows.take(rows), renumbered, self.ids.filter(pa.array(kept)))

    def only(self, games: Mask, *names: str) -> "GameRows":
        """These games, with those of the named columns that there are."""
        narrow = GameRows(self.rows.select([n for n in names if n in self]), self.game, self.ids)
        return narrow if games.all() else narrow.taken(np.flatnonzero(self.per_row(games)))

    def turned(self, games: Mask) -> NDArray[np.int64]:
        """The order of rows that reverses these games."""
        rows = np.arange(len(self.game))
        return np.where(self.per_row(games), self.per_row(self.offsets[1:] - 1) - self.rank, rows)

    def sorting(self, key: NDArray[np.int64]) -> NDArray[np.intp]:
        """The order of rows that sorts each game, and leaves equals as they are."""
        if key.min() >= -2 and key.max() < 2**33:
            return np.argsort((self.game.astype(np.int64) << 34) + key, kind="stable")
        return np.lexsort((key, self.game))

    def cut(self, steps: Mask) -> "GameRows":
        """A new game begins at each marked step, under the same id."""
        begins = np.insert(steps | ~self.continues, 0, True)
        return GameRows(self.rows, np.cumsum(begins) - 1, self.ids.take(self.game[begins]))

    def with_column(self, name: str, values: NDArray[Any]) -> "GameRows":
        rows = self.rows.drop_columns([name]) if name in self else self.rows
        self.rows = rows.append_column(name, pa.array(values))
        return self
