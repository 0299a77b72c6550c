"""Reads one table, from cells to games. Every format and layout goes this one way."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.sources.contract import Hints, Reading, line_word
from diceaudit.sources.spool import Spool
from diceaudit.sources.tables import dates, grouping
from diceaudit.sources.tables.assemble import Assembler
from diceaudit.sources.tables.decode import validate
from diceaudit.sources.tables.frame import TidiedTable
from diceaudit.sources.tables.plan import Remarks, RollCells, TableLayout
from diceaudit.sources.tables.values import shown

Result = TypeVar("Result")


def read_table(
    table: TidiedTable, layout: TableLayout, format_name: str, hints: Hints
) -> Iterator[Reading]:
    """The whole table is read, and held, before any of it is given out."""
    order = _DateOrder(table, layout, hints.date_order)
    attempt = partial(
        _readings, table, layout, format_name, order, 1 if table.raw.complete else hints.threads
    )
    try:
        return Spool(attempt(scattered=False)).drain()
    except grouping.ScatteredError:
        pass
    return Spool(attempt(scattered=True)).drain()


def _readings(
    table: TidiedTable,
    layout: TableLayout,
    format_name: str,
    order: "_DateOrder",
    threads: int,
    scattered: bool,
) -> Iterator[Reading]:
    raw, remarks = table.raw, Remarks(line_word(format_name))
    assembler = Assembler(raw.label, table.name, format_name, layout, remarks)

    def validated(part: Callable[[], RollCells]) -> pa.Table:
        return validate(_in_sections(part(), table, layout), layout, order, remarks)

    with ThreadPoolExecutor(threads) as pool:
        run = partial(_in_turn, pool=pool, ahead=threads if threads > 1 else 0)
        tables = grouping.with_ids_filled(
            run(partial(validated, part) for part in layout.parts(remarks)), table.name
        )
        if scattered:
            batches = grouping.partitioned(tables, raw.label, raw.size * layout.rolls_per_row)
        else:
            batches = grouping.between_games(tables, raw.label)
        waiting = None
        for reading in run(partial(assembler, batch) for batch in batches):
            if len(reading.games) or reading.set_aside:
                if waiting:
                    yield waiting
                waiting = reading
    if waiting is None:
        raise table.no_rolls("its columns of dice are empty.")
    notes = [f"Read as {raw.description}, with {layout.summary}.", *layout.notes, *order.notes]
    if table.sections and layout.named_after_file:
        notes.append(f"Each heading, such as {shown(table.sections[0][1])}, begins a game.")
    yield replace(waiting, notes=notes + remarks.sentences())


def _in_turn(
    jobs: Iterable[Callable[[], Result]], pool: ThreadPoolExecutor, ahead: int
) -> Iterator[Result]:
    """Results in order, with at most `ahead` more being worked on."""
    pending: deque[Future[Result]] = deque()
    for job in jobs:
        if not ahead:
            yield job()
            continue
        pending.append(pool.submit(job))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _in_sections(cells: RollCells, table: TidiedTable, layout: TableLayout) -> RollCells:
    if layout.breaks:
        numbers = pa.array(np.searchsorted(layout.breaks, cells.lines, side="right") + 1)
        ids = pc.binary_join_element_wise(table.name, numbers.cast(pa.string()), "/")
        return RollCells(cells.lines, cells.columns | {"game_id": ids})
    if not table.sections or not layout.named_after_file or layout.counts_only:
        return cells
    lines, names = zip(*table.sections, strict=True)
    ids = pa.array([table.name, *names]).take(np.searchsorted(lines, cells.lines))
    if "game_id" in cells.columns:
        ids = pc.binary_join_element_wise(ids, cells.columns["game_id"], "/")
    return RollCells(cells.lines, cells.columns | {"game_id": ids})


class _DateOrder:
    """Whether the day or the month comes first: as the user says, or as some date shows."""

    def __init__(self, table: TidiedTable, layout: TableLayout, given: str | None) -> None:
        self._table, self._layout, self._order = table, layout, given
        self._lock = Lock()
        self.notes: list[str] = []

    def __call__(self, cell: str) -> str:
        with self._lock:
            self._order = self._order or self._shown(cell)
            self.notes = [f"Dates are read {self._order}."]
            return self._order

    def _shown(self, cell: str) -> str:
        orders: set[str] = set()
        for part in self._layout.parts(Remarks()):
            columns = part().columns
            if "rolled_at" in columns and (orders := dates.orders_shown(columns["rolled_at"])):
                break
        if len(orders) == 1:
            return orders.pop()
        if not orders and re.search(r"\d\. ?\d+\. ?\d", cell):
            return dates.DAY_FIRST  # Nobody who puts the month first writes dots.
        raise self._table.ask(
            f"in dates such as {shown(cell)}, day and month cannot be told apart",
            ("If the day comes first", f"--date-order {dates.DAY_FIRST}"),
            ("If the month does", f"--date-order {dates.MONTH_FIRST}"),
        )
