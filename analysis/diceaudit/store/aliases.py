"""Finds records of one game under different ids, which would otherwise count twice.

An id that a spreadsheet has respelled, or that was made up from a file's name, may be another's.
Two ids that people gave stay two games whatever their rolls: that is how a reused seed looks.
The series of a session must move together, which `store.sessions` sees to.

The queries read `everyone`, the stored games and the new records, and fill `aliases`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from diceaudit.rolls.tiling import Tiles
from diceaudit.store.connection import count_rows
from diceaudit.store.joins import ALIAS

_OPENING = 10
"""Two games of 2d6 begin with the same ten rolls once in three billion."""
_FLOAT = r"[0-9]+(\.0+|\.[0-9]+[eE]\+?[0-9]{1,2}|[eE]\+[0-9]{1,2})"
_RESPELLED = rf"{_FLOAT}|0[0-9]+|[0-9]+[eE][0-9]{{1,2}}"
"""Unlike a float, `007` or `1e3` may be an id in its own right."""
_ROUNDED = r"[0-9]\.[0-9]+[eE]\+[0-9]+"
_FROM_A_DIGIT = "game_id >= '0' AND game_id < ':'"
"""DuckDB can pass over whole blocks by this, but not by a pattern."""
_FEWEST = 3
"""Shorter games are never taken for one another by their rolls."""


class Repeat(NamedTuple):
    """A file without ids that begins with other games, end to end."""

    game_id: str
    source_id: int
    of: list[str]
    covered: int
    """How many of its rolls are theirs."""
    rolls: int


def plainly_distinct(games: pa.Table) -> bool:
    """A quick look, without a store. False wherever a merge might find a record to change."""
    ids, seatless = games["game_id"], games["seatless"]
    numeric = pc.match_substring_regex(ids, f"^(?:{_RESPELLED}|{_ROUNDED})$")
    if len(ids.unique()) < len(ids) or any(pc.any(odd).as_py() for odd in (numeric, seatless)):
        return False
    openings = pc.binary_slice(games["totals"], 0, _FEWEST)
    return not pc.any(games["named_after_file"]).as_py() or len(openings.unique()) == len(ids)


def find_repeats(connection: DuckDBPyConnection) -> Iterator[Repeat]:
    if not _any(connection, "named_after_file AND NOT seatless"):
        return
    series = connection.sql(_MAY_REPEAT).fetchall()
    if not series:
        return
    windows = [
        np.lib.stride_tricks.sliding_window_view(np.frombuffer(totals, "u1"), _OPENING)
        for totals in {totals for *_, totals in series}
    ]
    flat = np.concatenate(windows)
    openings = pa.FixedSizeBinaryArray.from_buffers(
        pa.binary(_OPENING), len(flat), [None, pa.py_buffer(flat.tobytes())]
    )
    connection.register("windows", pa.table({"opening": openings.unique().cast(pa.binary())}))
    ids = dict(
        connection.sql(
            f"""
            SELECT totals, arg_min(game_id, (named_after_file, game_id)) FROM everyone
            WHERE ordered AND totals[:{_OPENING}] IN (FROM windows) GROUP BY totals
            """
        ).fetchall()
    )
    tiles = Tiles(ids, _OPENING)
    for game_id, source_id, totals in series:
        if found := tiles.of(totals):
            covered = sum(map(len, found))
            yield Repeat(game_id, source_id, [ids[game] for game in found], covered, len(totals))


def find_aliases(connection: DuckDBPyConnection) -> bool:
    """Makes the table `aliases`, of each `game_id` that is to give way to a `target`.

    False if there is surely none.
    """
    connection.execute(_NO_ALIASES)
    if count_rows(connection, f"joined WHERE how = '{ALIAS}'"):
        connection.execute(_REMEMBERED)
    if _any(connection, f"{_FROM_A_DIGIT} AND regexp_full_match(game_id, '{_RESPELLED}')"):
        connection.execute(_BY_NUMBER)
    if _any(connection, "named_after_file") or _any(connection, f"{_FROM_A_DIGIT} AND {_MADE_UP}"):
        connection.execute(_BY_ROLLS)
    if not count_rows(connection, "aliases"):
        return False
    connection.execute(_SETTLE)
    return True


def _any(connection: DuckDBPyConnection, condition: str) -> bool:
    """These two tables are quick to scan, and most hold no such id."""
    query = (
        f"(SELECT 1 FROM keys WHERE {condition}) UNION ALL (SELECT 1 FROM games WHERE {condition})"
    )
    return bool(connection.sql(f"{query} LIMIT 1").fetchall())


_MAY_REPEAT = f"""
WITH named AS MATERIALIZED (
    SELECT game_id, source_id, totals, rolls, totals[:{_OPENING}] AS opening FROM everyone
    WHERE named_after_file AND NOT seatless AND ordered AND NOT apart AND rolls >= {2 * _OPENING}
), shortest AS (
    SELECT totals[:{_OPENING}] AS opening, min(rolls) AS least FROM everyone
    WHERE totals[:{_OPENING}] IN (SELECT opening FROM named) GROUP BY ALL
)
SELECT DISTINCT ON (game_id) game_id, source_id, totals FROM named JOIN shortest USING (opening)
WHERE rolls > least ORDER BY game_id, rolls DESC, source_id DESC
"""

_NO_ALIASES = """
CREATE TEMP TABLE aliases (game_id VARCHAR, target VARCHAR, doubt INTEGER);
CREATE TEMP MACRO begin_alike(one, other) AS
    one[:octet_length(other)] = other[:octet_length(one)];
