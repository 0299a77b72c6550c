"""Chooses the players of a cohort who are tested, and fetches their sums."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.scan import SubjectScan, subject_days
from diceaudit.analyses.common.subjects import EVENT_SUMS, Subjects, cells_by_day, event_leads
from diceaudit.analyses.groups.omnibus import PlayersOmnibus
from diceaudit.stats.evalues import rank_weights
from diceaudit.store.cohort import CohortGames

MOST_PLAYERS = 50
"""So many of the most striking are shown, whether or not they add to the evidence."""
_PLAYER_KEY = "(hash(player) >> 1)::BIGINT"


@dataclass(frozen=True)
class PlayerChoice:
    scanned: int
    omnibus: PlayersOmnibus
    players: list[str]
    subjects: Subjects


@once_a_cohort
def chosen_players(data: CohortData) -> PlayerChoice:
    ranked, days, size = _ranked_players(data.games), data.sums.days, len(EVENT_SUMS)
    keys, weights = (
        ranked["key"].to_numpy(),
        rank_weights(np.arange(1, len(ranked) + 1, dtype=float)),
    )
    scan, omnibus = SubjectScan(weights, len(days)), PlayersOmnibus(len(days))
    for rows in subject_days(data, keys, "player_sums", _PLAYER_KEY, ", ".join(EVENT_SUMS), size):
        scan.follow(rows, event_leads(rows))
        omnibus.follow(rows)
    chosen, since = scan.counted(np.argsort(-scan.peaks, kind="stable")[:MOST_PLAYERS])
    players = ranked["player"].take(chosen).to_pylist()
    subjects = Subjects(
        [f"player-{player}" for player in players],
        [f"rolled by {_titled(player)}" for player in players],
        weights[chosen],
        cells_by_day(_player_rows(data.games, players), days, len(players), size),
        since,
        scan.first_row,
    )
    return PlayerChoice(len(ranked), omnibus, players, subjects)


def _titled(player: str) -> str:
    return player if player.lower().startswith("player") else f"player {player}"


def _ranked_players(cohort: CohortGames) -> pa.Table:
    """Each `player`, by rank, with a whole-number `key` that is cheaper to carry about."""
    return cohort.query(
        f"""
        SELECT player, {_PLAYER_KEY} AS key FROM player_sums WHERE {{cohort}}
        GROUP BY player ORDER BY min(day), player"""
    ).to_arrow_table()


def _player_rows(cohort: CohortGames, players: list[str]) -> pa.Table:
    """`subject` (a place in `players`), `day`, and the `EVENT_SUMS` as `cells`."""
    return cohort.query(
        f"""
        SELECT list_position($ids::VARCHAR[], player) - 1 AS subject, day,
            [{", ".join(EVENT_SUMS)}] AS cells
        FROM player_sums WHERE {{cohort}} AND player IN (SELECT unnest($ids::VARCHAR[]))""",
        ids=players,
    ).to_arrow_table()
