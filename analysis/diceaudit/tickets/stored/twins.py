"""Stored games that share a stretch of rolls with this one, by the audit's own test."""

from duckdb import DuckDBPyConnection

from diceaudit.analyses.twins.findings import twins_of
from diceaudit.analyses.twins.search import twin_candidates_of
from diceaudit.config import Settings
from diceaudit.store.cohort import CohortGames
from diceaudit.tickets.model import TwinGame
from diceaudit.verdict.cohorts import cohorts_under

MOST_LISTED = 3


def twin_games(
    store: DuckDBPyConnection, rule: str, game_id: str, settings: Settings
) -> list[TwinGame]:
    if not twin_candidates_of(CohortGames(store, rule), game_id):
        return []

    twins = [
        twin for data in cohorts_under(store, rule, settings) for twin in twins_of(data, game_id)
    ]
    return [
        TwinGame(
            game_id=twin.earlier_game_id if twin.game_id == game_id else twin.game_id,
            roll=twin.roll if twin.game_id == game_id else twin.earlier_roll,
            length=twin.length,
            itself=twin.game_id == twin.earlier_game_id,
        )
        for twin in sorted(twins, key=lambda twin: -twin.length)[:MOST_LISTED]
    ]
