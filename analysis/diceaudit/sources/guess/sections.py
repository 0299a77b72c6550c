"""Gives each row its game, where headings or breaks divide a table into games."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.table import RollCells, RollPart, RollParts
from diceaudit.rolls.values import shown
from diceaudit.sources.guess.tidy import TidiedTable
from diceaudit.sources.tables.layout import TableLayout


def divided(table: TidiedTable, layout: TableLayout) -> TableLayout:
    def cells(part: RollPart) -> RollCells:
        return _in_sections(part(), table, layout)

    def parts(remarks: Remarks) -> RollParts:
        return (partial(cells, part) for part in layout.parts(remarks))

    notes = []
    if table.sections and layout.named_after_file:
        notes.append(f"Each heading, such as {shown(table.sections[0][1])}, begins a game.")
    return replace(layout, parts=parts, closing_notes=notes)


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
