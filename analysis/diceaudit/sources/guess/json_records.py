"""Flattens JSON of the usual shapes into records, each a mapping of header to cell."""

from collections.abc import Iterator
from typing import Any

from diceaudit.sources.column_names import key_of
from diceaudit.sources.guess.headers import may_hold_dice, role_of
from diceaudit.sources.tables.json_text import Record
from diceaudit.sources.tables.raw import cell_text

_CONTAINERS = ("games", "matches", "sessions", "rolls", "dicerolls", "throws", "turns", "rounds")
_WRAPPERS = ("data", "rows", "records", "results", "items", "history", "events", "log")
_ENVELOPES = (*_WRAPPERS, "payload", "body", "meta", "info", "attributes", "roll", "dice")


def records(value: Any, name: str, game: str = "") -> Iterator[Record]:
    """One record for each innermost item, which inherits the plain values around it.

    `game` is the id for a list of rolls that has none; `name` is the file's.
    """
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from records(item, name, f"{game or name}/{number}")
    elif not isinstance(value, dict):
        yield {"roll": cell_text(value)}
    elif _is_keyed(value):
        yield from _keyed(value, name)
    elif (inner := _inner_key(value)) is None:
        yield _flat(value)
    else:
        outer = _flat({key: item for key, item in value.items() if key != inner})
        if key_of(inner) in _CONTAINERS[:3]:
            outer = {key: cell for key, cell in outer.items() if role_of(key) == "rule"}
        else:
            outer = _as_game(outer, "" if _is_turn(outer) else game)
        for record in records(value[inner], name, game):
            named = any(role_of(key) == "game_id" for key in record)
            yield {k: v for k, v in outer.items() if not (named and k == "game_id")} | record


def _is_turn(outer: Record) -> bool:
    return any(role_of(key) in ("roll_index", "order") for key in outer)


def _as_game(outer: Record, fallback: str) -> Record:
    """What surrounds a list of rolls describes their game: it holds no roll, and may name it."""
    kept = {key: cell for key, cell in outer.items() if not may_hold_dice(key)}
    if any(role_of(key) == "game_id" for key in kept):
        return kept
    for key in kept:
        if key_of(key) in ("id", "uuid", "name"):
            return {"game_id": kept.pop(key)} | kept
    return kept | {"game_id": fallback} if fallback else kept


def _flat(item: dict[str, Any]) -> Record:
    record: Record = {}
    for key, value in item.items():
        if not isinstance(value, dict):
            record[key] = cell_text(value)
            continue
        for inner, cell in _flat(value).items():
            alone = inner.isdecimal() or (role_of(key) in (None, "total") and inner not in item)
            # The id of an actor is not the id of the record.
            alone = alone and (key_of(inner) not in ("id", "uuid") or key_of(key) in _ENVELOPES)
            record[inner if alone and inner not in record else f"{key} {inner}"] = cell
    return record


def _inner_key(item: dict[str, Any]) -> str | None:
    """The member that holds the rows, if one does."""
    nested = {
        key_of(key): key
        for key, value in item.items()
        if _is_records(value)
        or (isinstance(value, dict) and (_is_keyed(value) or _inner_key(value) is not None))
    }
    named = next((nested[key] for key in (*_CONTAINERS, *_WRAPPERS) if key in nested), None)
    if named or any(map(may_hold_dice, item.keys() - nested.values())):
        return named
    return next((key for key in nested.values() if role_of(key) in (None, "total")), None)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_keyed(value: Any) -> bool:
    """Whether this maps each game's id to its record."""
    return (
        isinstance(value, dict)
        and bool(value)
        and all(isinstance(item, dict) or _is_records(item) for item in value.values())
        and not any(role_of(key) or key_of(key) in _CONTAINERS + _WRAPPERS for key in value)
    )


def _keyed(items: dict[str, Any], name: str) -> Iterator[Record]:
    for key, item in items.items():
        one_roll = (
            isinstance(item, dict)
            and any(map(may_hold_dice, item))
            and not any(isinstance(value, list | dict) for value in item.values())
        )
        for record in records(item, name):
            named = one_roll or any(role_of(header) == "game_id" for header in record)
            yield record if named else {"game_id": key} | record
