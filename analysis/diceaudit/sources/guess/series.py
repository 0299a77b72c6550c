"""Layouts with many rolls to a row: a column per game or die, or a row per game."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.rolls.columns import as_text, is_filled
from diceaudit.rolls.remarks import Remarks
from diceaudit.rolls.schema import GROUP_PREFIX, SEEDS
from diceaudit.rolls.table import RollCells, RollParts
from diceaudit.rolls.values import items_in
from diceaudit.sources.guess.column import SampledColumn
from diceaudit.sources.guess.headers import dice_named, is_derived
from diceaudit.sources.guess.roles import Roles
from diceaudit.sources.guess.roll_rows import described, mode_for, overflow_faults
from diceaudit.sources.guess.tidy import TidiedTable
from diceaudit.sources.tables.layout import TableLayout
from diceaudit.sources.tables.raw import ROWS_PER_PART, Part, TextRow

GameRow = tuple[int, dict[str, str], list[str]]
"""A line, what it says of its game, and its rolls."""

_OF_A_GAME = ("game_id", "rule", "rolled_at", "completed", "players", *SEEDS)


def down_columns(roles: Roles, columns: list[SampledColumn]) -> TableLayout:
    table = roles.table
    names = column_names(table, columns)
    kinds = all(dice_named(column.header) and column.key not in ("d1", "d2") for column in columns)
    shared = {
        r: c for r, c in roles.found.items() if r in ("roll_index", "order", "rolled_at", "clock")
    }

    def roll_cells(part: Part) -> RollCells:
        cells = part()
        height = len(cells.lines)
        stacked = pa.concat_arrays([as_text(cells.columns[c.position]) for c in columns])
        # A blank with rolls below it is a missed roll; otherwise the column has simply ended.
        filled = is_filled(stacked).reshape(len(columns), height)
        kept = np.flatnonzero(np.maximum.accumulate(filled[:, ::-1], axis=1)[:, ::-1])
        which, row = (pa.array(numbers) for numbers in np.divmod(kept, max(height, 1)))
        found = {role: cells.columns[column.position].take(row) for role, column in shared.items()}
        found |= {"game_id": pa.array(names).take(which), "total": stacked.take(kept)}
        if roles.game:
            game = as_text(cells.columns[roles.game.position]).take(row)
            found["game_id"] = pc.binary_join_element_wise(game, found["game_id"], "/")
        if kinds:
            found["rule"] = pa.array(
                [mode_for(dice_named(c.header), roles.hints.dice) for c in columns]
            ).take(which)
        if cells.overflow.any():
            found["fault"] = overflow_faults(cells).take(row)
        return RollCells(cells.lines[row.to_numpy()], found)

    def parts(remarks: Remarks) -> RollParts:
        return (partial(roll_cells, part) for part in table.parts(remarks))

    listed = ", ".join(map(str, columns[:8])) + ", ..." * (len(columns) > 8)
    layout = TableLayout(parts, f"one column per game or die: {listed}", rolls_per_row=len(columns))
    pairs = all(column.holds_pairs for column in columns)
    return replace(described(roles, layout, columns), pairs=pairs)


def in_turn(roles: Roles, columns: list[SampledColumn]) -> TableLayout:
    """One game, with a row for each round and a column for each player."""

    def rolls(remarks: Remarks) -> Iterator[GameRow]:
        missed: list[GameRow] = []  # Blanks are missed rolls only if the game goes on.
        for line, cells in roles.table.rows(remarks):
            for column in columns:
                missed.append((line, {"player_name": column.name}, [cells[column.position]]))
                if cells[column.position]:
                    yield from missed
                    missed = []

    layout = TableLayout(
        lambda remarks: parts_of(rolls(remarks)), "one column per player, row by row"
    )
    pairs = all(column.holds_pairs for column in columns)
    return replace(described(roles, layout, columns), pairs=pairs)


def column_names(table: TidiedTable, columns: list[SampledColumn]) -> list[str]:
    """The ids of games that have a column each."""
    if len(columns) == 1:
        return [table.name]
    return [c.name if c.header == c.name else f"{table.name}/{c.position + 1}" for c in columns]


def across_columns(roles: Roles, columns: list[SampledColumn]) -> TableLayout:
    def rolls(row: TextRow) -> list[str]:
        cells = [row.cells[column.position] for column in columns]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    summary = f"one row per game, its rolls running from {columns[0]} to {columns[-1]}"
    return _row_per_game(roles, rolls, summary, columns)


def in_one_cell(roles: Roles) -> TableLayout:
    column = roles.found["rolls"]
    summary = "one row per game, its rolls listed in one cell"
    return _row_per_game(roles, lambda row: items_in(row.cells[column.position]), summary, [])


def game_columns(roles: Roles, others: list[SampledColumn]) -> dict[str, SampledColumn]:
    """The columns that describe a game with a row of its own. Unused roles are given up."""
    if roles.is_open("game_id"):
        labels = [
            column
            for column in roles.table.columns[:2]
            if column not in others
            and column.role != "notes"
            and len(set(column.filled)) == len(column.cells)
            and (column in roles.spare or column.key == "name")
            and (column.key in ("id", "no", "uuid") or not (column.is_numeric or column.lists))
            and (_count_games(roles.table) > 1 or column.key in ("id", "name", "uuid"))
        ]
        roles.take("game_id", labels)
    kept = {r: c for r, c in roles.found.items() if r in _OF_A_GAME or r.startswith(GROUP_PREFIX)}
    roles.found = kept | {r: c for r, c in roles.found.items() if r in ("rolls", "counts")}
    return kept


def row_name(roles: Roles, number: int) -> str:
    """The id of a game that has a row of its own, but no name."""
    table = roles.table
    return table.name if _count_games(table) == 1 else f"{table.name}/{number}"


def _count_games(table: TidiedTable) -> int:
    """Up to a few: enough to tell one game from several."""
    return sum(not is_derived(row.filled[0]) for row in table.body[:6])


def parts_of(games: Iterable[GameRow]) -> RollParts:
    lines: list[int] = []
    columns: dict[str, list[str]] = {}
    for line, about, rolls in games:
        lines += [line] * len(rolls)
        columns.setdefault("total", []).extend(rolls)
        for role, cell in about.items():
            columns.setdefault(role, []).extend([cell] * len(rolls))
        if len(lines) >= ROWS_PER_PART:
            yield partial(RollCells.of, lines, columns)
            lines, columns = [], {}
    if lines:
        yield partial(RollCells.of, lines, columns)


def _row_per_game(
    roles: Roles, rolls: Callable[[TextRow], list[str]], summary: str, read: list[SampledColumn]
) -> TableLayout:
    about = game_columns(roles, read)

    def games(remarks: Remarks) -> Iterator[GameRow]:
        seen: dict[str, int] = {}
        for number, row in enumerate(roles.table.rows(remarks), 1):
            cells = {role: row.cells[column.position] for role, column in about.items()}
            name = cells["game_id"] = cells.get("game_id") or row_name(roles, number)
            listed, fault = rolls(row), ""
            if name not in seen:
                seen[name] = hash(tuple(listed))
            elif seen[name] == hash(tuple(listed)):
                remarks.add("Repeated rows count once", [row.line])
                continue
            else:
                fault = "The game has other rolls on an earlier row. Give each row its own id."
            yield row.line, cells | {"fault": fault}, listed

    layout = TableLayout(lambda remarks: parts_of(games(remarks)), summary, pairs=True)
    return described(roles, layout, read)
