"""Rows under a known header, in CSV as people save it. For lists that hold no rolls to find."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from diceaudit.errors import InputError
from diceaudit.sources.contract import Source
from diceaudit.sources.tables import text
from diceaudit.sources.tables.raw import TextRow

_SEPARATORS = ",;\t|"
_LINES_ABOVE = 50


def listed_rows(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[TextRow]:
    """The header, then each row that is not blank, a comment or the header again.

    If no line near the top passes for the header, the first line is given as one.
    """
    try:
        with path.open("rb") as stream:
            source = Source(path, str(path), path.stem, stream.read(1 << 16))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if not text.is_text(source) or source.head.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is not text. Save it as CSV.")
    lines = chain.from_iterable(
        io.StringIO(block.decode(), newline="\n") for _, block in text.blocks(source)
    )
    top = list(islice(lines, _LINES_ABOVE))
    skipped, separator = _header_place(top, is_header)
    reader = csv.reader(chain(top[skipped:], lines), delimiter=separator, strict=True)
    header: list[str] = []
    line = skipped + 1
    try:
        for written in reader:
            cells = [cell.strip() for cell in written]
            remark = any(cells) and cells[0].startswith(("# ", "//", "```"))
            if any(cells) and cells != header and not (header and remark and not any(cells[1:])):
                header = header or cells
                yield TextRow(line, cells)
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: this is not CSV ({error}). Check its quotation marks."
        ) from error


def _header_place(top: list[str], is_header: Callable[[list[str]], bool]) -> tuple[int, str]:
    for at, line in enumerate(top):
        separator = max(_SEPARATORS, key=line.count)
        if is_header([cell.strip().strip('"') for cell in line.split(separator)]):
            return at, separator
    return 0, max(_SEPARATORS, key="".join(top[:1]).count)
