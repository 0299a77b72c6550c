"""A table with its header found and its clutter taken out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from diceaudit.errors import InputError
from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.values import whole
from diceaudit.sources import limits
from diceaudit.sources.column_names import column_option, key_of
from diceaudit.sources.guess import clutter
from diceaudit.sources.guess.clutter import ClutterFilter, section_name
from diceaudit.sources.guess.column import SampledColumn
from diceaudit.sources.guess.header_row import find_header, is_bracketed, is_number, transposed
from diceaudit.sources.guess.headers import VAGUE_INDEXES, is_derived, role_of
from diceaudit.sources.tables.raw import Cells, Part, RawTable, TextRow, check_width
from diceaudit.sources.tables.stray_rows import numeric_columns

_TITLE = "Skipped above the table"


@dataclass(frozen=True)
class TidiedTable:
    raw: RawTable
    name: str
    """The id of its game, if it names none."""
    header_width: int
    """0 where there is no header."""
    columns: list[SampledColumn]
    body: list[TextRow]
    """The sample's rows of data."""
    sections: list[tuple[int, str]]
    """The line and name of each heading such as `Game 2`."""
    _skipped: list[tuple[int, str]]
    _clutter_filter: ClutterFilter
    _first_line: int

    @property
    def headed(self) -> bool:
        return self.header_width > 0

    def parts(self, remarks: Remarks) -> Iterator[Part]:
        width = len(self.columns)
        self._remark_on_sample(remarks)
        if self.raw.complete:
            yield partial(Cells.of, self.body, width)
        else:
            yield from (
                partial(self._without_clutter, part, remarks) for part in self.raw.parts(width)
            )

    def lines(self, remarks: Remarks) -> Iterator[TextRow]:
        """The rows one by one, each as long as it was written."""
        self._remark_on_sample(remarks)
        if self.raw.complete:
            yield from self.body
            return
        below = (row for row in self.raw.rows() if row.line >= self._first_line)
        for row, remark in self._clutter_filter.classified(below):
            if remark:
                remarks.add(remark, [row.line])
            else:
                yield row

    def rows(self, remarks: Remarks) -> Iterator[TextRow]:
        """The same, each as wide as the table. For layouts with a game to a row."""
        width = len(self.columns)
        for line, cells in self.lines(remarks):
            if any(cells[width:]) and self.columns[-1].role != "notes":
                raise InputError(
                    f"{self.raw.label}, line {line} has more cells than the header. "
                    "Remove or quote the stray separator."
                )
            yield TextRow(line, cells + [""] * (width - len(cells)))

    def divides(self, one: SampledColumn, other: SampledColumn) -> bool:
        """Whether an empty column between the two makes them parts of different tables."""
        left, right = sorted((one.position, other.position))
        gap = any(not (column.header or column.filled) for column in self.columns[left:right])
        return gap and len(one.filled) != len(other.filled)

    def _remark_on_sample(self, remarks: Remarks) -> None:
        for line, remark in self._skipped:
            if self.raw.complete or line < self._first_line:
                remarks.add(remark, [line])

    def _without_clutter(self, part: Part, remarks: Remarks) -> Cells:
        cells = part()
        return self._clutter_filter.without_clutter(
            cells.where(cells.lines >= self._first_line), remarks
        )


def option(role: str, column: SampledColumn | None) -> str:
    """The option, ready for a shell, that gives a column this role, or gives the role to none."""
    return column_option(role, column.name if column else "")


def tidied(raw: RawTable, name: str) -> TidiedTable:
    rows = [row for row in raw.sample if any(row.cells)]
    header = TextRow(0, raw.headers) if raw.headers is not None else None
    if header is None:
        if raw.separator == " ":
            rows = [_as_heading(row) for row in rows]
        rows = (raw.complete and transposed(rows)) or rows
        header = find_header(rows, raw.separator == " ")
    first_line = _first_data_line(rows, header) if raw.headers is None else 1
    headers = header.cells if header else []
    below = [row for row in rows if row.line >= first_line]
    if raw.separator and _has_row_names(headers, below):
        headers = ["", *headers]
    clutter_filter = _clutter_filter(headers, below)
    classified = _keeping_a_lone_tally(list(clutter_filter.classified(below)))
    body = [row for row, kind in classified if not kind]
    skipped = [(row.line, kind) for row, kind in classified if kind]
    skipped += [
        (row.line, clutter.COMMENT if clutter.is_comment(row.filled[0]) else _TITLE)
        for row in rows
        if row.line < first_line and not (header and row.line == header.line)
    ]
    if raw.complete and _ends_in_sums(body):
        skipped.append((body.pop().line, clutter.SUMMARY))
    headings = [(row.line, section_name(row)) for row in rows if raw.complete]
    sections = [(line, heading) for line, heading in headings if heading]
    columns = _columns(raw, headers, body)
    sections = sections if len(sections) > 1 else []
    return TidiedTable(
        raw, name, len(headers), columns, body, sections, skipped, clutter_filter, first_line
    )


