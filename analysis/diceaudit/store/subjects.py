"""What the audit asks of the store about groups and players.

A *subject* is one value of a fact, or one player. Subjects rank by their first day, then by name,
and that fixes their share of the false-alarm budget.
"""

from typing import NamedTuple

import pyarrow as pa

from diceaudit.rolls.games import GAMES
from diceaudit.store.cohort import CohortGames
from diceaudit.tallies.groups import EVENT_SUMS


class Group(NamedTuple):
    fact: str
    value: str
    fact_rank: int
    value_rank: int


class FactSize(NamedTuple):
    fact: str
    values: int
    rolls: int


class Player(NamedTuple):
    player: str
    rank: int


# A game that is taken back out leaves negative rows, so a day counts only while it has trials.
_VALUES = """
    SELECT fact, value, min(day) AS first_day, sum(trials) AS trials
    FROM (
        SELECT fact, value, day, sum(trials) AS trials FROM group_sums WHERE {cohort}
        GROUP BY ALL HAVING sum(trials) > 0
    ) GROUP BY ALL"""


def fact_sizes(cohort: CohortGames) -> list[FactSize]:
    sql = f"SELECT fact, count(*), sum(trials) FROM ({_VALUES}) GROUP BY fact ORDER BY fact"
    return [FactSize(*row) for row in cohort.query(sql).fetchall()]


def largest_groups(cohort: CohortGames, facts: list[str], most: int) -> list[Group]:
    """Each fact's largest value, then each one's second largest, and so on up to `most`."""
    rows = cohort.query(
        f"""
        SELECT fact, value,
            dense_rank() OVER (ORDER BY fact_day, fact),
            row_number() OVER (PARTITION BY fact ORDER BY first_day, value)
        FROM (SELECT *, min(first_day) OVER (PARTITION BY fact) AS fact_day FROM ({_VALUES}))
        WHERE fact IN (SELECT unnest($facts::VARCHAR[]))
        ORDER BY row_number() OVER (PARTITION BY fact ORDER BY trials DESC, value), fact LIMIT $most
        """,
        facts=facts,
        most=most,
    ).fetchall()
    return sorted(Group(*row) for row in rows)


def group_rows(cohort: CohortGames, groups: list[Group]) -> pa.Table:
    """`subject` (a place in `groups`), `day` and `cells`. One day may have several rows."""
    return cohort.query(
        """
        SELECT subject, day, cells FROM group_sums JOIN (
            SELECT unnest($facts::VARCHAR[]) AS fact, unnest($values::VARCHAR[]) AS value,
                unnest(range(len($facts::VARCHAR[]))) AS subject
        ) USING (fact, value) WHERE {cohort}""",
        facts=[group.fact for group in groups],
        values=[group.value for group in groups],
    ).to_arrow_table()


_PLAYER_KEY = "(hash(player) >> 1)::BIGINT AS key"


def ranked_players(cohort: CohortGames) -> pa.Table:
    """Each `player`, by rank, with a whole-number `key` that is cheaper to carry about."""
    return cohort.query(
        f"""
        SELECT player, {_PLAYER_KEY} FROM player_sums WHERE {{cohort}}
        GROUP BY player ORDER BY min(day), player"""
    ).to_arrow_table()


def player_spell(cohort: CohortGames) -> pa.Table:
    """`key`, `day` and the `EVENT_SUMS` of every seat of every game, in no order."""
    sql = f"SELECT {_PLAYER_KEY}, day, {', '.join(EVENT_SUMS)} FROM player_sums WHERE {{cohort}}"
    return cohort.query(sql).to_arrow_table()


def player_rows(cohort: CohortGames, players: list[Player]) -> pa.Table:
    """As `group_rows`, with the `EVENT_SUMS` as cells."""
    return cohort.query(
        f"""
        SELECT list_position($ids::VARCHAR[], player) - 1 AS subject, day,
            [{", ".join(EVENT_SUMS)}] AS cells
        FROM player_sums WHERE {{cohort}} AND player IN (SELECT unnest($ids::VARCHAR[]))""",
        ids=[player.player for player in players],
    ).to_arrow_table()


def sample_with_facts(cohort: CohortGames, games: int, *, recorded_only: bool) -> pa.Table:
    """Games chosen by a hash of the id, with their players and facts."""
    columns = ", ".join(
        name if name != "positions" else "NULL::BLOB AS positions" for name in GAMES.names
    )
    chosen = f"""
        SELECT game_id FROM games WHERE {{cohort}} {"AND facts IS NOT NULL" * recorded_only}
        ORDER BY md5(game_id) LIMIT $games"""
    sql = f"SELECT {columns} FROM games WHERE {{cohort}} AND game_id IN ({chosen}) ORDER BY game_id"
    return cohort.query(sql, games=games).to_arrow_table().cast(GAMES)
