"""Stored games that share a stretch of rolls with this one, by the audit's own test."""

from duckdb import DuckDBPyConnection

from diceaudit.config import Settings
from diceaudit.store.cohort import CohortGames
from diceaudit.tickets.model import TwinGame

MOST_LISTED = 3


def twin_games(
    store: DuckDBPyConnection, rule: str, game_id: str, settings: Settings
) -> list[TwinGame]:
    if not CohortGames(store, rule).twin_candidates_of(game_id):
        return []
    # Few games have a candidate, and the rest need not wait for the audit's imports.
    from diceaudit.findings.audit.build import cases
    from diceaudit.findings.audit.facts import twins_of

    twins = [twin for case, _ in cases(store, rule, settings) for twin in twins_of(case, game_id)]
    return [
        TwinGame(
            game_id=twin.earlier_game_id if twin.game_id == game_id else twin.game_id,
            roll=twin.roll if twin.game_id == game_id else twin.earlier_roll,
            length=twin.length,
            itself=twin.game_id == twin.earlier_game_id,
        )
        for twin in sorted(twins, key=lambda twin: -twin.length)[:MOST_LISTED]
    ]
