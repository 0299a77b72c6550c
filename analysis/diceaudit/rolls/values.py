"""What a cell says. Columns are read one distinct value at a time, never one row at a time."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.rolls.columns import as_text, codes_of, encoded, is_coded
from diceaudit.rolls.marks import CHOSEN
from diceaudit.rolls.marks import is_missing as is_missing

BLANK, BAD = -1, -2
"""Stand in for a number that is left out, or is not a whole number from 0 up."""

NULLS = ("NULL", "\\N")
"""How databases write a blank, even in a column of text."""

_NO_IDS = (*NULLS, "null", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan")
_WHOLE = re.compile(r"""['+]?([0-9]{1,18})(?:[.,]0{0,2}|\.0{4,})?|="([0-9]{1,18})\"""")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([, '’])[0-9]{3}(?:\1[0-9]{3}){0,4}")
_EXPONENT = re.compile(r"[0-9](\.[0-9]{1,20})?[eE]\+?[0-9]{1,2}|[0-9]{1,2}\.000")
_FACES = re.compile(
    r"[\[({]?\s*([0-9]{1,3}(?:(?:\s*(?:[-+,;/&|–]|and)\s*|\s+)[0-9]{1,3}){1,19})\s*[\])}]?"
    r"(?:\s*=\s*([0-9]{1,3}))?"
)
_TOTAL_THEN_FACES = re.compile(r"([0-9]{1,3})\s*(?:=\s*([^=]+)|(\([^=]+\)))")
_REMARKED = re.compile(r"([0-9][0-9+, ]*?)(\s*[(\[!*]\D*|(?:\s*[-–—:,]\s*|\s+)[^\W\d]{3}\D*)")
_DOUBT = re.compile(
    r"(?i)\?|\b(or|not|maybe|probably|perhaps|think|guess\w*|unsure|about|approx\w*|ish"
    r"|re-?roll\w*|void\w*|cocked|undone|undo|cancel\w*|ignored?|wrong|mistake|alchemist|chosen"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july"
    r"|august|september|october|november|december|rolls|rows|games|times)\b"
)
_CHOSEN_ROLL = re.compile(rf"(?i)([0-9+, ]*?)[\s,:(\[–—-]*(?:{CHOSEN})[\s:)\]!.–—-]*([0-9+, ]*)\)?")
_PIPS = {0x2680 + face: f" {face + 1} " for face in range(6)}
_ITEM = re.compile(r"[\[(][^\[\]()]*[\])]|[^\s,;|]+")
_YES = "true t yes y 1 1.0 -1 x ✓ ✔ wahr vrai ja oui si sí completed complete finished done ended"
_NO = "false f no n 0 0.0 falsch faux nein non abandoned incomplete unfinished running quit aborted"
_TRUTH = dict.fromkeys(_YES.split(), 1) | dict.fromkeys(_NO.split(), 0)
_TRUTH |= dict.fromkeys(("in progress", "in_progress", "ongoing", "active", "cancelled"), 0)


@lru_cache(maxsize=1 << 16)
def whole(cell: str) -> int:
    if is_missing(cell):
        return BLANK
    cell = unicodedata.normalize("NFKC", cell)
    if match := _WHOLE.fullmatch(cell):
        return int(match[1] or match[2])
    if match := _THOUSANDS.fullmatch(cell):
        return int(cell.replace(match[1], ""))
    if _EXPONENT.fullmatch(cell) and float(cell).is_integer() and float(cell) < 1e15:
        return int(float(cell))
    return BAD


def without_remark(cell: str) -> str:
    """A roll without the words or marks after it, as in `7 (robber)` or `12!`.

    A remark that holds a number, or casts doubt on the roll, stays: such a cell is not read.
    """
    match = _REMARKED.fullmatch(cell) if len(cell) <= 120 else None
    return match[1] if match and not _DOUBT.search(match[2]) else cell


def chosen_in(cell: str) -> str | None:
    """The roll in a cell such as `8 (Alchemist)`, or nothing for the word alone. Else None."""
    match = _CHOSEN_ROLL.fullmatch(cell) if len(cell) <= 120 else None
    return (match[1] or match[2]).strip() if match and not (match[1] and match[2]) else None


def rolled(cell: str) -> int:
    return whole(without_remark(cell))


def count_of(cell: str) -> int:
    """A count, which may be blank for none or be kept as tally marks."""
    marks = cell.replace(" ", "")
    if marks and set(marks) <= set("|Iil/xX"):
        return len(marks)
    if re.fullmatch(r"[0-9]+\.000", cell):
        return BAD  # A few, or some thousands.
    return 0 if cell in ("", "-", "–", "—") else BAD if whole(cell) < 0 else whole(cell)


