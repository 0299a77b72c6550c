"""Dates and times, as microseconds since 1970 in UTC."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.rolls.columns import as_text, flags, is_filled
from diceaudit.rolls.values import by_value, is_missing

NO_TIME, BAD_TIME = -(2**62), -(2**62) + 1
SECOND = 1_000_000
DAY = 86_400 * SECOND
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

Order = Callable[[str], str]
"""Settles a date, such as 03/04/2025, that can be read both ways."""

_EARLIEST, _LATEST = -135_140 * DAY, 84_006 * DAY  # The years 1600 and 2200.
_EXCEL_EPOCH = 25_569
_DAY_AND_CLOCK = (
    r"^(?P<day>.*?)(?:(?:^|T|,? at |,? +)(?P<clock>[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?)"
    r"(?:[.,](?P<fraction>[0-9]{1,9}))?(?P<suffix>.*))?$"
)
_SUFFIX = re.compile(
    r"\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt|uhr|([a-z]{3,4}))?\s*"
    r"(?:([-+])([0-9]{1,2}):?([0-9]{2})?)?(?: ?\(.*\)| utc|\[.*\])?"
)
_ZONES = {"cet": 1, "cest": 2, "eet": 2, "eest": 3, "est": -5, "edt": -4, "cdt": -5, "mst": -7}
_ZONES |= {"mdt": -6, "pst": -8, "pdt": -7, "jst": 9, "aest": 10, "aedt": 11}
_MONTHS = (
    "jan|ene|gen|jän", "feb|fév|fev", "mar|mär|mrz|maa|mrt", "apr|avr|abr", "may|mai|mei|mag",
    "jun|juin|giu", "jul|juil|lug", "aug|aoû|aou|ago", "sep|set", "oct|okt|ott|out", "nov",
    "dec|dez|déc|dic",
)  # fmt: skip
_NUMERIC_DATE = re.compile(r"([0-9]{1,4}) ?([-/.年]) ?([0-9]{1,2}) ?[-/.月] ?([0-9]{1,4})[.日]?")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")


def read_times(column: pa.Array, order: Order) -> NDArray[np.int64]:
    """Each cell's moment, or `NO_TIME`, or `BAD_TIME`. A time of day alone falls on day 0."""
    if not pa.types.is_timestamp(column.type):
        column = as_text(column)
    filled = is_filled(column)
    times = np.full(len(column), NO_TIME)
    if filled.any():
        cells = column if filled.all() else column.filter(pa.array(filled))
        found = _iso_times(cells)
        found = _spelt_times(cells, order) if found is None else found
        times[filled] = np.where((found == NO_TIME) | _plausible(found), found, BAD_TIME)
    return times


def orders_shown(column: pa.Array) -> set[str]:
    """The orders of day and month that some cell can only be read in."""
    shown = set()
    for cell in pc.unique(_split(pc.unique(as_text(column))).field("day")).to_pylist():
        readings = _readings(cell or "")
        if len(readings) == 1:
            shown |= readings.keys() & {DAY_FIRST, MONTH_FIRST}
    return shown


def is_clock(cell: str) -> bool:
    return bool(re.match(r"[0-9]{1,2}:[0-9]{2}", cell))


def _plausible(times: NDArray[np.int64]) -> NDArray[np.bool_]:
    return (times >= _EARLIEST) & (times < _LATEST)


def _iso_times(cells: pa.Array) -> NDArray[np.int64] | None:
    if pa.types.is_timestamp(cells.type):
        return np.asarray(cells.cast(pa.timestamp("us"), safe=False).cast(pa.int64()).to_numpy())
    for kind in (pa.timestamp("us", "UTC"), pa.timestamp("us")):
        try:
            cells[:1].cast(kind)  # Failing is slow, so fail on one cell if possible.
            return np.asarray(cells.cast(kind).cast(pa.int64()).to_numpy())
        except pa.ArrowInvalid:
            continue
    return None


