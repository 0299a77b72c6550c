"""Finds the stored games that share a key."""

from diceaudit.store.cohort import CohortGames

KEYS_AT_ONCE = 2_000_000
MAX_SHARED_KEYS = 20_000
MAX_TWIN_PAIRS = 3_000


def twin_candidates(games: CohortGames) -> tuple[list[tuple[str, str]], bool]:
    """(later, earlier) pairs of games that share a key, and whether some were left out."""
    ((count,),) = games.query(
        "SELECT coalesce(sum(len(keys)), 0) FROM stretch_keys WHERE {cohort}"
    ).fetchall()
    shared: list[int] = []
    # In slices of the keys' range, so that memory does not grow with the store.
    slices = 1 + int(count) // KEYS_AT_ONCE
    for part in range(slices):
        found = games.query(
            """
            SELECT key FROM (SELECT unnest(keys) AS key FROM stretch_keys WHERE {cohort})
            WHERE (key & 65535) % $slices = $part
            GROUP BY key HAVING count(*) > 1 ORDER BY key LIMIT $most""",
            slices=slices,
            part=part,
            most=MAX_SHARED_KEYS // slices,
        )
        shared += [key for (key,) in found.fetchall()]
    pairs = _pairs_sharing(games, shared)
    capped = len(pairs) > MAX_TWIN_PAIRS or len(shared) >= MAX_SHARED_KEYS // slices * slices
    return pairs[:MAX_TWIN_PAIRS], capped


def twin_candidates_of(games: CohortGames, game_id: str) -> list[tuple[str, str]]:
    keys = games.query(
        "SELECT unnest(keys) FROM stretch_keys WHERE {cohort} AND game_id = $id", id=game_id
    )
    return _pairs_sharing(games, [key for (key,) in keys.fetchall()], game_id)


def _pairs_sharing(
    games: CohortGames, keys: list[int], game_id: str | None = None
) -> list[tuple[str, str]]:
    """Pairs each holder of a key with its first. Pairs with one key, often chance, go last."""
    if not keys:
        return []
    found = games.query(
        """
        WITH held AS MATERIALIZED (
            SELECT key, game_id, day, count(*) AS times
            FROM (SELECT unnest(keys) AS key, game_id, day FROM stretch_keys WHERE {cohort})
            WHERE key IN (SELECT unnest($keys::BIGINT[])) GROUP BY ALL
        ), firsts AS (
            SELECT key, arg_min(game_id, (day, game_id)) AS earlier FROM held GROUP BY key
        ), pairs AS (
            SELECT game_id, earlier, day FROM held JOIN firsts USING (key)
            WHERE game_id <> earlier
            UNION ALL SELECT game_id, game_id, day FROM held WHERE times > 1
        )
        SELECT game_id, earlier FROM pairs
        WHERE $id::VARCHAR IS NULL OR $id IN (game_id, earlier) GROUP BY game_id, earlier, day
        ORDER BY count(*) = 1, day, game_id, earlier LIMIT $most""",
        keys=keys,
        id=game_id,
        most=MAX_TWIN_PAIRS + 1,
    )
    return found.fetchall()