def truth(cell: str) -> int:
    return BLANK if is_missing(cell) else _TRUTH.get(cell.lower(), BAD)


def faces_in(cell: str) -> tuple[list[int], int] | None:
    """The faces in a cell such as `3+4` or `7 (3, 4)`, and the total that it states or `BLANK`."""
    if len(cell) > 120 or whole(cell) != BAD:
        return None
    cell = unicodedata.normalize("NFKC", cell).translate(_PIPS).strip()
    stated = None
    if match := _TOTAL_THEN_FACES.fullmatch(cell):
        stated, cell = match[1], match[2] or match[3]
    if not (match := _FACES.fullmatch(cell)):
        return None
    if len({joint.strip() for joint in re.findall("[^0-9]+", match[1])}) > 1:
        return None
    faces = [int(face) for face in re.findall("[0-9]+", match[1])]
    return faces, int(stated or match[2] or BLANK)


def items_in(cell: str) -> list[str]:
    """The items of a list in one cell, such as `[6, 8, 7]`, `3+4 2+6` or `(3,4) (2,6)`."""
    inner = cell[1:-1]
    if cell[:1] + cell[-1:] in ("[]", "()", "{}") and not re.match(r"[^\[(]*[\])]", inner):
        cell = inner
    cell = " ".join(cell.replace('"', "").replace("'", "").split())
    cell = re.sub(r" ?([+:=]) ?", r"\1", cell)
    if re.fullmatch(r"\d+,\d+(?:[ ;|]+\d+,\d+)+", cell):
        return re.split("[ ;|]+", cell)
    return _ITEM.findall(cell)


def by_value(column: pa.Array, read: Callable[[str], Any], dtype: Any = np.int64) -> NDArray[Any]:
    codes, values = encoded(column)
    return np.array([read(cell) for cell in values.to_pylist()], dtype).take(codes, axis=0)


def text_by_value(column: pa.Array, read: Callable[[str], str]) -> pa.Array:
    codes, values = encoded(column)
    return pa.array([read(cell) for cell in values.to_pylist()], pa.string()).take(codes)


def plain_numbers(column: pa.Array) -> NDArray[np.int64] | None:
    """The column as numbers, if each cell is blank or plain digits."""
    if is_coded(column):
        distinct = plain_numbers(column.dictionary)
        return None if distinct is None else distinct.take(codes_of(column))
    if pa.types.is_string(column.type):
        sizes = pc.binary_length(column).to_numpy()
        data = np.frombuffer(column.buffers()[2] or b"", np.uint8)
        if not len(sizes) or data.min(initial=48) < ord("0") or data.max(initial=48) > ord("9"):
            return None
        if sizes.max() == 0:
            return np.full(len(sizes), BLANK)
        if len(data) == len(sizes) and sizes.min() == 1:
            return data.astype(np.int64) - ord("0")
        if sizes.min() == 0:
            column = pc.if_else(pa.array(sizes > 0), column, None)
    elif not pa.types.is_integer(column.type) or (pc.min(column).as_py() or 0) < 0:
        return None
    try:
        numbers = column.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    return np.asarray((numbers.fill_null(BLANK) if numbers.null_count else numbers).to_numpy())


def wholes(column: pa.Array, read: Callable[[str], int] = whole) -> NDArray[np.int64]:
    numbers = plain_numbers(column)
    return by_value(column, read) if numbers is None else numbers


def counters_in(ids: pa.Array) -> pa.Array:
    """The digits that end each id. An id without any stays as it is."""
    ids = as_text(ids)
    found = pc.extract_regex(ids, r"(?P<counter>[0-9]+)$")
    return pc.coalesce(pc.struct_field(found, "counter"), ids)


def shown(cell: str) -> str:
    """A cell as it is quoted in a message."""
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")


def without_nulls(ids: pa.Array) -> pa.Array:
    """What a program writes for no id would otherwise gather stray rolls into one game."""
    if is_coded(ids):
        sound = without_nulls(ids.dictionary).equals(ids.dictionary)
        return ids if sound else without_nulls(as_text(ids))
    short = pc.min(pc.binary_length(ids)).as_py() or 0
    data = np.frombuffer(ids.buffers()[2] or b"", np.uint8)
    if short > max(map(len, _NO_IDS)) or not (ord("N") in data or ord("n") in data):
        return ids
    return pc.if_else(pc.is_in(ids, pa.array(_NO_IDS)), "", ids)
