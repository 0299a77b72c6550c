"""Gathers rows into batches of whole games, in bounded memory.

Most tables keep each game's rows together, and are cut between games as they stream by. The
others are first partitioned by game on disk.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.errors import InputError
from diceaudit.rolls.columns import (
    as_coded,
    as_text,
    encoded,
    is_coded,
    is_filled,
    run_starts,
    whole_column,
)
from diceaudit.rolls.games import MAX_ROLLS_PER_GAME, byte_runs, offsets_of
from diceaudit.rolls.held import HeldRows

ROWS_PER_PARTITION = 300_000
_MAX_PARTITIONS = 4096
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class ScatteredError(Exception):
    """A game came up again after it had seemed to end."""


def with_ids_filled(tables: Iterable[pa.Table], name: str) -> Iterator[pa.Table]:
    """A blank id takes the one above it. Rows of line 0 were there only for their id."""
    above = name
    for table in tables:
        if len(table) and "game_id" in table.column_names:
            ids = whole_column(table, "game_id")
            if not (filled := is_filled(ids)).all():
                known = pc.if_else(pa.array(filled), as_text(ids), None)
                ids = as_coded(pc.fill_null_forward(known).fill_null(above))
                table = table.set_column(table.column_names.index("game_id"), "game_id", ids)
            above = ids[-1].as_py()
            if pc.min(table["line"]).as_py() == 0:
                table = table.filter(pc.not_equal(table["line"], 0))
        if len(table):
            yield table


def between_games(tables: Iterable[pa.Table], label: str) -> Iterator[pa.Table]:
    """Raises `ScatteredError`, at the latest after the last batch, if a game was split."""
    tables = iter(tables)
    opening = list(islice(tables, 2))
    if len(opening) < 2:
        yield from opening  # A small table is one batch, however its games are mixed.
        return
    with closing(HeldRows()) as held:
        yield from _cut_between_games(chain(opening, tables), held, label)


def _cut_between_games(
    tables: Iterable[pa.Table], held: HeldRows, label: str
) -> Iterator[pa.Table]:
    last, seen = None, _SeenIds()
    for table in tables:
        if "game_id" in table.column_names:
            ids = whole_column(table, "game_id")
            starts = run_starts(ids)[ids[0].as_py() == last :]
            last = ids[-1].as_py()
            if len(starts):
                seen.add(as_text(ids.take(starts)))
                if held.is_long:  # It goes alone, which takes less memory.
                    held.add(table[: starts[0]])
                    yield held.take()
                    table, starts = table[starts[0] :], starts - starts[0]
                if held or starts[-1]:
                    held.add(table[: starts[-1]])
                    yield held.take()
                table = table[starts[-1] :]
        held.add(table)
        check_length(label, len(held))
    seen.check()
    yield held.take()


def partitioned(tables: Iterable[pa.Table], label: str, size: int) -> Iterator[pa.Table]:
    """`size` is roughly how many rows are coming."""
    count = min(size // ROWS_PER_PARTITION + 1, _MAX_PARTITIONS)
    partitions: list[list[int]] = [[] for _ in range(count)]
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with tempfile.TemporaryFile() as spill:
        for table in _gathered(tables):
            codes, ids = encoded(whole_column(table, "game_id"))
            partition = (_hashes(ids) % np.uint64(count)).astype(np.uint16)[codes]
            # Each piece of a coded column would carry all of its values.
            plain = [column.cast(pa.string()) if is_coded(column) else column for column in table]
            table = pa.table(plain, table.column_names).take(np.argsort(partition, kind="stable"))
            sizes = np.bincount(partition, minlength=count)
            for number, start in zip(
                np.flatnonzero(sizes), offsets_of(sizes[sizes > 0]), strict=False
            ):
                partitions[number].append(spill.tell())
                with pa.ipc.new_stream(spill, table.schema, options=options) as writer:
                    writer.write_table(table.slice(start, sizes[number]))
        for places in filter(None, partitions):
            pieces = []
            for place in places:
                spill.seek(place)
                pieces.append(pa.ipc.open_stream(spill).read_all())
                check_length(label, sum(map(len, pieces)) - 4 * ROWS_PER_PARTITION)
            yield pa.concat_tables(pieces)


def check_length(label: str, rolls: int) -> None:
    if rolls > MAX_ROLLS_PER_GAME:
        raise InputError(
            f"{label} holds a game of more than {MAX_ROLLS_PER_GAME:,} rolls, which is the "
            "limit. If it is many games, give it a game_id column."
        )


class _SeenIds:
    """Eight bytes for each game so far. A false match only costs the slower way of reading."""

    def __init__(self) -> None:
        self._hashes = [np.empty(0, np.uint64)]
        self._count = self._checked = 0

    def add(self, ids: pa.Array) -> None:
        self._hashes.append(_hashes(ids))
        self._count += len(ids)
        if self._count > 2 * self._checked:
            self.check()

    def check(self) -> None:
        merged = np.sort(np.concatenate(self._hashes))
        if (merged[1:] == merged[:-1]).any():
            raise ScatteredError
        self._hashes, self._checked = [merged], len(merged)


def _gathered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    for table in tables:
        held.append(table)
        if sum(map(len, held)) >= ROWS_PER_PARTITION:
            yield pa.concat_tables(held).combine_chunks()
            held = []
    if held:
        yield pa.concat_tables(held).combine_chunks()


def _hashes(ids: pa.Array) -> NDArray[np.uint64]:
    """The sum over each id's bytes, each mixed with its place."""
    data, sizes = byte_runs(ids)
    offsets = offsets_of(sizes)
    mixed = (np.arange(len(data)) - np.repeat(offsets[:-1], sizes) << 8 | data).view(np.uint64)
    for _ in range(2):
        mixed *= _MIXER
        mixed ^= mixed >> np.uint64(31)
    sums = np.zeros(len(data) + 1, np.uint64)
    np.cumsum(mixed, out=sums[1:])
    return np.diff(sums[offsets])
