"""Splits the plainest blocks of a large text table, with each column's repeated cells coded.

It gives the same cells as Arrow's parser, or nothing. Most columns hold few distinct values, and
coding them here spares every later step from comparing text.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from diceaudit.rolls.columns import trimmed

Places = NDArray[np.int32]

MOST_COLUMNS = 64
_LINE_FEED, _WORD, _STRETCH = 10, 8, 64
_SLOT_BITS = 10
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def plain_columns(block: bytes, mark: str, width: int) -> list[pa.Array] | None:
    """The columns, if every line has `width` cells, none quoted or padded."""
    if b'"' in block or not block.endswith(b"\n") or len(block) < _WORD:
        return None
    data = np.frombuffer(block, np.uint8)
    rows = line_feeds(block)
    if width > MOST_COLUMNS or rows * width > len(block):
        return None
    codes, cuts = np.empty((width, rows), np.int32), np.empty((width, 2 * rows), np.int32)
    slots, found = np.zeros((width << _SLOT_BITS, 4), np.uint64), np.zeros(width, np.uint64)
    if not _split(data, _words(block), ord(mark), slots, codes, cuts, found):
        return None
    columns = []
    for own_codes, own_cuts, count in zip(codes, cuts, found.tolist(), strict=True):
        ends = own_cuts[: 2 * count].reshape(count, 2)
        repeats = count <= rows / 2  # Times do not.
        texts = _between(block, ends if repeats else ends.take(own_codes, axis=0))
        if not trimmed(texts).equals(texts):
            return None
        columns.append(_coded(own_codes, texts) if repeats else texts)
    return columns


def line_feeds(block: bytes) -> int:
    whole = len(block) - len(block) % _STRETCH
    return _count_line_feeds(np.frombuffer(block, np.uint8, whole)) + block.count(b"\n", whole)


def _between(block: bytes, ends: Places) -> pa.Array:
    """The text between each pair of places."""
    offsets = np.zeros(len(ends) + 1, np.int32)
    np.cumsum(ends[:, 1] - ends[:, 0], out=offsets[1:])
    text = np.empty(offsets[-1] + _WORD, np.uint8)
    _gather(np.frombuffer(block, np.uint8), _words(block), ends, text, _words(text))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text[:-_WORD])]
    return pa.Array.from_buffers(pa.string(), len(ends), buffers)


def _words(data: Any) -> NDArray[np.uint64]:
    """The eight bytes from each place."""
    return np.ndarray(len(data) - _WORD + 1, "<u8", data, strides=(1,))


def _coded(codes: Places, texts: pa.Array) -> pa.Array:
    distinct = pc.dictionary_encode(texts)
    merged = len(distinct.dictionary) < len(texts)
    # A view would keep every column's codes alive.
    codes = distinct.indices.to_numpy().take(codes) if merged else codes.copy()
    return pa.DictionaryArray.from_arrays(codes, distinct.dictionary, safe=False)


@intrinsic
def _matches(_: Any, data: Any, at: Any, byte: Any) -> Any:
    """A bit for each of the 64 bytes from `at` that equals `byte`. No plain loop compiles to it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), _STRETCH)
        first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(first, [arguments[1]]), vector.as_pointer())
        one = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), _STRETCH)(None))
        equal = builder.icmp_unsigned("==", builder.load(place, align=1), repeated)
        return builder.bitcast(equal, ir.IntType(_STRETCH))

    return types.uint64(data, types.uint64, types.uint8), build


@njit(cache=True, nogil=True)
def _count_line_feeds(data: NDArray[np.uint8]) -> int:
    count = 0
    for base in range(0, len(data), _STRETCH):
        feeds = _matches(data, base, _LINE_FEED)
        while feeds:
            feeds &= feeds - np.uint64(1)
            count += 1
    return count


@njit(cache=True, nogil=True)
def _gather(
    data: NDArray[np.uint8],
    words: NDArray[np.uint64],
    ends: Places,
    text: NDArray[np.uint8],
    text_words: NDArray[np.uint64],
) -> None:
    """Copies a word at a time, so `text` needs one to spare."""
    filled = np.uint64(0)
    for cell in range(len(ends)):
        start, size = np.uint64(ends[cell, 0]), np.uint64(ends[cell, 1] - ends[cell, 0])
        if ends[cell, 1] <= len(words):
            for at in range(np.uint64(0), size, np.uint64(_WORD)):
                text_words[filled + np.uint64(at)] = words[start + np.uint64(at)]
        else:
            for at in range(size):
                text[filled + np.uint64(at)] = data[start + np.uint64(at)]
        filled += size


@njit(cache=True, nogil=True)
def _split(
    data: NDArray[np.uint8],
    words: NDArray[np.uint64],
    mark: int,
    slots: NDArray[np.uint64],
    codes: Places,
    cuts: Places,
    found: NDArray[np.uint64],
) -> bool:
    """Gives each cell the code of a recent one in its column that is the same, or a new code.

    For each column, `found` counts the codes and `cuts` has both ends of their text. A slot
    remembers one cell's size, last word, start and code. Returns whether the cells fill `codes`.
    """
    # Unsigned indexes spare the tests for negative ones.
    zero, one, eight, stretch = np.uint64(0), np.uint64(1), np.uint64(_WORD), np.uint64(_STRETCH)
    width, rows, length = np.uint64(len(codes)), np.uint64(codes.shape[1]), np.uint64(len(data))
    start = row = column = zero
    for base in range(zero, length, stretch):
        if base + stretch <= length:
            ends = _matches(data, base, mark) | _matches(data, base, _LINE_FEED)
        else:
            ends = zero
            for place in range(base, length):
                ends |= np.uint64(data[place] in (mark, _LINE_FEED)) << (place - base)
        while ends:
            end = base + trailing_zeros(ends)
            ends &= ends - one
            last = column + one == width
            if (data[end] == _LINE_FEED) != last or row == rows:
                return False
            size, whole = end - start, start >= eight  # No word ends on the first few cells.
            tail = words[end - eight] if whole and size else zero
            if zero < size < eight:
                tail >>= eight * (eight - size)
            key, at = tail * _MIXER, start
            while at + eight < end:
                key, at = (key ^ words[at]) * _MIXER, at + eight
            slot = column << np.uint64(_SLOT_BITS) | key >> np.uint64(64 - _SLOT_BITS)
            same = whole and slots[slot, 0] == size + one and slots[slot, 1] == tail
            at, back = start, start - slots[slot, 2]
            while same and at + eight < end:
                same, at = words[at] == words[at - back], at + eight
            if not same:
                code = found[column]
                slots[slot, 0], slots[slot, 1] = size + one if whole else zero, tail
                slots[slot, 2], slots[slot, 3] = start, code
                cuts[column, code + code], cuts[column, code + code + one] = start, end
                found[column] = code + one
            codes[column, row] = slots[slot, 3]
            start, column, row = end + one, zero if last else column + one, row + np.uint64(last)
    return row == rows
