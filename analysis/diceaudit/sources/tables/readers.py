"""The readers of tables. They are tried last, as plain text is whatever nothing else claims.

The layout guessing is imported only for a table that turns out to need it.
"""

from collections.abc import Iterator
from contextlib import suppress

from diceaudit.sources.contract import Hints, Reader, Reading, Source
from diceaudit.sources.tables import delimited, json_text, parquet, text, workbook
from diceaudit.sources.tables.documented import read_documented
from diceaudit.sources.tables.raw import RawTable, UntidyError


def _read(raw: RawTable, name: str, format_name: str, hints: Hints) -> Iterator[Reading]:
    with suppress(UntidyError):
        return read_documented(raw, name, format_name, hints)
    from diceaudit.sources.guess.read import read_untidy

    return read_untidy(raw, name, format_name, hints)


def _read_text(source: Source, hints: Hints) -> Iterator[Reading]:
    return _read(delimited.open_table(source), source.name, "text-table", hints)


def _read_parquet(source: Source, hints: Hints) -> Iterator[Reading]:
    return _read(parquet.open_table(source), source.name, "parquet", hints)


def _read_json_lines(source: Source, hints: Hints) -> Iterator[Reading]:
    with suppress(UntidyError):
        return read_documented(json_text.open_lines(source), source.name, "json-lines", hints)
    from diceaudit.sources.guess.read import read_json_lines

    return read_json_lines(source, hints)


def _read_json(source: Source, hints: Hints) -> Iterator[Reading]:
    from diceaudit.sources.guess.read import read_json

    return read_json(source, hints)


def _read_workbook(source: Source, hints: Hints) -> Iterator[Reading]:
    from diceaudit.sources.guess.read import read_workbook

    return read_workbook(source, hints)


READERS = (
    Reader("parquet", lambda source: source.head.startswith(b"PAR1"), _read_parquet),
    Reader("spreadsheet", workbook.is_workbook, _read_workbook),
    Reader("json-lines", json_text.is_lines, _read_json_lines),
    Reader("json", json_text.is_document, _read_json),
    Reader("text-table", text.is_text, _read_text),
)
