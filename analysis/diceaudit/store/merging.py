"""Compares newly read records with the store, which stays read-only, in bounded memory.

Most records are of new games, or are the same as the stored one. Both are told from narrow
tables of keys, so that only games whose records differ are ever handled one at a time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from diceaudit.rolls.event_die import IS_SERIES
from diceaudit.rolls.games import GAMES
from diceaudit.store.connection import count_rows, view_parquet
from diceaudit.store.games import STORED, stored_among, stream_games
from diceaudit.store.identifying import FIRST_MOVED, STORED_COLUMNS, settle_ids
from diceaudit.store.joins import ALIAS, NOTE, PIECE, REPEAT, Join, add_joins
from diceaudit.store.reconciling import Origin, preference

_WITH_IS_STORED = STORED.append(pa.field("is_stored", pa.bool_()))
_AS_THEY_ARE = [name for name in GAMES.names if name not in ("first_line", "lines", "started_at")]
# Parquet has no timestamps in seconds, and equal times of different types hash differently.
_DIGEST = f"hash({', '.join(_AS_THEY_ARE)}, started_at::TIMESTAMP, given_rule)"


@dataclass(frozen=True)
class Withdrawal:
    """A source that was read again in another way, so that its games give way to the new ones."""

    source_id: int
    shared_too: bool
    only_repeated: bool = False
    """Its file has changed as well, so the games that the file has lost must stay."""


class Comparison:
    """`parts` are Parquet files of `STORED` rows, each with its `part` and its `record` number."""

    def __init__(
        self,
        connection: DuckDBPyConnection,
        parts: Sequence[Path],
        origins: Mapping[int, Origin],
        failed: Sequence[int],
        withdrawals: Sequence[Withdrawal],
    ) -> None:
        self._connection = connection
        self._run("SET preserve_insertion_order = false")
        self._register_sources(origins, failed, withdrawals)
        if parts:
            view_parquet(connection, "parts", parts)
        else:
            schema = STORED.append(pa.field("part", pa.int32()))
            connection.register("parts", schema.append(pa.field("record", "int64")).empty_table())
        self._run(_PREPARE)
        self.problems = settle_ids(connection, origins)
        """Those that no one game's records show."""
        self._run(_CONTEST)
        self._run(f"CREATE TEMP VIEW held_games AS {stored_among(connection, 'held')}")
        self._run(_GROUP + ("" if self._count("contested") else "LIMIT 0"))

    def clean_parts(self) -> set[int]:
        """The parts that hold only new games, all to be audited, and so can be used as they are."""
        rows = self._connection.sql(
            """
            SELECT part FROM keys GROUP BY part HAVING NOT bool_or(
                unusable OR game_id IN (FROM contested) OR record IN (SELECT record FROM renamed)
            )
            """
        ).fetchall()
        return {part for (part,) in rows}

    def other_new_games(self, clean: Iterable[int]) -> Iterator[pa.Table]:
        """Games outside the clean parts that are not stored and whose records are all alike."""
        skipped = ", ".join(str(int(part)) for part in [-1, *clean])
        if not self._count(f"keys WHERE part NOT IN ({skipped}) AND game_id NOT IN (FROM held)"):
            return iter(())
        return stream_games(
            self._connection,
            f"""
            SELECT incoming.* REPLACE (coalesce(groups.shared, false) AS shared)
            FROM incoming LEFT JOIN groups USING (game_id)
            WHERE part NOT IN ({skipped})
                AND (alike IS NULL OR alike AND NOT is_stored AND record = best_record)
            """,
        )

    def differing_records(self) -> Iterator[pa.Table]:
        """By game: the stored record, if any, then the new ones; `is_stored` says which."""
        if not self._count("groups WHERE NOT alike"):
            return iter(())
        return stream_games(self._connection, _DIFFERING, schema=_WITH_IS_STORED)

    def restatements(self) -> pa.RecordBatchReader | None:
        """New provenance for stored games that were seen again, unchanged, if there are any."""
        if not self._count("groups WHERE alike AND is_stored"):
            return None
        return self._connection.sql(_RESTATED).arrow()

    def joins_of_differing(self) -> dict[str, list[Join]]:
        """Takes them out, to be given back as they are once the games are reconciled."""
        rows = self._connection.execute(
            f"""
            DELETE FROM joined WHERE how NOT IN ('{ALIAS}', '{REPEAT}')
                AND game_id IN (SELECT game_id FROM groups WHERE NOT alike) RETURNING *
            """
        )
        joins = defaultdict(list)
        for row in rows.fetchall():
            joins[row[0]].append(Join(*row))
        return joins

    def add_joins(self, joins: Sequence[Join]) -> None:
        add_joins(self._connection, joins)

    def changed_joins(self) -> pa.RecordBatchReader | None:
        """All of them, unless they are the stored ones."""
        changed = "((FROM joined EXCEPT FROM joins) UNION ALL (FROM joins EXCEPT FROM joined))"
        return (
            self._connection.sql("SELECT DISTINCT * FROM joined").arrow()
            if self._count(changed)
            else None
        )

    def notes(self) -> list[str]:
        rows = self._connection.sql(f"SELECT {NOTE} FROM joined GROUP BY how ORDER BY how")
        return [note for (note,) in rows.fetchall()]

    def as_first_read(self, parts: Sequence[Path]) -> Iterator[pa.Table]:
        """The merged games in these parts, each in the place of its first record."""
        view_parquet(self._connection, "merged", parts)
        self._run("SET preserve_insertion_order = true")
        query = """
            FROM merged JOIN (SELECT game_id, min(record) AS place FROM keys GROUP BY ALL)
            USING (game_id) ORDER BY place
        """
        return stream_games(self._connection, query, schema=GAMES)

    def count_new(self) -> int:
        return self._count(
            "(SELECT game_id FROM keys WHERE NOT failed EXCEPT SELECT game_id FROM moved) "
            f"ANTI JOIN games USING (game_id) WHERE NOT {IS_SERIES}"
        )

    def count_seen_again(self) -> int:
        return self._count(f"groups WHERE alike AND is_stored AND NOT {IS_SERIES}")

    def drop(self, game_ids: Sequence[str], retract: bool = True) -> None:
        """Marks stored games as leaving. Those that come back with the same score keep it."""
        if game_ids:
            self._connection.register("leaving", pa.table({"game_id": game_ids}))
            self._run(f"INSERT INTO dropped SELECT game_id, {retract} FROM leaving")

    def absent_games(
        self, source_id: int, whole: bool, problems: Sequence[Path]
    ) -> dict[str, bool]:
        """The games that only this source has shown, and that it has not given this time.

        Each is true if it has been set aside. The others are listed only if the source is `whole`.
        """
        view_parquet(self._connection, "found", problems)
        return dict(self._connection.execute(_ABSENT, [source_id, whole]).fetchall())

    def former_ids(self, source_id: int, prefix: str) -> list[str]:
        """The stored games that this source now gives with the prefix, or now without it."""
        rows = self._connection.execute(_FORMER, [source_id, prefix]).fetchall()
        return [game_id for (game_id,) in rows]

    def dropped_ids(self) -> pa.RecordBatchReader:
        return self._connection.sql("SELECT game_id FROM dropped").arrow()

    def retracted_games(self) -> Iterator[pa.Table]:
        if not self._count("dropped WHERE retract"):
            return iter(())
        query = stored_among(self._connection, "(FROM dropped WHERE retract)")
        return stream_games(self._connection, query)

    def remaining_games(self) -> Iterator[pa.Table]:
        return stream_games(self._connection, "FROM games ANTI JOIN dropped USING (game_id)")

    def given_rules(self) -> set[str]:
        """Each `--rule` that stored games rely on."""
        rows = self._connection.sql(
            "SELECT DISTINCT given_rule FROM games WHERE mode IS NULL AND given_rule IS NOT NULL"
        ).fetchall()
        return {rule for (rule,) in rows}

    def _register_sources(
        self,
        origins: Mapping[int, Origin],
        failed: Sequence[int],
        withdrawals: Sequence[Withdrawal],
    ) -> None:
        ids = sorted(origins, key=lambda source_id: preference(origins[source_id]))
        unread, withdrawn = set(failed), {each.source_id: each.shared_too for each in withdrawals}
        partly = {each.source_id for each in withdrawals if each.only_repeated}
        columns = {
            "source_id": pa.array(ids, pa.int32()),
            "rank": pa.array(range(len(ids)), pa.int64()),
            "label": pa.array([origins[each].label for each in ids], pa.string()),
            "name": pa.array([origins[each].name for each in ids], pa.string()),
            "superseded": pa.array([origins[each].superseded for each in ids], pa.bool_()),
            "several": pa.array([origins[each].several for each in ids], pa.bool_()),
            "apart": pa.array([origins[each].apart for each in ids], pa.bool_()),
            "failed": pa.array([each in unread for each in ids], pa.bool_()),
            "withdraws_shared": pa.array([withdrawn.get(each) for each in ids], pa.bool_()),
            "only_repeated": pa.array([each in partly for each in ids], pa.bool_()),
        }
        self._connection.register("origins", pa.table(columns))

    def _run(self, script: str) -> None:
        self._connection.execute(script).fetchall()

    def _count(self, rows: str) -> int:
        return count_rows(self._connection, rows)


