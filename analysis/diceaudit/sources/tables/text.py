"""Text in any usual encoding and line end, as blocks of whole UTF-8 lines."""

import codecs
import re
from collections.abc import Callable, Iterator

import numpy as np

from diceaudit.errors import InputError
from diceaudit.sources import limits
from diceaudit.sources.contract import Source

BLOCK_BYTES = 4 << 20
_FIRST_BLOCK_BYTES = 256 << 10
_USUAL_LINE_BYTES = 1 << 10
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1e]")
_ESCAPED_TO_WINDOWS = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)
}


def encoding_of(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero beside each digit and separator.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) <= max(even, odd) / 10:
        return "UTF-16-BE" if even > odd else "UTF-16-LE"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "Windows-1252"
    return "UTF-8"


def opening(source: Source) -> str:
    """The first few thousand characters, for recognising a format."""
    return source.head[:8192].decode(encoding_of(source.head), "replace").lstrip("\ufeff \t\r\n")


def is_text(source: Source) -> bool:
    start = opening(source)
    return len(_CONTROL.findall(start)) <= len(start) // 100 and not start.startswith("%PDF")


def _line_feeds(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def blocks(
    source: Source,
    quoted: bool = False,
    size: int = 0,
    line_feeds: Callable[[bytes], int] = _line_feeds,
) -> Iterator[tuple[int, bytes]]:
    """Each block with the number of its first line. Only the last may lack its line feed.

    With `quoted`, a block does not end inside a cell that runs over several lines.
    """
    line, rest = 1, b""
    for chunk, last in _utf8_chunks(source, size or BLOCK_BYTES):
        data = rest + chunk
        held = b""
        if b"\r" in data:
            if data.endswith(b"\r") and not last:
                data, held = data[:-1], b"\r"
            data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        _check(source, data, line)
        end = len(data) if last else _cut(data, quoted)
        block, rest = data[:end], data[end:] + held
        if block:
            yield line, _mended(block.rstrip(b"\x1a") if last else block)
            line += line_feeds(block)


def _utf8_chunks(source: Source, usual_size: int) -> Iterator[tuple[bytes, bool]]:
    encoding = encoding_of(source.head)
    wide = encoding.startswith(("UTF-16", "UTF-32"))
    decoder = codecs.getincrementaldecoder(encoding)()
    size = min(_FIRST_BLOCK_BYTES, usual_size)
    with source.path.open("rb") as stream:
        while True:
            # Ending on a line's end saves copying each block twice to mend the join.
            start = stream.tell()
            stream.seek(start + size)
            size += len(stream.readline(_USUAL_LINE_BYTES))
            stream.seek(start)
            chunk = stream.read(size)
            last, size = not stream.peek(1), usual_size
            try:
                yield decoder.decode(chunk, last).encode() if wide else chunk, last
            except UnicodeError as error:
                raise InputError(
                    f"{source.label} is truncated or corrupt: it is not valid {encoding}. "
                    "Copy or export it again."
                ) from error
            if last:
                return


def _cut(data: bytes, quoted: bool) -> int:
    end = data.rfind(b"\n") + 1
    if not (quoted and b'"' in data and data.count(b'"', 0, end) % 2):
        return end
    earlier, quotes = end, 1
    while earlier and end - earlier < limits.MAX_LINE_BYTES // 16:
        start = data.rfind(b"\n", 0, earlier - 1) + 1
        quotes += data.count(b'"', start, earlier)
        earlier = start
        if quotes % 2 == 0:
            return earlier
    return end  # The odd quote opens no cell, as in 5" dice.


def _check(source: Source, data: bytes, line: int) -> None:
    if (zero := data.find(0)) >= 0:
        line += data.count(b"\n", 0, zero)
        raise InputError(
            f"{source.label} is corrupt: line {line} holds a zero byte. Copy or export it again."
        )
    start = 0
    while len(data) - start > limits.MAX_LINE_BYTES:
        end = data.rfind(b"\n", start, start + limits.MAX_LINE_BYTES + 1)
        if end < 0:
            line += data.count(b"\n", 0, start)
            raise InputError(
                f"{source.label}, line {line} is longer than the limit of "
                f"{limits.MAX_LINE_BYTES >> 20} MiB. Write one roll on each line."
            )
        start = end + 1


def _mended(block: bytes) -> bytes:
    """Bytes that are not UTF-8 are taken as Windows-1252, wherever in the file they first come."""
    if block.isascii():
        return block
    block = block.replace(codecs.BOM_UTF8, b"")
    try:
        block.decode()
    except UnicodeDecodeError:
        return block.decode("utf-8", "surrogateescape").translate(_ESCAPED_TO_WINDOWS).encode()
    return block