def _as_heading(row: TextRow) -> TextRow:
    """`Game 2` as one cell, in a table that is split at spaces."""
    joined = TextRow(row.line, [" ".join(row.cells)])
    numbered = len(row.cells) > 1 and is_number(row.cells[1])
    alone = numbered and sum(map(is_number, row.cells)) == 1
    return joined if alone and section_name(joined) else row


def _first_data_line(rows: list[TextRow], header: TextRow | None) -> int:
    if header is None:
        return next((row.line for row in rows if _holds_rolls(row)), 1)
    following = [row for row in rows if row.line > header.line]
    if len(following) > 1 and _is_units(following[0], following[1:]):
        return following[0].line + 1
    return header.line + 1


def _holds_rolls(row: TextRow) -> bool:
    """Not so a title, even if it is a year or ends in a number."""
    if clutter.is_comment(row.filled[0]) or section_name(row):
        return False
    text = " ".join(row.filled)[-200:]
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 1 and 1900 <= int(numbers[0]) < 2200:
        return False
    return any(map(is_number, row.cells)) or (len(numbers) > 2 and clutter.ends_in_rolls(text))


def _has_row_names(headers: list[str], rows: list[TextRow]) -> bool:
    """Whether each row starts with its number, under no header, as R writes tables."""
    numbered = all(
        len(row.cells) == len(headers) + 1 and row.cells[0] == str(number)
        for number, row in enumerate(rows[:20], 1)
    )
    first = role_of(headers[0]) if headers else "roll_index"
    return (
        numbered
        and len(rows) > 2
        and first not in ("roll_index", "order")
        and key_of(headers[0]) not in VAGUE_INDEXES
    )


def _is_units(row: TextRow, below: list[TextRow]) -> bool:
    """Whether a row under the header only glosses it, as `(1-6)` or `pips` would."""
    glosses = [cell for cell in row.filled if cell != "-"]
    if any(other.filled[-1][0] in "([" for other in below[:5]):
        return False
    if not all(is_bracketed(cell) or not re.search(r"\d", cell) for cell in glosses):
        return False
    recurring = {cell for other in below[:50] for cell in other.cells}.intersection(glosses)
    return not recurring and (
        len(row.filled) > 1
        or (len(row.cells) > 1 and not glosses)
        or any(map(is_bracketed, glosses))
    )


def _clutter_filter(headers: list[str], rows: list[TextRow]) -> ClutterFilter:
    roles = [role_of(header) for header in headers]
    game = roles.index("game_id") if "game_id" in roles else None
    leads = Counter(row.filled[0] for row in rows)
    return ClutterFilter(
        headers,
        numeric_columns(rows, game),
        game,
        roles.index("completed") if "completed" in roles else None,
        frozenset(lead for lead, count in leads.items() if count > 2),
    )


def _keeping_a_lone_tally(
    classified: list[tuple[TextRow, str | None]],
) -> list[tuple[TextRow, str | None]]:
    """A row called `Total` or `Count` is the data itself, where there is no other."""
    if any(not kind and not is_derived(row.filled[0]) for row, kind in classified):
        return classified
    for at, (row, kind) in enumerate(classified):
        if kind == clutter.SUMMARY and len(row.filled) > 4:
            return [*classified[:at], (row, None), *classified[at + 1 :]]
    return classified


def _ends_in_sums(body: list[TextRow]) -> bool:
    """Whether the last row, though it has no label, only adds up the rows above."""
    if len(body) < 3:
        return False
    *above, last = body
    values = {at: whole(cell) for at, cell in enumerate(last.cells) if cell}
    for at, value in values.items():
        if value != sum(max(whole(row.cells[at]), 0) for row in above if at < len(row.cells)):
            return False
    lacks_a_cell = len(values) < len(above[-1].filled)
    beyond_dice = max(values.values()) > 20 and len(above) > 3
    return len(values) >= 4 or beyond_dice or (lacks_a_cell and max(values.values()) > 12)


def _columns(raw: RawTable, headers: list[str], body: list[TextRow]) -> list[SampledColumn]:
    width = max((len(row.cells) for row in body), default=0)
    if headers:
        spilling = sum(any(row.cells[len(headers) :]) for row in body)
        stray = raw.separator and spilling <= len(body) / 2
        width = len(headers) if stray else max(width, len(headers))
    if width > limits.MAX_COLUMNS and headers:
        raise InputError(f"{raw.label} has more than {limits.MAX_COLUMNS:,} columns.")
    check_width(raw.label, width, len(body))
    columns, uses = [], Counter[str]()
    for at, header in enumerate((headers + [""] * width)[: min(width, limits.MAX_COLUMNS)]):
        header = " ".join(header.split())
        uses[header] += 1
        name = header if header and uses[header] == 1 else f"column {at + 1}"
        cells = [row.cells[at] if at < len(row.cells) else "" for row in body]
        columns.append(SampledColumn(at, header, name, cells))
    return columns
