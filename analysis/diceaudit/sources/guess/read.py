"""Reads untidy tables of each format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import pyarrow.compute as pc

from diceaudit.errors import InputError
from diceaudit.rolls.tiling import Tiles
from diceaudit.rolls.values import shown
from diceaudit.sources.contract import Hints, Reading, Source
from diceaudit.sources.discover import printable
from diceaudit.sources.fit import UnnamedDiceError
from diceaudit.sources.guess import json_document
from diceaudit.sources.guess.headers import may_hold_dice, role_of
from diceaudit.sources.guess.json_records import records
from diceaudit.sources.guess.layouts import layout_of
from diceaudit.sources.guess.panels import panels
from diceaudit.sources.guess.reveals import read_reveals, reveals_in
from diceaudit.sources.guess.sections import divided
from diceaudit.sources.guess.tidy import TidiedTable, tidied
from diceaudit.sources.tables import json_text, workbook
from diceaudit.sources.tables.pipeline import read_table
from diceaudit.sources.tables.raw import NoRollsError, RawTable

_MAX_REOPENINGS = 20
_OF_SCORES = re.compile(
    r"(?i)(final |victory )?(scores?|score ?board|points|standings|leader ?board|rankings?"
    r"|winners?|wins|league( table)?|players)"
)


def read_untidy(raw: RawTable, name: str, format_name: str, hints: Hints) -> Iterator[Reading]:
    return _read_tidied(tidied(raw, name), format_name, hints)


def read_json(source: Source, hints: Hints) -> Iterator[Reading]:
    return read_untidy(json_document.open_table(source), source.name, "json", hints)


def read_json_lines(source: Source, hints: Hints) -> Iterator[Reading]:
    late_keys: list[str] = []
    for _ in range(_MAX_REOPENINGS):
        try:
            raw = json_text.open_lines(source, records, _may_matter, late_keys)
            return read_untidy(raw, source.name, "json-lines", hints)
        except json_text.LateKeysError as error:
            late_keys += error.keys
    raise InputError(f"{source.label} keeps bringing in new keys. Give every line the same ones.")


def read_workbook(source: Source, hints: Hints) -> Iterator[Reading]:
    """Each sheet is read as a file of its own would be."""
    sheets = [sheet for sheet in workbook.read_sheets(source) if sheet.rows or sheet.hidden]
    notes, problems, tables = [], [], {}
    for sheet in sheets:
        if sheet.hidden:
            notes.append(f"The sheet {shown(sheet.name)} is hidden, and was left out.")
            continue
        label = f"{source.label}, sheet {shown(sheet.name)}," if len(sheets) > 1 else source.label
        try:
            table = tidied(RawTable.of(label, "a spreadsheet", sheet.rows), source.name)
            tables[sheet.name] = table, layout_of(panels(table, hints)[0], hints)
        except InputError as error:
            if isinstance(error, UnnamedDiceError) and not _OF_SCORES.fullmatch(sheet.name):
                raise
            problems.append((sheet.name, error))
    if not all(map(_OF_SCORES.fullmatch, tables)):
        for name in list(filter(_OF_SCORES.fullmatch, tables)):
            del tables[name]
            notes.append(
                f"The sheet {shown(name)} was left out, as scores can look like rolls. If it "
                "holds rolls, rename it."
            )
    if not all(layout.counts_only for _, layout in tables.values()):
        for name in [name for name, (_, layout) in tables.items() if layout.counts_only]:
            del tables[name]
            notes.append(
                f"The counts on the sheet {shown(name)} were left out, as they may be the other "
                "sheets' rolls again. To audit them, save that sheet as a file of its own."
            )
    readings: list[Reading] = []
    for name, (table, _) in tables.items():
        try:
            if len(tables) > 1:
                table = replace(table, name=f"{source.name}/{name}")
            member = printable(name) if len(tables) > 1 else ""
            readings += (
                replace(r, member=member) for r in _read_tidied(table, "spreadsheet", hints)
            )
        except InputError as error:
            problems.append((name, error))
    if not readings:
        problems.sort(key=lambda problem: isinstance(problem[1], NoRollsError))
        said = " ".join(str(error) for _, error in problems[:3])
        raise InputError(said or f"{source.label} holds no rolls: its sheets are empty or hidden.")
    for name in _repeating_sheets(readings):
        readings = [reading for reading in readings if reading.member != name]
        notes.append(f"The sheet {shown(name)} repeats the other sheets' rolls, which count once.")
    exported = any(c.header == "game_id" for table, _ in tables.values() for c in table.columns)
    if not exported and _ids_clash(readings):
        readings = [_under_sheet(reading) for reading in readings]
        notes.append("Sheets use the same names for other games, so each id starts with its sheet.")
    for name, problem in problems:
        if isinstance(problem, NoRollsError):
            notes.append(f"The sheet {shown(name)} holds no rolls.")
        else:
            yield Reading(member=printable(name), skipped=[str(problem)])
    yield from readings[:-1]
    yield replace(readings[-1], notes=[*readings[-1].notes, *notes])


def _read_tidied(table: TidiedTable, format_name: str, hints: Hints) -> Iterator[Reading]:
    if reveals := reveals_in(table, hints):
        return read_reveals(reveals, format_name)
    layouts = [(panel, divided(panel, layout_of(panel, hints))) for panel in panels(table, hints)]
    return chain(*(read_table(t.raw, layout, t.name, format_name, hints) for t, layout in layouts))


def _may_matter(key: str) -> bool:
    return bool(role_of(key)) or may_hold_dice(key)


def _repeating_sheets(readings: list[Reading]) -> list[str]:
    """Those without ids that only list the others' games. Ids are matched when games are merged."""
    sheets: defaultdict[str, list[bytes]] = defaultdict(list)
    for reading in readings:
        sheets[reading.member] += reading.games["totals"].to_pylist()
    with_ids = {r.member for r in readings if not pc.all(r.games["named_after_file"]).as_py()}
    tiles = Tiles(chain(*sheets.values()), opening=2)
    repeating: list[str] = []
    for name in sorted(sheets.keys() - with_ids):
        series = b"".join(sheets[name])
        others = {game for other in sheets.keys() - {name, *repeating} for game in sheets[other]}
        found = tiles.of(series)
        if found and sum(map(len, found)) == len(series) and others.issuperset(found):
            repeating.append(name)
    return repeating


def _ids_clash(readings: list[Reading]) -> bool:
    """Whether most ids that come again are of other games. One slip in a copy is a conflict."""
    seen: dict[str, bytes] = {}
    agreeing = []
    for reading in (reading for reading in readings if reading.member):
        for name, totals in zip(
            *reading.games.select(["game_id", "totals"]).to_pydict().values(), strict=True
        ):
            if name in seen:
                shorter, longer = sorted((seen[name], totals), key=len)
                agreeing.append(
                    shorter == longer or (len(shorter) >= 5 and longer.startswith(shorter))
                )
            seen.setdefault(name, totals)
    return 2 * sum(agreeing) <= len(agreeing) > 0


def _under_sheet(reading: Reading) -> Reading:
    games, sheet = reading.games, reading.member
    at = games.column_names.index("game_id")
    ids = pc.binary_join_element_wise(sheet, games["game_id"], "/")
    return replace(
        reading,
        games=games.set_column(at, games.field(at), ids),
        set_aside=[replace(game, game_id=f"{sheet}/{game.game_id}") for game in reading.set_aside],
    )
