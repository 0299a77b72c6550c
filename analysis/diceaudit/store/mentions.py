"""Which of the words of a complaint name something in the store."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection


def games_named(connection: DuckDBPyConnection, words: Sequence[str]) -> list[str]:
    """The ids that are among these words, which are in small letters."""
    found = connection.sql(
        """
        SELECT game_id FROM games
        WHERE lower(game_id) IN (SELECT unnest(?::VARCHAR[])) ORDER BY 1
        """,
        params=[list(words)],
    )
    return [game_id for (game_id,) in found.fetchall()]


def players_named(connection: DuckDBPyConnection, words: Sequence[str]) -> list[str]:
    """The same for players' ids, and the names that they go by in sessions."""
    found = connection.sql(
        """
        SELECT DISTINCT name FROM (
            SELECT unnest(player_ids) AS name FROM games
            UNION ALL SELECT unnest(player_names) FROM games WHERE seatless
        ) WHERE lower(name) IN (SELECT unnest(?::VARCHAR[])) ORDER BY 1
        """,
        params=[list(words)],
    )
    return [name for (name,) in found.fetchall()]


def any_game(connection: DuckDBPyConnection) -> str | None:
    found = connection.sql("SELECT min(game_id) FROM games WHERE rule IS NOT NULL AND rolls < 200")
    return found.fetchall()[0][0]