"""

# So that a file which has grown, or is read again, is still the game that it was.
_REMEMBERED = f"""
INSERT INTO aliases
SELECT DISTINCT other_id AS game_id, joined.game_id AS target, 0 AS doubt
FROM joined JOIN origins ON source = name
    JOIN keys ON keys.source_id = origins.source_id AND keys.game_id = other_id
WHERE how = '{ALIAS}' AND NOT keys.failed AND other_id NOT IN (SELECT game_id FROM games)
"""

_BY_NUMBER = rf"""
INSERT INTO aliases
WITH ids AS MATERIALIZED (SELECT DISTINCT game_id FROM everyone), respelled AS MATERIALIZED (
    SELECT game_id, CASE
        WHEN NOT contains(lower(game_id), 'e')
            THEN regexp_replace(split_part(game_id, '.', 1), '^0+(.)', '\1')
        WHEN game_id::DOUBLE % 1 = 0 THEN try_cast(game_id::DOUBLE AS HUGEINT)::VARCHAR
    END AS number
    FROM ids WHERE regexp_full_match(game_id, '{_RESPELLED}')
), spellings AS (
    FROM respelled WHERE number IS NOT NULL
    UNION ALL SELECT game_id, game_id FROM ids WHERE game_id IN (SELECT number FROM respelled)
), records AS MATERIALIZED (
    -- Spreadsheets drop zeros and never add them, so the longest run of digits is the original.
    SELECT game_id, number, source_id, is_stored, totals, rolls,
        coalesce(indexes[:4] != '\x01\x00\x00\x00'::BLOB, false) AS goes_on,
        CASE WHEN regexp_full_match(game_id, '[0-9]+') THEN -length(game_id) ELSE 0 END AS standing
    FROM everyone JOIN (FROM spellings QUALIFY count(*) OVER (PARTITION BY number) > 1)
        USING (game_id)
    WHERE NOT named_after_file
)
SELECT one.game_id, other.game_id, 1 FROM records AS one JOIN records AS other USING (number)
WHERE (other.standing, other.game_id) < (one.standing, one.game_id)
GROUP BY one.game_id, other.game_id
HAVING bool_or(
    one.totals = other.totals AND one.rolls >= 3
    OR least(one.rolls, other.rolls) >= {_OPENING} AND begin_alike(one.totals, other.totals)
) OR regexp_full_match(one.game_id, '{_FLOAT}') AND NOT regexp_matches(other.game_id, '^0[0-9]')
    AND NOT bool_or(
        one.is_stored AND other.is_stored
        OR one.source_id = other.source_id AND NOT (one.goes_on OR other.goes_on)
    )
"""

# An id too long for a float has lost digits, and is no better than none.
_MADE_UP = f"(named_after_file OR regexp_full_match(game_id, '{_ROUNDED}'))"
_COLUMNS = "game_id, source_id, totals, die1, rolls, started_at, several"
_NOT_TOLD_APART = """
coalesce(one.die1 IS NULL OR begin_alike(one.die1, other.die1), true)
AND coalesce(abs(epoch(one.started_at) - epoch(other.started_at)) < 86400, true)
"""

_BY_ROLLS = f"""
INSERT INTO aliases
WITH made_up AS MATERIALIZED (
    SELECT {_COLUMNS} FROM everyone
    WHERE {_MADE_UP} AND NOT seatless AND ordered AND NOT apart AND rolls >= {_FEWEST}
), given AS MATERIALIZED (
    SELECT {_COLUMNS} FROM everyone
    WHERE NOT {_MADE_UP} AND ordered AND NOT apart
        AND totals[:{_OPENING}] IN (SELECT totals[:{_OPENING}] FROM made_up)
)
-- The same rolls. A few will do within one workbook, or where `Game 3` is to be game 3.
SELECT one.game_id, other.game_id, 2 FROM made_up AS one JOIN (
    FROM given QUALIFY row_number() OVER (PARTITION BY totals ORDER BY game_id) <= 20
) AS other USING (totals)
WHERE {_NOT_TOLD_APART} AND (
    one.rolls >= {_OPENING} OR one.source_id = other.source_id
    OR ltrim(regexp_extract(one.game_id, '[0-9]+$'), '0') = ltrim(other.game_id, '0')
    OR ends_with(lower(one.game_id), lower(other.game_id))
)
UNION ALL
-- More or less of the only game that begins so.
SELECT one.game_id, other.game_id, 3 FROM made_up AS one JOIN (
    FROM given WHERE rolls >= {_OPENING}
    QUALIFY count(DISTINCT game_id) OVER (PARTITION BY totals[:{_OPENING}]) = 1
) AS other ON one.totals[:{_OPENING}] = other.totals[:{_OPENING}]
WHERE begin_alike(one.totals, other.totals) AND {_NOT_TOLD_APART}
UNION ALL
-- The same rolls as a game in another file, which collects several without ids.
SELECT one.game_id, other.game_id, 4 FROM made_up AS one JOIN (
    FROM made_up WHERE several QUALIFY row_number() OVER (PARTITION BY totals ORDER BY game_id) = 1
) AS other USING (totals)
WHERE one.rolls >= {_OPENING} AND one.source_id != other.source_id AND {_NOT_TOLD_APART}
"""

_SETTLE = """
CREATE OR REPLACE TEMP TABLE aliases AS
WITH best AS MATERIALIZED (
    SELECT game_id, arg_min(target, (doubt, target)) AS target FROM aliases
    WHERE game_id != target GROUP BY game_id
), followed AS MATERIALIZED (
    SELECT best.game_id, coalesce(onward.target, best.target) AS target
    FROM best LEFT JOIN best AS onward ON onward.game_id = best.target
)
FROM followed WHERE target NOT IN (SELECT game_id FROM best)
"""
