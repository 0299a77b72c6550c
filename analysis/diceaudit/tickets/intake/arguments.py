"""Turns a caller's Python values into a request. Numbers become the text that one would paste."""

import os
import re
from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pyarrow as pa

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.rules import Dice
from diceaudit.tickets.answer import Whose
from diceaudit.tickets.claims.registry import parse_claim
from diceaudit.tickets.intake.request import TicketRequest

_ROLLS = "text such as '6 8 7', a sequence of totals or of pairs, or a table of one game"
_COUNTS = "text such as '1 3 5', or a sequence with a count for each total, lowest first"


def read_request(
    rolls: object = None,
    counts: object = None,
    game: object = None,
    player: object = None,
    claims: object = (),
    rule: object = None,
    seat: object = None,
    players: object = None,
    excerpt: object = False,
    whose: Any = None,
    die: object = None,
    long: object = False,
) -> TicketRequest:
    for name, flag in (("excerpt", excerpt), ("long", long)):
        if not isinstance(flag, bool | np.bool_):
            raise _wrong(name, "True or False", flag)
    if whose is not None and repr(whose) not in map(repr, get_args(Whose)):
        raise _wrong("whose", wording.listing(get_args(Whose), "or"), whose)
    if claims is None or isinstance(claims, str):
        claims = () if claims is None else (claims,)
    written = _listed("claims", claims, "a claim such as 'drought:6', or a sequence of them")
    for claim in written:
        if not isinstance(claim, str):
            raise _wrong("Each claim", "text such as 'drought:6'", claim)
    return TicketRequest(
        game=_text("game", game),
        player=_text("player", player),
        rolls=_rolls(rolls),
        counts=_counts(counts),
        claims=tuple(dict.fromkeys(map(parse_claim, written))),
        rule=_text("rule", rule),
        seat=_whole("seat", seat),
        players=_whole("players", players),
        excerpt=bool(excerpt),
        whose=whose,
        dice=None if die is None else str(Dice.parse(str(_text("die", die)))),
        long=bool(long),
    )


def read_path(name: str, value: object) -> Path:
    path = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(path, str) or "\0" in path:
        raise _wrong(name, "a path", value)
    return Path(path)


def _rolls(rolls: Any) -> Any:
    if rolls is None or isinstance(rolls, str):
        return rolls
    from diceaudit.sources.frames import is_frame

    one_column = isinstance(rolls, pa.ChunkedArray) or len(getattr(rolls, "shape", ())) == 1
    if is_frame(rolls) and not one_column:
        return rolls
    items = _listed("rolls", rolls, _ROLLS)
    return " ".join(_roll(roll, place) for place, roll in enumerate(items, 1))


def _roll(roll: Any, place: int) -> str:
    faces = roll.tolist() if isinstance(roll, np.ndarray) else roll
    if isinstance(faces, str):
        faces = faces.split("+")
    digits = [_digits(face) for face in (faces if isinstance(faces, list | tuple) else [faces])]
    if not all(digits) and (other := _other_result(roll)):
        return f",{other},"
    if not digits or not all(digits):
        raise _wrong(f"Roll {place}", "a total such as 7, or faces such as (3, 4)", roll)
    return "+".join(digits)


def _other_result(roll: object) -> str:
    """A symbol or a negative number, which only the rule's dice can accept or refuse."""
    if isinstance(roll, str):
        return "" if re.search(r"[\n,;|]|\d\s+\d", roll) else roll.strip()
    negated = _digits(-roll) if isinstance(roll, Real) and roll < 0 else ""
    return negated and f"-{negated}"


def _counts(counts: Any) -> str | None:
    if counts is None or isinstance(counts, str):
        return counts
    # `value_counts()` puts the commonest first, which would pass for another game's counts.
    if not getattr(getattr(counts, "index", None), "is_monotonic_increasing", True):
        raise InputError("counts must run from the lowest total up. Use its sort_index().")
    items = _listed("counts", counts, _COUNTS)
    for place, count in enumerate(items, 1):
        if not _digits(count):
            raise _wrong(f"Count {place}", "a whole number", count)
    return " ".join(map(_digits, items))


def _digits(value: object) -> str:
    """A whole number as text, else nothing. 6.0 will do, as columns often hold floats."""
    if isinstance(value, str):
        return value.strip() if re.fullmatch(r"\s*[0-9]+\s*", value) else ""
    if isinstance(value, bool) or not isinstance(value, Real):
        return ""
    number: Any = value
    return str(int(number)) if 0 <= number < 10**9 and number == int(number) else ""


def _listed(name: str, values: Any, form: str) -> Sequence[Any]:
    unpack = next(
        (each for each in ("tolist", "to_pylist", "to_list") if hasattr(values, each)), ""
    )
    items = getattr(values, unpack)() if unpack else values
    if not isinstance(items, Sequence) or isinstance(items, str | bytes | bytearray):
        raise _wrong(name, form, values)
    return items


def _text(name: str, value: object) -> str | None:
    if value is None or isinstance(value, str):
        return None if value is None else str(value)
    raise _wrong(name, "text", value)


def _whole(name: str, value: object) -> int | None:
    if value is None or (isinstance(value, Integral) and not isinstance(value, bool)):
        return None if value is None else int(value)
    raise _wrong(name, "a whole number", value)


def _wrong(name: str, form: str, value: object) -> InputError:
    shown = " ".join(repr(value)[:40].split())
    return InputError(f"{name} must be {form}, not the {type(value).__name__} {shown}.")
