"""Settles which game each newly read record is of, before `store.merging` compares them.

It reads `parts` and `origins`, and updates `keys`, `dropped` and `joined`. It leaves `incoming`,
the records under their final ids, and `renamed` and `moved`, those whose ids have changed.
"""

from collections.abc import Mapping, Sequence

import pyarrow as pa
from duckdb import DuckDBPyConnection

from diceaudit.rolls.games import from_table
from diceaudit.store.aliases import Repeat, find_aliases, find_repeats
from diceaudit.store.games import STORED, stream_games
from diceaudit.store.joins import ALIAS, REPEAT, SESSION, Join, add_joins
from diceaudit.store.reconciling import Origin
from diceaudit.store.sessions import SeriesRecord, name_sessions
from diceaudit.store.sources import WAITING, Problem

_WITH_RECORD = STORED.append(pa.field("record", pa.int64()))
STORED_COLUMNS = ", ".join(STORED.names)
FIRST_MOVED = 1 << 62
"""Stored games that change their id are numbered from here, above every record that was read."""


def settle_ids(connection: DuckDBPyConnection, origins: Mapping[int, Origin]) -> list[Problem]:
    """Returns the records that repeat other games in part, and so cannot be given an id."""
    ((records, named, seatless, stored),) = connection.execute(_CENSUS).fetchall()
    # Each query costs milliseconds to plan, which is most of a small run.
    connection.execute((_NAME_APART if named else _NONE_RENAMED) + _INCOMING).fetchall()
    if not records or (records == 1 and not seatless and not stored):
        return []
    repeats = _name_sessions(connection, origins) if seatless else []
    problems = _leave_out(connection, [*repeats, *find_repeats(connection)], origins)
    if find_aliases(connection):
        connection.execute(_RENAME).fetchall()
    return problems


def _name_sessions(connection: DuckDBPyConnection, origins: Mapping[int, Origin]) -> list[Repeat]:
    batches = stream_games(connection, _SEATLESS, schema=_WITH_RECORD)
    naming = name_sessions(
        SeriesRecord(game, row["record"], row["source_id"], origins[row["source_id"]].apart)
        for batch in batches
        for game, row in zip(
            from_table(batch), batch.select(["record", "source_id"]).to_pylist(), strict=True
        )
    )
    if naming.renamed:
        columns = {
            "game_id": [series.game.game_id for series, _ in naming.renamed],
            "record": pa.array([series.record for series, _ in naming.renamed], pa.int64()),
            "target": [target for _, target in naming.renamed],
        }
        connection.register("new_ids", pa.table(columns))
        connection.execute(_RENAME_SERIES).fetchall()
    add_joins(connection, [Join(to, SESSION, origins[s.source_id].name) for s, to in naming.copies])
    return naming.repeats


def _leave_out(
    connection: DuckDBPyConnection, repeats: Sequence[Repeat], origins: Mapping[int, Origin]
) -> list[Problem]:
    problems = []
    for game_id, source_id, of, covered, rolls in repeats:
        if covered == rolls:
            name = origins[source_id].name
            add_joins(connection, [Join(other, REPEAT, name, game_id) for other in of])
            continue
        reason = (
            f"The first {covered:,} rolls here are the games {of[0]!r} to {of[-1]!r} again, "
            "and the rest cannot be told into games. Give the file a game_id column. "
            "If it is a chat log, save it with its dates."
        )
        problems.append(Problem(source_id, "conflict", WAITING, game_id, "", reason))
    if repeats:
        ids = pa.table({"game_id": [repeat.game_id for repeat in repeats]})
        connection.register("repeats", ids)
        connection.execute(_LEAVE_OUT).fetchall()
    return problems


_CENSUS = """
SELECT count(*), bool_or(named_after_file), bool_or(seatless AND NOT failed),
    (SELECT count(*) FROM games) + (SELECT count(*) FROM joined)
FROM keys
"""
_NONE_RENAMED = "CREATE TEMP TABLE renamed (record BIGINT, longer VARCHAR);"

