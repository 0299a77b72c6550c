"""The columns of the roll table, as docs/reference/records.md gives them."""

from collections.abc import Iterable, Mapping

import pyarrow as pa

PAYOFFS = "payoffs"
SEEDS = ("commitment", "server_seed", "client_seed", "scheme")
GROUP_PREFIX = "group_"
"""Starts the name of a column of text that holds a fact known before the roll."""

USUAL_COLUMNS = pa.schema(
    [
        ("game_id", pa.string()),
        ("roll_index", pa.uint32()),
        ("seat", pa.uint8()),
        ("die1", pa.uint8()),
        ("die2", pa.uint8()),
        ("total", pa.uint8()),
        ("rule", pa.string()),
        ("player_id", pa.string()),
        ("rolled_at", pa.timestamp("s", "UTC")),
        ("completed", pa.bool_()),
    ]
)
"""Always written. Of these, a record needs only `die1` and `die2`, or `total`."""

COLUMNS = pa.schema(
    [
        *USUAL_COLUMNS,
        ("players", pa.uint8()),
        ("ordered", pa.bool_()),
        ("starts_midway", pa.bool_()),
        (PAYOFFS, pa.string()),
        ("takes_turns", pa.bool_()),
        ("seatless", pa.bool_()),
        ("hand_kept", pa.bool_()),
        ("sorted_dice", pa.bool_()),
        ("player_name", pa.string()),
        ("chosen", pa.bool_()),
        ("event_die", pa.string()),
        *((name, pa.string()) for name in SEEDS),
        ("nonce", pa.int64()),
    ]
)
NUMBERS = tuple(column.name for column in COLUMNS if pa.types.is_integer(column.type))
FLAGS = tuple(column.name for column in COLUMNS if pa.types.is_boolean(column.type))
TEXTS = tuple(column.name for column in COLUMNS if pa.types.is_string(column.type))


def is_group(name: str) -> bool:
    return name.startswith(GROUP_PREFIX) and name != GROUP_PREFIX


def schema_with(extras: Iterable[str]) -> pa.Schema:
    """The usual columns, and then these."""
    more = (
        pa.field(n, pa.string()) if n.startswith(GROUP_PREFIX) else COLUMNS.field(n) for n in extras
    )
    return pa.schema([*USUAL_COLUMNS, *more])


def face_roles(roles: Mapping[str, object]) -> list[str]:
    return sorted(
        (r for r in roles if r[:3] == "die" and r[3:].isdecimal()), key=lambda r: int(r[3:])
    )