_PREPARE = f"""
CREATE TEMP TABLE keys AS
SELECT game_id, part, record, source_id, named_after_file, seatless, failed,
    failed OR rule IS NULL AS unusable
FROM parts JOIN origins USING (source_id);

CREATE TEMP TABLE dropped AS
SELECT game_id, true AS retract FROM games JOIN origins USING (source_id)
WHERE withdraws_shared IS NOT NULL AND (withdraws_shared OR NOT shared)
    AND (NOT only_repeated OR game_id IN (SELECT game_id FROM keys WHERE NOT failed));

CREATE TEMP TABLE joined AS FROM joins ANTI JOIN dropped USING (game_id)
WHERE how = '{PIECE}' OR source IS NULL
    OR source NOT IN (SELECT name FROM origins WHERE withdraws_shared);
"""

_CONTEST = """
CREATE TEMP TABLE held AS
SELECT game_id FROM games ANTI JOIN dropped USING (game_id)
WHERE game_id IN (SELECT game_id FROM keys WHERE NOT failed);

CREATE TEMP TABLE contested AS
SELECT game_id FROM keys WHERE NOT failed GROUP BY game_id HAVING count(*) > 1 UNION FROM held;
"""

_GROUP = f"""
CREATE TEMP TABLE groups AS
SELECT
    game_id,
    min(digest) = max(digest) AS alike,
    bool_or(record IS NULL) AS is_stored,
    arg_min_null(record, rank * 2 + (record IS NOT NULL)::INTEGER) AS best_record,
    arg_min(source_id, rank) AS best_source,
    arg_max(given_rule, CASE WHEN record IS NULL THEN -1 ELSE rank END) AS given_rule,
    coalesce(
        bool_or(shared)
        OR min(rank) FILTER (NOT superseded) != max(rank) FILTER (NOT superseded), false
    ) AS shared
FROM (
    SELECT game_id, NULL AS record, source_id, shared, given_rule, {_DIGEST} AS digest
    FROM held_games
    UNION ALL
    SELECT game_id, record, source_id, shared, given_rule, {_DIGEST}
    FROM incoming SEMI JOIN contested USING (game_id)
) JOIN origins USING (source_id)
GROUP BY game_id
"""

