"""What the audit asks of the store about one cohort. No answer depends on the order of loading."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyConnection, DuckDBPyRelation

from diceaudit.rolls.arrays import UNDATED
from diceaudit.rolls.chosen import random_rolls
from diceaudit.rolls.event_die import SUFFIX
from diceaudit.rolls.games import GAMES
from diceaudit.rolls.schema import SEEDS
from diceaudit.store.games import BATCH_GAMES

END_OF_TIME = 2**31 - 1

_COHORT = "rule = $rule AND day BETWEEN $first AND $last"
_AS_BEGUN = "day, started_at, game_id"
_DICE_COLUMNS = ", ".join(
    name
    if name not in ("player_ids", "player_names", "facts", "positions", "lines", *SEEDS)
    else f"if(false, {name}, NULL) AS {name}"
    for name in GAMES.names
)


def stored_rules(connection: DuckDBPyConnection) -> list[str]:
    rows = connection.sql("SELECT DISTINCT rule FROM day_sums ORDER BY rule").fetchall()
    return [rule for (rule,) in rows]


def rules_of_mixed_logs(connection: DuckDBPyConnection) -> list[str]:
    """Those of sessions that name their own dice, by when each was first rolled, then by name."""
    rows = connection.sql(
        """
        SELECT rule FROM games WHERE seatless AND mode IS NOT NULL AND rule IS NOT NULL
        GROUP BY rule ORDER BY min(day), min(started_at), rule"""
    ).fetchall()
    return [rule for (rule,) in rows]


@dataclass(frozen=True)
class CohortGames:
    """Games come back without their chosen rolls, or the columns that say who played."""

    connection: DuckDBPyConnection
    rule: str
    first_day: int = UNDATED
    last_day: int = END_OF_TIME
    only_days: tuple[int, ...] = ()
    """All, if none."""

    @property
    def _on_those_days(self) -> str:
        days = self.only_days
        return f"day BETWEEN {min(days)} AND {max(days)} AND day IN {days}" if days else "true"

    def query(self, sql: str, **parameters: Any) -> DuckDBPyRelation:
        """SQL in which `{cohort}` is the condition on `rule` and `day`."""
        cohort = {"rule": self.rule, "first": int(self.first_day), "last": int(self.last_day)}
        condition = f"{_COHORT} AND {self._on_those_days}"
        return self.connection.sql(sql.format(cohort=condition), params=cohort | parameters)

    @contextmanager
    def seeing(self, **tables: pa.Table) -> Iterator[None]:
        """Lets queries read these tables by name."""
        for name, table in tables.items():
            self.connection.register(name, table)
        yield
        for name in tables:
            self.connection.unregister(name)

    def whole_games(
        self, condition: str, order: str, columns: str = _DICE_COLUMNS, **parameters: Any
    ) -> pa.Table:
        """As played. Arrow sorts them, as DuckDB would make several copies of a long game."""
        keys = {f"key{place}": sql for place, sql in enumerate(order.split(", "))}
        selected = ", ".join([columns, *(f"{sql} AS {name}" for name, sql in keys.items())])
        sql = f"SELECT {selected} FROM games WHERE {{cohort}} AND {condition}"
        games = self.query(sql, **parameters).to_arrow_table()
        games = games.sort_by([(name, "ascending") for name in keys]) if len(games) > 1 else games
        return games.select(GAMES.names).cast(GAMES)

    def _games(self, condition: str, order: str, **parameters: Any) -> pa.Table:
        return random_rolls(self.whole_games(condition, order, **parameters))

    def assumed_games(self) -> int:
        counted = self.query("SELECT count(*) FROM games WHERE {cohort} AND rule_assumed")
        return int(counted.fetchall()[0][0])

    def modes(self) -> list[str | None]:
        """What the records call their rule; None for those that do not say."""
        found = self.query("SELECT DISTINCT mode FROM games WHERE {cohort} ORDER BY mode")
        return [mode for (mode,) in found.fetchall()]

    def any_hand_kept(self) -> bool:
        return bool(self.query("FROM games WHERE {cohort} AND hand_kept LIMIT 1").fetchall())

    def any_event_die(self) -> bool:
        series = "SELECT game_id FROM games WHERE ends_with(game_id, $suffix)"
        sql = f"SELECT 1 FROM games WHERE {{cohort}} AND game_id || $suffix IN ({series}) LIMIT 1"
        return bool(self.query(sql, suffix=SUFFIX).fetchall())

    def any_read_as(self, formats: list[str]) -> bool:
        sql = "FROM games WHERE {cohort} AND list_contains($formats, format) LIMIT 1"
        return bool(self.query(sql, formats=formats).fetchall())

    def named(self, ids: Iterable[str]) -> pa.Table:
        return self._games("game_id IN (SELECT unnest($ids::VARCHAR[]))", "game_id", ids=list(ids))

    def sample(self, games: int) -> pa.Table:
        """Chosen by a hash of the id, and in its order, so that any first part is a sample too."""
        chosen = "SELECT game_id FROM games WHERE {cohort} ORDER BY md5(game_id) LIMIT $games"
        return self._games(f"game_id IN ({chosen})", "md5(game_id)", games=games)

    def first_timed_games(self, each_day: int) -> pa.Table:
        """Each day's earliest games whose rolls have times, in order of start."""
        chosen = f"""
            SELECT unnest(arg_min(game_id, (started_at, game_id), {each_day:d})) FROM games
            WHERE {{cohort}} AND seconds IS NOT NULL AND started_at IS NOT NULL GROUP BY day"""
        return self._games(f"game_id IN ({chosen})", "started_at, game_id")

    def longer_than(self, rolls: int, games: int, most_rolls: int) -> list[str]:
        """The ids of the first such `games`, until they hold `most_rolls`."""
        found = self.query(
            f"""
            SELECT game_id FROM games WHERE {{cohort}} AND ordered AND rolls > $rolls
            QUALIFY sum(rolls) OVER (ORDER BY {_AS_BEGUN}) - rolls < $most
            ORDER BY {_AS_BEGUN} LIMIT $games""",
            rolls=rolls,
            most=most_rolls,
            games=games,
        )
        return [game_id for (game_id,) in found.fetchall()]

    def as_begun(self, ids: Iterable[str]) -> pa.Table:
        return self._games("game_id IN (SELECT unnest($ids::VARCHAR[]))", _AS_BEGUN, ids=list(ids))

    def without_faces(self) -> Iterator[pa.Table]:
        """Every game's totals and seats."""
        columns = (
            "game_id, started_at, completed, starts_midway, ordered, players, "
            "totals, seats, indexes, seatless, chosen, skipped"
        )
        return map(random_rolls, self.streamed(columns))

    def streamed(self, columns: str, table: str = "games") -> Iterator[pa.Table]:
        """The cohort's rows, in no order. The connection is busy meanwhile."""
        # A relation with parameters is materialised, so the cohort is given as a filter instead.
        day, rule = ColumnExpression("day"), ColumnExpression("rule")
        cohort = (day >= int(self.first_day)) & (day <= int(self.last_day))
        rows = self.connection.sql(f"FROM {table} WHERE {self._on_those_days}")
        rows = rows.filter(cohort & (rule == ConstantExpression(self.rule)))
        for batch in rows.project(columns).arrow(BATCH_GAMES):
            yield pa.Table.from_batches([batch])