def _spelt_times(cells: pa.Array, order: Order) -> NDArray[np.int64]:
    times = np.empty(len(cells), np.int64)
    numeric = flags(
        pc.match_substring_regex(cells, r"^[0-9]{1,19}([.,][0-9]+)?([eE]\+?[0-9]{1,2})?$")
    )
    if numeric.any():
        digits = pc.replace_substring(cells.filter(pa.array(numeric)), ",", ".")
        times[numeric] = _numeric_times(digits.cast(pa.float64()).to_numpy())
    if not numeric.all():
        parts = _split(cells.filter(pa.array(~numeric)))
        day = by_value(parts.field("day"), partial(_day, order=order))
        clock = by_value(
            pc.binary_join_element_wise(parts.field("clock"), parts.field("suffix"), "|"), _clock
        )
        micros = pc.utf8_slice_codeunits(pc.utf8_rpad(parts.field("fraction"), 6, "0"), 0, 6)
        bad = (day == BAD_TIME) | (clock == BAD_TIME) | ~flags(parts.is_valid())
        moment = (
            np.where(bad | (day == NO_TIME), 0, day) + clock + micros.cast(pa.int64()).to_numpy()
        )
        times[~numeric] = np.select([bad, day == NO_TIME], [BAD_TIME, NO_TIME], moment)
    return times


def _split(cells: pa.Array) -> pa.StructArray:
    return pc.extract_regex(cells, _DAY_AND_CLOCK)


def _numeric_times(numbers: NDArray[np.float64]) -> NDArray[np.int64]:
    """Excel's days, YYYYMMDD, and epoch seconds to nanoseconds: their ranges do not overlap."""
    times = np.full(len(numbers), BAD_TIME)
    excel = (numbers >= 20_000) & (numbers < 80_000)
    times[excel] = np.round((numbers[excel] - _EXCEL_EPOCH) * 86_400_000).astype(np.int64) * 1000
    for per_second in (1, 1e3, 1e6, 1e9):
        epoch = (numbers >= 1e8 * per_second) & (numbers < 7e9 * per_second)
        times[epoch] = np.round(numbers[epoch] * (SECOND / per_second))
    for number in np.unique(numbers[(numbers >= 19_000_101) & (numbers < 22_000_000)]).tolist():
        year, rest = divmod(int(number), 10_000)
        times[numbers == number] = _midnight(year, *divmod(rest, 100))
    return times


def _day(cell: str, order: Order) -> int:
    if not cell:
        return 0
    if is_missing(cell):
        return NO_TIME
    readings = _readings(cell)
    if not readings:
        return BAD_TIME
    if "" in readings or (len(readings) == 2 and len(set(readings.values())) == 1):
        return next(iter(readings.values()))
    return readings.get(order(cell), BAD_TIME)


@lru_cache(maxsize=4096)
def _readings(cell: str) -> dict[str, int]:
    """Each day that the cell could mean, by order; the key is empty where order plays no part."""
    text = _WEEKDAY.sub("", cell[:60].lower())
    readings = {}
    if match := _NUMERIC_DATE.fullmatch(text):
        first, second, third = int(match[1]), int(match[3]), int(match[4])
        if len(match[1]) == 4:
            readings[""] = _midnight(first, second, third)
        elif len(match[4]) in (2, 4):
            readings[DAY_FIRST] = _midnight(third, second, first)
            readings[MONTH_FIRST] = _midnight(third, first, second)
    elif len(numbers := re.findall("[0-9]+", text)) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        for month, names in enumerate(_MONTHS, 1):
            if re.search(rf"(?<![^\W\d])(?:{names})", text) and len(year) in (2, 4):
                readings[""] = _midnight(int(year), month, int(day))
    return {order: day for order, day in readings.items() if day != BAD_TIME}


def _midnight(year: int, month: int, day: int) -> int:
    if year < 100:
        year += 2000 if year < 70 else 1900
    try:
        return (date(year, month, day) - date(1970, 1, 1)).days * DAY
    except (ValueError, OverflowError):
        return BAD_TIME


@lru_cache(maxsize=1 << 17)
def _clock(cell: str) -> int:
    clock, _, suffix = cell.partition("|")
    if not clock:
        return 0
    hour, minute, second = (*map(int, clock.split(":")), 0)[:3]
    match = _SUFFIX.fullmatch(" ".join(suffix.lower().split()))
    if not match or hour > 24 or minute > 59 or second > 60:
        return BAD_TIME
    half, zone, sign, zone_hours, zone_minutes = match.groups()
    if (half and hour > 12) or (zone and zone not in _ZONES):
        return BAD_TIME
    if half:
        hour = hour % 12 + 12 * (half == "p")
    offset = 60 * int(zone_hours or _ZONES.get(zone, 0)) + int(zone_minutes or 0)
    return ((hour * 60 + minute - (-offset if sign == "-" else offset)) * 60 + second) * SECOND