_DIFFERING = f"""
WITH differing AS (SELECT game_id, given_rule AS latest_rule FROM groups WHERE NOT alike)
SELECT * REPLACE (latest_rule AS given_rule), record < 0 AS is_stored FROM (
    SELECT *, -1 AS record FROM held_games
    UNION ALL BY NAME
    SELECT {STORED_COLUMNS}, record FROM incoming
) JOIN differing USING (game_id) JOIN origins USING (source_id)
ORDER BY game_id, record >= 0, record < {FIRST_MOVED}, rank, record
"""

_ABSENT = """
SELECT game_id, game_id IN (SELECT game_id FROM found WHERE source_id = $1 AND kind = 'rejected')
    AS is_rejected
FROM games ANTI JOIN keys USING (game_id) ANTI JOIN dropped USING (game_id)
WHERE source_id = $1 AND NOT shared AND ($2 OR is_rejected)
"""

_FORMER = """
WITH given AS (SELECT game_id FROM keys WHERE source_id = $1)
SELECT game_id FROM games ANTI JOIN keys USING (game_id) ANTI JOIN dropped USING (game_id)
WHERE source_id = $1
    AND ($2 || game_id IN (FROM given) OR game_id IN (SELECT $2 || game_id FROM given))
"""

_RESTATED = """
SELECT game_id, best_source AS source_id, shared, NULL::BIGINT AS first_line, NULL::BLOB AS lines,
    false AS moved
FROM groups WHERE alike AND is_stored AND best_record IS NULL
UNION ALL
SELECT groups.game_id, best_source, groups.shared, first_line, lines, true
FROM incoming JOIN (FROM groups WHERE alike AND is_stored) AS groups ON record = best_record
"""
