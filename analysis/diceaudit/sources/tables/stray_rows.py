"""Finds the rows that may be something other than data: totals, comments, notes and headers."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.rolls.columns import as_text, encoded, flags, is_filled, is_text
from diceaudit.rolls.values import plain_numbers
from diceaudit.sources.tables.raw import Cells, TextRow

SUMMARY_LABEL = (
    r"(grand |sub[- ]?|game \S+ )?(totals?|sums?|summe|gesamt|totaal|somme|average|avg|mean|count"
    r"|overall|all games|moyenne|mittelwert|durchschnitt|σ|∑"
    r"|(most|least) (common|frequent|rolled)( [a-z]+)?|highest|lowest|number of [a-z]+)"
    r"( (of )?(rolls?|games?|dice|totals?|rows|sevens|7s))?\.?( ?[:=].*| [0-9.,]+| \(.*\))?$"
)
STATISTIC_LABEL = r"(max|min|maximum|minimum|median|mode|st\.? ?d(ev)?|sd|variance)\.?:?$"
ROW_COUNT = r"\(?[0-9,]+ (rows?|rolls?|records?)\b"
DITTOS = frozenset(['"', '""', "''", "”", "“", "„", "″", "〃", '-"-', "ditto", "Ditto", "do."])
"""Each stands for the cell above."""
_DITTOS = pa.array(list(DITTOS))
_PROBED_ROWS = 500


def numeric_columns(rows: Sequence[TextRow], game: int | None) -> frozenset[int]:
    """The columns that hold numbers, where words can only be a label."""
    numbers = Counter(at for row in rows[:200] for at, c in enumerate(row.cells) if c.isdecimal())
    filled = Counter(at for row in rows[:200] for at, c in enumerate(row.cells) if c)
    return frozenset(at for at in numbers if numbers[at] > 0.6 * filled[at] and at != game)


def written_and_stray(
    cells: Cells, header: Sequence[str], numeric: frozenset[int], game: int | None
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which rows are not blank, and which of those may be stray, judged by their first cell."""
    filled = [is_filled(column) for column in cells.columns]
    count = sum(filled, np.zeros(len(cells.lines), np.int16))
    stray = np.zeros(len(count), np.bool_)
    unled = count > 0
    for position, (column, here) in enumerate(zip(cells.columns, filled, strict=True)):
        if is_text(column):  # Whoever writes dittos begins at once.
            stray[:_PROBED_ROWS] |= flags(pc.is_in(as_text(column[:_PROBED_ROWS]), _DITTOS))
        leads, unled = unled & here, unled & ~here
        if leads.any() and plain_numbers(column) is None:
            codes, texts = encoded(column)
            labels = f"{SUMMARY_LABEL}|{STATISTIC_LABEL}|{ROW_COUNT}|//|[-=:+_]+$|#"
            labels += r"(\W|$)" if position == game else ""
            labels += r"|[^0-9]" if position in numeric else ""
            labelled = flags(pc.match_substring_regex(texts, f"(?i)^({labels})"))
            labelled |= flags(pc.equal(texts, (header[position:] or [""])[0]))
            if labelled.any():
                stray |= leads & labelled[codes]
            if (leads & (count == 1)).any():
                wordy = flags(pc.match_substring_regex(texts, r"^[^0-9]"))
                stray |= leads & (count == 1) & wordy[codes]
    return (count > 0) | cells.overflow, stray
