"""Parquet. Whole numbers and times keep their types; the rest becomes text."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.errors import InputError
from diceaudit.rolls.columns import trimmed
from diceaudit.sources import limits
from diceaudit.sources.contract import Source
from diceaudit.sources.discover import printable
from diceaudit.sources.tables.raw import (
    ROWS_PER_PART,
    SAMPLE_ROWS,
    Cells,
    NoRollsError,
    Part,
    RawTable,
    cell_text,
)

_CELLS_PER_PART = 10 * ROWS_PER_PART
_DAMAGE = (pa.ArrowException, OSError, ValueError, OverflowError)


def open_table(source: Source) -> RawTable:
    first, size = next(_batches(source), (None, 0))
    if first is None:
        raise NoRollsError(f"{source.label} holds no rolls: it has no rows.")

    def parts(width: int) -> Iterator[Part]:
        row = 1
        for batch, _ in _batches(source):
            yield partial(_cells, source, batch, row)
            row += len(batch)

    sample = _cells(source, first.slice(0, SAMPLE_ROWS), 1).rows()
    headers = first.column_names
    return RawTable(source.label, "Parquet", sample, len(sample) == size, parts, size, headers)


def typed_cells(table: pa.Table, first_line: int) -> Cells:
    columns = [_plain(column.combine_chunks()) for column in table.columns]
    lines = np.arange(first_line, first_line + len(table))
    return Cells(lines, columns, np.zeros(len(table), np.bool_))


def _cells(source: Source, table: pa.Table, first_line: int) -> Cells:
    try:
        table.validate(full=True)
        return typed_cells(table, first_line)
    except _DAMAGE as error:
        raise _damaged(source, error) from error


def _batches(source: Source) -> Iterator[tuple[pa.Table, int]]:
    import pyarrow.parquet as pq

    try:
        with source.path.open("rb") as stream:  # Arrow cannot open a name that is not UTF-8.
            file = pq.ParquetFile(
                stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > limits.MAX_UNPACKED_BYTES:
                raise InputError(f"{source.label} unpacks to more than the limit. Split it.")
            rows = min(ROWS_PER_PART, _CELLS_PER_PART // max(file.metadata.num_columns, 1) + 1)
            seen = 0
            for batch in file.iter_batches(rows, use_threads=False):
                seen += len(batch)
                yield _flat(pa.Table.from_batches([batch])), file.metadata.num_rows
            if seen != file.metadata.num_rows:
                raise ValueError("rows are missing")
    except InputError:
        raise
    except _DAMAGE as error:
        raise _damaged(source, error) from error


def _flat(table: pa.Table) -> pa.Table:
    """Each member of a struct as a column, under its own name."""
    flat, own = table.flatten(), table.column_names
    return flat.rename_columns([n if n in own else n.partition(".")[2] for n in flat.column_names])


def _plain(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _plain(column.dictionary_decode())
    if pa.types.is_integer(kind) or pa.types.is_timestamp(kind):
        return column
    if pa.types.is_list(kind) and pa.types.is_integer(kind.value_type):
        joined = pc.binary_join(column.cast(pa.list_(pa.string())), ", ")
        if joined.null_count == column.null_count:
            return trimmed(pc.binary_join_element_wise("[", joined, "]", ""))
    if not isinstance(kind, pa.BaseExtensionType):
        try:
            return trimmed(column)
        except pa.ArrowException:
            pass  # Nested or binary values, which only Python can spell.
    return pa.array([cell_text(value) for value in column.to_pylist()], pa.string())


def _damaged(source: Source, error: Exception) -> InputError:
    detail = printable(str(error).strip()[:100])
    return InputError(
        f"{source.label} is truncated or corrupt Parquet ({detail}). Export it again."
    )
