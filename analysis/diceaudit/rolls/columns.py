"""Arrow columns as text, masks and codes.

Text may be *coded*: an Arrow dictionary without nulls, whose values are distinct but may be unused.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_PROBED_ROWS = 256


def as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp(column.type.unit))  # UTC, needing no zone database.
    text = column.cast(pa.string())
    return text.fill_null("") if text.null_count else text


def is_coded(column: pa.Array) -> bool:
    return bool(pa.types.is_dictionary(column.type))


def is_text(column: pa.Array) -> bool:
    return is_coded(column) or bool(pa.types.is_string(column.type))


def as_coded(column: pa.Array) -> pa.DictionaryArray:
    if is_coded(column):
        return column
    return pa.DictionaryArray.from_arrays(*encoded(as_text(column)), safe=False)


def trimmed(column: pa.Array) -> pa.Array:
    """Text without surrounding space. Most columns hold no space, which is quick to see."""
    text = as_text(column)
    data = np.frombuffer(text.buffers()[2] or b"", np.int8)
    return pc.utf8_trim_whitespace(text) if data.min(initial=127) <= ord(" ") else text


def has_letters(text: pa.Array) -> bool:
    text = text.dictionary if is_coded(text) else text
    return bool(np.frombuffer(text.buffers()[2] or b"", np.uint8).max(initial=0) >= ord("A"))


def is_filled(column: pa.Array) -> NDArray[np.bool_]:
    if is_coded(column):
        filled = is_filled(column.dictionary)
        return np.ones(len(column), np.bool_) if filled.all() else filled.take(codes_of(column))
    if pa.types.is_string(column.type):
        return np.asarray(pc.binary_length(column).to_numpy() > 0)
    return flags(column.is_valid())


def flags(column: pa.Array) -> NDArray[np.bool_]:
    if isinstance(column, pa.BooleanArray) and len(column) and not column.null_count:
        bits = np.frombuffer(column.buffers()[1], np.uint8)[column.offset // 8 :]
        spare = column.offset % 8  # Arrow's own conversion takes ten times as long.
        return np.unpackbits(bits, count=spare + len(column), bitorder="little")[spare:].view(bool)
    return np.asarray(column.to_numpy(zero_copy_only=False), np.bool_)


def codes_of(column: pa.DictionaryArray) -> NDArray[np.int32]:
    return np.asarray(column.indices.to_numpy())


def encoded(column: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    """Each cell's place among the distinct values, and those values as text, as they first come.

    Ids and rules keep one value for a whole game, and comparing is far quicker than hashing.
    """
    if is_coded(column):
        if len(column) and len(column.dictionary) == 1:
            return codes_of(column), column.dictionary
        codes, used = _encoded(column.indices)
        return codes, column.dictionary.take(used)
    codes, values = _encoded(column)
    return codes, as_text(values)


def _encoded(column: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    probe = column[:_PROBED_ROWS]
    if column.null_count or len(probe) < _PROBED_ROWS or len(run_starts(probe)) > len(probe) / 8:
        coded = pc.dictionary_encode(column, null_encoding="encode")
        return coded.indices.to_numpy(), coded.dictionary
    starts = run_starts(column)
    coded = column.take(starts).dictionary_encode()
    lengths = np.diff(starts, append=len(column))
    return np.repeat(coded.indices.to_numpy(), lengths), coded.dictionary


def run_starts(column: pa.Array) -> NDArray[np.intp]:
    """The first row, and each that differs from the one above."""
    column = column.indices if is_coded(column) else column
    fresh = np.ones(max(len(column), 1), np.bool_)
    if pa.types.is_integer(column.type) and not column.null_count:
        np.not_equal(column.to_numpy()[1:], column.to_numpy()[:-1], out=fresh[1:])
    else:
        fresh[1:] = flags(pc.not_equal(column[1:], column[:-1]))
    return np.flatnonzero(fresh)


def whole_column(table: pa.Table, name: str) -> pa.Array:
    """The column in one piece, without a copy where it already is."""
    column = table[name]
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
