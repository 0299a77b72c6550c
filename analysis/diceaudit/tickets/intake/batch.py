"""A CSV of tickets, answered a row at a time. One bad row does not stop the rest."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from diceaudit.errors import InputError, did_you_mean
from diceaudit.finding import to_json
from diceaudit.report.document import Column, Table
from diceaudit.report.spreadsheet import to_csv
from diceaudit.sources.listing import listed_rows
from diceaudit.tickets.claims.registry import claims_in
from diceaudit.tickets.files import safe_name, save
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.result import TicketResult

SOURCES = ("game", "player", "rolls", "counts")
COLUMNS = (
    "ticket",
    *SOURCES,
    "claim",
    "rule",
    "seat",
    "players",
    "excerpt",
    "whose",
    "die",
    "long",
)
ALIASES = {
    "game_id": "game",
    "player_id": "player",
    "claims": "claim",
    "ticket_id": "ticket",
    "id": "ticket",
}
YES, NO = ("yes", "true", "1"), ("no", "false", "0")


@dataclass(frozen=True)
class BatchRow:
    line: int
    cells: dict[str, str]
    """The known columns that are not blank."""
    overflows: bool

    @property
    def label(self) -> str:
        return self.cells.get("ticket", f"line {self.line}")


@dataclass(frozen=True)
class BatchOutcome:
    row: BatchRow
    findings: Ticket | None = None
    stem: str = ""
    problem: str = ""

    @classmethod
    def of(cls, row: BatchRow, result: TicketResult, stem: Path) -> Self:
        """Keeps the findings only, so that a long batch does not hold every drawn page."""
        return cls(row, result._findings.model_copy(update={"steps": None}), stem.name)

    def to_dict(self) -> dict[str, Any]:
        found = json.loads(to_json(self.findings)) if self.findings else {"error": self.problem}
        return {"ticket": self.row.label} | found


def read_batch(file: Path) -> list[BatchRow]:
    lines = listed_rows(
        file, lambda cells: any(_name(cell) in (*SOURCES, "claim") for cell in cells)
    )
    names = _column_names(file, next((cells for _, cells in lines), []))
    rows = [
        BatchRow(
            line,
            {name: value for name, value in zip(names, values, strict=False) if name and value},
            any(values[len(names) :]),
        )
        for line, values in lines
    ]
    if not rows:
        raise InputError(f"{file} has a header but no tickets. Add a row for each.")
    return rows


def _name(header: str) -> str:
    name = "_".join(header.lower().split())
    return ALIASES.get(name, name)


def _column_names(file: Path, header: list[str]) -> list[str]:
    """Other columns, such as the player's message, are passed over; a near miss is a typo."""
    names = list(map(_name, header))
    accepted = f"The columns are {', '.join(COLUMNS)}."
    for name in names:
        if name in COLUMNS and names.count(name) > 1:
            raise InputError(f"{file} has two columns for {name!r}. Keep one.")
        near = [c for c in COLUMNS if c not in names and abs(len(c) - len(name)) < 2]
        if name not in COLUMNS and (
            advice := did_you_mean(name, [c for c in near if _alike(c, name)])
        ):
            raise InputError(f"{file} has a column {name!r}.{advice} {accepted}")
    if not set(names) & {*SOURCES, "claim"}:
        raise InputError(
            f"{file} needs a header with game, player, rolls, counts or claim. {accepted}"
        )
    return [name if name in COLUMNS else "" for name in names]


def _alike(column: str, name: str) -> bool:
    return sorted(column) == sorted(name) or column in name or name in column


def row_arguments(row: BatchRow, rule: str | None) -> dict[str, Any]:
    """The row as keyword arguments of `ticket`. `rule` serves a row that names none."""
    cells = row.cells
    if row.overflows:
        raise InputError("It has more cells than the header. Put quotes round a cell with commas.")
    flags = {name: cells.get(name, "no").lower() for name in ("excerpt", "long")}
    for name, flag in flags.items():
        if flag not in (*YES, *NO):
            raise InputError(f"{name} is {flag!r}. Write yes or no, or leave it blank.")
    for name in ("seat", "players"):
        if not re.fullmatch("[0-9]{1,9}", cells.get(name, "1")):
            raise InputError(f"{name} is {cells[name]!r}. Write a whole number, or leave it blank.")
    return {
        **{name: cells.get(name) for name in SOURCES},
        **{name: int(cells[name]) for name in ("seat", "players") if name in cells},
        "claims": claims_in(cells.get("claim", "")),
        "rule": cells.get("rule", rule),
        "whose": cells["whose"].lower() if "whose" in cells else None,
        "die": cells.get("die"),
        **{name: flag in YES for name, flag in flags.items()},
    }


def write_summary(folder: Path, file: Path, outcomes: list[BatchOutcome]) -> Path:
    rows = [
        [each.row.label, found.verdict, found.overall_chance, f"{each.stem}.md", ""]
        if (found := each.findings)
        else [each.row.label, "", None, "", each.problem]
        for each in outcomes
    ]
    columns: list[Column | str] = [
        "ticket",
        "verdict",
        Column("overall_chance", str),
        "reply",
        "problem",
    ]
    path = folder / f"{safe_name('batch', file.stem, None)}.csv"
    save(path, to_csv(Table("Tickets", columns, rows)).encode())
    return path
