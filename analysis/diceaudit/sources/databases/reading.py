"""A fetch's games, without what is true only of the scratch file that they came through."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from diceaudit.sources.contract import Reading, SetAside


def as_fetched(reading: Reading, kind: str) -> Reading:
    """A row's number differs from one fetch to the next, and finds nothing in the database."""
    games = reading.games
    for name, value in {"format": kind, "first_line": None, "lines": None}.items():
        at = games.schema.get_field_index(name)
        column = pa.repeat(pa.scalar(value, games.field(at).type), len(games))
        games = games.set_column(at, games.field(at), column)
    return replace(
        reading,
        games=games,
        set_aside=[replace(found, place="") for found in reading.set_aside],
        inspections=[replace(e, failures=[*_counted(e.failures)]) for e in reading.inspections],
        notes=[note.replace("Read as Parquet", "Read as a query", 1) for note in reading.notes],
    )


def _counted(failures: Sequence[SetAside]) -> Iterator[SetAside]:
    """Each needs a place of its own, or two alike in one game would count once."""
    seen = Counter[str]()
    for found in failures:
        seen[found.game_id] += 1
        yield replace(found, place=f"bad cell {seen[found.game_id]}")
