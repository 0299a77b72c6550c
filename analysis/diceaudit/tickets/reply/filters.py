"""The filters that a template may use. The standard one uses none that holds English."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from diceaudit import wording
from diceaudit.report.characters import shortened

ROLLS_TO_A_LINE = 10


def games(chance: Mapping[str, Any] | float, brief: bool = False) -> str:
    """How many games have it: "about 1 game in 20 (5%)", or "fewer than 1 game in 2,000".

    `brief` leaves out "about" and the percentage.
    """
    value, method = (
        (chance["value"], chance["method"]) if isinstance(chance, Mapping) else (chance, None)
    )
    qualifier = "fewer than" if method == "bound" else "" if brief else "about"
    phrase = wording.one_in(
        value if method == "exact" else min(value, 0.99), "game", qualifier=qualifier
    )
    if brief or method == "bound" or not 0.01 <= value < 0.95:
        return phrase
    return f"{phrase} ({wording.percent(value)})"


def _code(text: str) -> str:
    """An id as a Markdown code span, inside which nothing is markup."""
    return _span(shortened(text, 80))


def _exact(seed: str) -> str:
    """A seed as a code span, whole. One that a page would not show as it is comes as JSON text."""
    plain = seed and shortened(seed, len(seed)) == seed
    return _span(seed if plain else json.dumps(seed).replace(" ", r"\u0020"))


def _span(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _paragraph(text: str) -> str:
    return " ".join(text.split()) + "\n\n"


def _roll_lines(rolls: Sequence[Mapping[str, Any]]) -> str:
    """Lines such as `11-20:  6  8  7`. A gap in the record starts a new line."""
    lines: list[list[Mapping[str, Any]]] = []
    for roll in rolls:
        follows = lines and roll["roll"] == lines[-1][-1]["roll"] + 1
        if not follows or roll["roll"] % ROLLS_TO_A_LINE == 1:
            lines.append([])
        lines[-1].append(roll)
    spans = [
        f"{line[0]['roll']}-{line[-1]['roll']}" if line[1:] else str(line[0]["roll"])
        for line in lines
    ]
    room = max(map(len, spans), default=0)
    width = max([2, *(len(str(roll["total"])) for roll in rolls)])
    return "\n".join(
        f"{span:>{room}}: " + " ".join(f"{roll['total']:>{width}}" for roll in line)
        for span, line in zip(spans, lines, strict=True)
    )


FILTERS = {
    "games": games,
    "one_in": wording.one_in,
    "in_tenths": wording.in_tenths,
    "percent": wording.percent,
    "number": wording.number,
    "roughly": wording.roughly,
    "two_figures": lambda value: float(f"{value:.2g}"),
    "counted": wording.count,
    "day": wording.day,
    "listing": wording.listing,
    "capitalised": wording.capitalised,
    "code": _code,
    "exact": _exact,
    "paragraph": _paragraph,
    "roll_lines": _roll_lines,
}
