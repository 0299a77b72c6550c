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
from diceaudit.sources.tables.decode import decode
from diceaudit.sources.tables.frame import Frame
from diceaudit.sources.tables.plan import Plan, Remarks, RollCells
from diceaudit.sources.tables.values import shown

Result = TypeVar("Result")


def read_table(frame: Frame, plan: Plan, format_name: str, hints: Hints) -> Iterator[Reading]:
    """The whole table is read, and held, before any of it is given out."""
    order = _DateOrder(frame, plan, hints.date_order)
    attempt = partial(
        _readings, frame, plan, format_name, order, 1 if frame.grid.complete else hints.threads
    )
    try:
        return Spool(attempt(scattered=False)).drain()
    except grouping.ScatteredError:
        pass
    return Spool(attempt(scattered=True)).drain()


def _readings(
    frame: Frame, plan: Plan, format_name: str, order: "_DateOrder", threads: int, scattered: bool
) -> Iterator[Reading]:
    grid, remarks = frame.grid, Remarks(line_word(format_name))
    assembler = Assembler(grid.label, frame.name, format_name, plan, remarks)

    def decoded(part: Callable[[], RollCells]) -> pa.Table:
        return decode(_in_sections(part(), frame, plan), plan, order, remarks)

    with ThreadPoolExecutor(threads) as pool:
        run = partial(_in_turn, pool=pool, ahead=threads if threads > 1 else 0)
        tables = grouping.with_ids_filled(
            run(partial(decoded, part) for part in plan.parts(remarks)), frame.name
        )
        if scattered:
            batches = grouping.dealt(tables, grid.label, grid.size * plan.rolls_per_row)
        else:
            batches = grouping.between_games(tables, grid.label)
        waiting = None
        for reading in run(partial(assembler, batch) for batch in batches):
            if len(reading.games) or reading.set_aside:
                if waiting:
                    yield waiting
                waiting = reading
    if waiting is None:
        raise frame.no_rolls("its columns of dice are empty.")
    notes = [f"Read as {grid.description}, with {plan.summary}.", *plan.notes, *order.notes]
    if frame.sections and plan.named_after_file:
        notes.append(f"Each heading, such as {shown(frame.sections[0][1])}, begins a game.")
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


def _in_sections(cells: RollCells, frame: Frame, plan: Plan) -> RollCells:
    if plan.breaks:
        numbers = pa.array(np.searchsorted(plan.breaks, cells.lines, side="right") + 1)
        ids = pc.binary_join_element_wise(frame.name, numbers.cast(pa.string()), "/")
        return RollCells(cells.lines, cells.columns | {"game_id": ids})
    if not frame.sections or not plan.named_after_file or plan.counts_only:
        return cells
    lines, names = zip(*frame.sections, strict=True)
    ids = pa.array([frame.name, *names]).take(np.searchsorted(lines, cells.lines))
    if "game_id" in cells.columns:
        ids = pc.binary_join_element_wise(ids, cells.columns["game_id"], "/")
    return RollCells(cells.lines, cells.columns | {"game_id": ids})


class _DateOrder:
    """Whether the day or the month comes first: as the user says, or as some date shows."""

    def __init__(self, frame: Frame, plan: Plan, given: str | None) -> None:
        self._frame, self._plan, self._order = frame, plan, given
        self._lock = Lock()
        self.notes: list[str] = []

    def __call__(self, cell: str) -> str:
        with self._lock:
            self._order = self._order or self._shown(cell)
            self.notes = [f"Dates are read {self._order}."]
            return self._order

    def _shown(self, cell: str) -> str:
        orders: set[str] = set()
        for part in self._plan.parts(Remarks()):
            columns = part().columns
            if "rolled_at" in columns and (orders := dates.orders_shown(columns["rolled_at"])):
                break
        if len(orders) == 1:
            return orders.pop()
        if not orders and re.search(r"\d\. ?\d+\. ?\d", cell):
            return dates.DAY_FIRST  # Nobody who puts the month first writes dots.
        raise self._frame.ask(
            f"in dates such as {shown(cell)}, day and month cannot be told apart",
            ("If the day comes first", f"--date-order {dates.DAY_FIRST}"),
            ("If the month does", f"--date-order {dates.MONTH_FIRST}"),
        )
