"""Markdown tables, and their places in docs/reference/sensitivity.md."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "sensitivity.md"


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(_cell, line))} |\n" for line in lines)


def games(count: float, tried: int) -> str:
    """A number of games, where infinity means that `tried` were too few."""
    return f"over {tried:,}" if math.isinf(count) else f"{count:,.0f}"


def with_table(page: str, name: str, table: str) -> str:
    """The page with `table` between `<!-- name -->` and the next `<!-- end -->`."""
    marked = re.compile(rf"(<!-- {re.escape(name)} -->\n).*?(<!-- end -->)", re.DOTALL)
    if not marked.search(page):
        raise ValueError(f"{PAGE.name} has no place marked <!-- {name} -->")
    return marked.sub(lambda match: match[1] + table + match[2], page)


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)
