"""What a ticket looks up. Each query reads few columns, so that a large store stays quick."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from diceaudit.rolls.chosen import random_rolls
from diceaudit.rolls.event_die import IS_SERIES
from diceaudit.store.games import fetch_games

SUGGESTIONS = 3
ALIKE = 0.8


class GameSelection(NamedTuple):
    games: pa.Table
    """Only the columns that say what was rolled, and by which seat."""
    partial: bool


class RuleUse(NamedTuple):
    rule: str
    seatless: bool
    games: int
    rolls: int


def count_by_rule(connection: DuckDBPyConnection) -> dict[str, int]:
    query = "SELECT rule, count(*) FROM games WHERE rule IS NOT NULL GROUP BY rule ORDER BY rule"
    return dict(connection.sql(query).fetchall())


def stored_rule(connection: DuckDBPyConnection, game_id: str) -> str | None:
    found = connection.sql("SELECT max(rule) FROM games WHERE game_id = ?", params=[game_id])
    return found.fetchall()[0][0]


def near_game_ids(connection: DuckDBPyConnection, typed: str) -> list[str]:
    return _nearest(connection, "SELECT game_id AS id FROM games", typed)


def near_player_ids(connection: DuckDBPyConnection, typed: str) -> list[str]:
    return _nearest(connection, "SELECT DISTINCT unnest(player_ids) AS id FROM games", typed)


def _nearest(connection: DuckDBPyConnection, ids: str, typed: str) -> list[str]:
    """An id that holds the typed text, or is held in it as in a pasted link, comes first."""
    found = connection.sql(
        f"""
        SELECT id FROM (
            SELECT id, lower(id) AS folded, contains(folded, $typed)
                OR (length(id) > 3 AND contains($typed, folded)) AS holds
            FROM ({ids})
        )
        WHERE holds OR jaro_winkler_similarity(folded, $typed) >= {ALIKE}
        ORDER BY holds DESC, levenshtein(folded, $typed), id LIMIT {SUGGESTIONS}
        """,
        params={"typed": typed.strip().lower()[:200]},
    )
    return [found_id for (found_id,) in found.fetchall()]


def account_of(connection: DuckDBPyConnection, player: str) -> str:
    """The id of the only player who goes by this name, unless it is an id itself."""
    found = connection.sql(
        """
        SELECT DISTINCT id FROM (
            SELECT unnest(player_ids) AS id, unnest(player_names) AS name FROM games
            WHERE seatless
        ) WHERE $player IN (id, name)
        """,
        params={"player": player},
    ).fetchall()
    return found[0][0] if len(found) == 1 else player


def rules_played_by(connection: DuckDBPyConnection, player: str) -> list[RuleUse]:
    found = connection.sql(
        f"""
        SELECT rule, bool_and(seatless), count(*), sum(rolls)::BIGINT FROM games
        WHERE list_contains(player_ids, ?) AND rule IS NOT NULL AND rolls > 0 AND NOT {IS_SERIES}
        GROUP BY rule ORDER BY count(*) DESC, rule
        """,
        params=[player],
    )
    return [RuleUse(*row) for row in found.fetchall()]


def kinds_in_session(
    connection: DuckDBPyConnection, session: str, player: str | None
) -> dict[str, RuleUse]:
    """By game id. With a player, only the kinds of dice that they rolled."""
    found = connection.sql(
        """
        SELECT game_id, rule, true, 1, rolls FROM games
        WHERE seatless AND starts_with(game_id, $session || '/') AND rule IS NOT NULL
            AND ($player IS NULL OR list_contains(player_ids, $player))
        ORDER BY rolls DESC, game_id
        """,
        params={"session": session, "player": player},
    )
    return {game_id: RuleUse(*use) for game_id, *use in found.fetchall()}


def latest_games_of(
    connection: DuckDBPyConnection, player: str, rules: Sequence[str], most_rolls: int
) -> GameSelection:
    """The player's games under those rules, with all their columns. The latest always counts."""
    found = connection.sql(
        f"""
        SELECT game_id, sum(rolls) OVER latest <= $most OR row_number() OVER latest = 1 FROM games
        WHERE list_contains(player_ids, $player) AND list_contains($rules, rule) AND rolls > 0
            AND NOT {IS_SERIES}
        WINDOW latest AS (ORDER BY started_at DESC NULLS LAST, game_id DESC)
        """,
        params={"player": player, "rules": list(rules), "most": most_rolls},
    ).fetchall()
    ids = [game_id for game_id, fits in found if fits]
    return GameSelection(fetch_games(connection, ids), len(ids) < len(found))


def sample_of_rule(connection: DuckDBPyConnection, rule: str, one_in: int) -> GameSelection:
    """Games of the rule, chosen by a hash of their ids: that ignores their dice and their order."""
    games = connection.sql(
        """
        SELECT game_id, totals, seats, indexes, ordered, starts_midway, seatless, chosen, skipped
        FROM games WHERE rule = ? AND hash(game_id) % ?::UBIGINT = 0
        """,
        params=[rule, one_in],
    ).to_arrow_table()
    return GameSelection(random_rolls(games), one_in > 1)


def games_opening_with(connection: DuckDBPyConnection, totals: Sequence[int]) -> list[str]:
    opening = bytes(totals)
    found = connection.sql(
        f"""
        SELECT game_id FROM games WHERE totals >= ? AND totals < ? AND ordered
        ORDER BY game_id LIMIT {SUGGESTIONS}
        """,
        params=[opening, opening + b"\xff\xff"],
    )
    return [game_id for (game_id,) in found.fetchall()]