# A file that is one game is not the game of the same name from some other file.
_NAME_APART = """
CREATE TEMP TABLE renamed AS
WITH named AS MATERIALIZED (
    SELECT game_id, record, rank, name, hash(totals) AS rolls,
        CASE WHEN name = game_id THEN label ELSE name || '/' || game_id END AS longer
    FROM parts JOIN origins USING (source_id)
    WHERE named_after_file AND NOT seatless AND NOT failed
), holders AS (
    SELECT game_id, -2 AS rank, name, hash(totals) AS rolls, named_after_file
    FROM games SEMI JOIN named USING (game_id) ANTI JOIN dropped USING (game_id)
        JOIN origins USING (source_id)
    UNION ALL
    SELECT game_id, -1, NULL, NULL, false FROM keys SEMI JOIN named USING (game_id)
    WHERE NOT named_after_file AND NOT failed
    UNION ALL
    SELECT game_id, rank, name, rolls, true FROM named
), holder AS (SELECT DISTINCT ON (game_id) * FROM holders ORDER BY game_id, rank)
SELECT record, longer FROM named JOIN holder USING (game_id)
WHERE named.rolls IS DISTINCT FROM holder.rolls
    AND (NOT holder.named_after_file OR named.name != holder.name);

UPDATE keys SET game_id = longer FROM renamed WHERE keys.record = renamed.record;
"""

# A stored game whose id gives way to another leaves, and comes in again as a record in `moved`.
_INCOMING = f"""
CREATE TEMP TABLE moved AS
SELECT {STORED_COLUMNS}, -2 AS part, 0::BIGINT AS record FROM games LIMIT 0;
CREATE TEMP TABLE left_out (record BIGINT);

CREATE TEMP VIEW incoming AS
SELECT {STORED_COLUMNS}, part, record FROM (
    SELECT parts.* REPLACE (coalesce(longer, game_id) AS game_id)
    FROM parts LEFT JOIN renamed USING (record) ANTI JOIN left_out USING (record)
    WHERE source_id IN (SELECT source_id FROM origins WHERE NOT failed)
) UNION ALL FROM moved;

CREATE TEMP VIEW everyone AS FROM (
    SELECT {STORED_COLUMNS}, true AS is_stored FROM games ANTI JOIN dropped USING (game_id)
    UNION ALL SELECT {STORED_COLUMNS}, false FROM incoming
) JOIN origins USING (source_id);
"""

_LEAVE_OUT = """
INSERT INTO left_out SELECT record FROM keys SEMI JOIN repeats USING (game_id);
UPDATE keys SET failed = true, unusable = true WHERE record IN (FROM left_out);
INSERT INTO dropped
SELECT game_id, true FROM games SEMI JOIN repeats USING (game_id) ANTI JOIN dropped USING (game_id);
"""

_MOVE = f"""
INSERT INTO moved
SELECT {STORED_COLUMNS.replace("game_id", "target")}, -2,
    {FIRST_MOVED} + (SELECT count(*) FROM moved) + row_number() OVER ()
FROM games JOIN {{ids}} USING (game_id) ANTI JOIN dropped USING (game_id);
INSERT INTO dropped
SELECT game_id, true FROM games SEMI JOIN {{ids}} USING (game_id) ANTI JOIN dropped USING (game_id);
INSERT INTO keys
SELECT game_id, part, record, source_id, named_after_file, seatless, false, true
FROM moved ANTI JOIN keys USING (record);
"""

_RENAME = f"""
UPDATE joined SET game_id = target FROM aliases WHERE joined.game_id = aliases.game_id;
INSERT INTO joined BY NAME
SELECT target AS game_id, '{ALIAS}' AS how, name AS source, game_id AS other_id
FROM everyone JOIN aliases USING (game_id);

DELETE FROM renamed WHERE record IN (SELECT record FROM keys SEMI JOIN aliases USING (game_id));
INSERT INTO renamed SELECT record, target FROM keys JOIN aliases USING (game_id);
UPDATE keys SET game_id = target FROM aliases WHERE keys.game_id = aliases.game_id;

{_MOVE.format(ids="aliases")}"""

_SEATLESS = f"""
SELECT {STORED_COLUMNS}, NULL::BIGINT AS record FROM games ANTI JOIN dropped USING (game_id)
    SEMI JOIN origins USING (source_id) WHERE seatless AND rolls > 0
UNION ALL SELECT {STORED_COLUMNS}, record FROM incoming WHERE seatless AND rolls > 0
ORDER BY record NULLS FIRST, game_id
"""

_RENAME_SERIES = f"""
INSERT INTO renamed SELECT record, target FROM new_ids WHERE record IS NOT NULL;
UPDATE keys SET game_id = target FROM new_ids WHERE keys.record = new_ids.record;
{_MOVE.format(ids="(FROM new_ids WHERE record IS NULL)")}"""
