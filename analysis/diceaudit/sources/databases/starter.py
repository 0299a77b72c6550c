"""For an SQLite file of unknown layout: its tables, and a config to start from."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from diceaudit.sources.column_names import key_of
from diceaudit.sources.discover import printable
from diceaudit.sources.guess.headers import NAMES

_LISTED = 12
_SPELLINGS = {
    "game_id": NAMES["game_id"],
    "roll_index": ("rollindex", "rollidx", "rollno", "rollnumber"),
    "seat": NAMES["seat"],
    "die1": ("die1", "dice1", "d1"),
    "die2": ("die2", "dice2", "d2"),
    "total": NAMES["total"],
    "rule": NAMES["rule"],
    "player_id": NAMES["player_id"],
    "rolled_at": NAMES["rolled_at"],
}


def starter(copy: Path, shown_path: str) -> str:
    """`copy` is a file that nothing writes to."""
    with closing(sqlite3.connect(f"{copy.as_uri()}?immutable=1", uri=True)) as connection:
        listed = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"
        names = [name for (name,) in connection.execute(listed) if not name.startswith("sqlite_")]
        tables = {name: _columns(connection, name) for name in names}
    if not tables:
        return "It has no tables."
    ranked = sorted(tables, key=lambda name: _promise(_roles(tables[name])), reverse=True)
    described = [f"{name} ({_some(tables[name])})" for name in ranked]
    entry = {"url": f"sqlite:///{shown_path}", "query": _query(ranked[0], tables[ranked[0]])}
    written = ", ".join(f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in entry.items())
    return printable(
        f"Its tables are {_some(described)}. To read it, put this in the config, adjust the query, "
        f"and try it with `diceaudit convert`: databases: {{live: {{{written}}}}}"
    )


def _columns(connection: sqlite3.Connection, table: str) -> list[str]:
    try:
        found = connection.execute("SELECT name FROM pragma_table_info(?)", [table])
        return [name for (name,) in found]
    except sqlite3.OperationalError:  # A broken view, or a table that needs an extension.
        return []


def _roles(columns: list[str]) -> dict[str, str]:
    keys = {key_of(column): column for column in columns}
    found = {role: [keys[n] for n in names if n in keys] for role, names in _SPELLINGS.items()}
    return {role: own[0] for role, own in found.items() if own}


def _promise(roles: dict[str, str]) -> tuple[bool, bool, int]:
    return "die1" in roles, "total" in roles, len(roles)


def _query(table: str, columns: list[str]) -> str:
    roles = _roles(columns)
    if not {"die1", "total"} & roles.keys():
        return f"SELECT * FROM {_name(table)}"
    selected = (role if own == role else f"{_name(own)} AS {role}" for role, own in roles.items())
    order = roles.get("roll_index") or next((c for c in columns if key_of(c) == "id"), "rowid")
    keys = ["game_id"] * ("game_id" in roles) + [_name(order)]
    return f"SELECT {', '.join(selected)} FROM {_name(table)} ORDER BY {', '.join(keys)}"


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name) else "`" + name.replace("`", "``") + "`"


def _some(items: list[str]) -> str:
    more = [f"and {len(items) - _LISTED} more"] * (len(items) > _LISTED)
    return ", ".join([*items[:_LISTED], *more])
