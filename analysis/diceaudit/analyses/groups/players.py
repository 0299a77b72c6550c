"""Chooses the players of a cohort who are tested, and fetches their sums."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.subjects import EVENT_SUMS, Subjects, cells_by_day
from diceaudit.analyses.groups.scan import PlayerScan, scan_players
from diceaudit.stats.evalues import rank_weights
from diceaudit.stats.sums import Sums
from diceaudit.store.cohort import CohortGames

MOST_PLAYERS = 50
GAMES_AT_ONCE = 100_000
_PLAYER_KEY = "(hash(player) >> 1)::BIGINT AS key"


class Player(NamedTuple):
    player: str
    rank: int


@dataclass(frozen=True)
class PlayerChoice:
    scanned: int
    scan: PlayerScan
    players: list[Player]
    subjects: Subjects


@once_a_cohort
def chosen_players(data: CohortData) -> PlayerChoice:
    ranked, days = _ranked_players(data.games), data.sums.days
    spans = _player_spans(data.games, data.sums) if len(ranked) else ()
    scan = scan_players(ranked["key"].to_numpy(), spans, days, MOST_PLAYERS)
    players = [Player(ranked["player"][at].as_py(), at + 1) for at in scan.striking]
    subjects = Subjects(
        [f"player-{player.player}" for player in players],
        [f"rolled by {_titled(player.player)}" for player in players],
        rank_weights(np.array([player.rank for player in players], float)),
        cells_by_day(_player_rows(data.games, players), days, len(players), len(EVENT_SUMS)),
    )
    return PlayerChoice(len(ranked), scan, players, subjects)


def _titled(player: str) -> str:
    return player if player.lower().startswith("player") else f"player {player}"


def _player_spans(cohort: CohortGames, sums: Sums) -> Iterator[pa.Table]:
    cuts = np.flatnonzero(np.diff(np.cumsum(sums["games"]) // GAMES_AT_ONCE)) + 1
    for days in np.split(sums.days, cuts):
        yield _player_days(replace(cohort, first_day=days[0], last_day=days[-1]))


def _ranked_players(cohort: CohortGames) -> pa.Table:
    """Each `player`, by rank, with a whole-number `key` that is cheaper to carry about."""
    return cohort.query(
        f"""
        SELECT player, {_PLAYER_KEY} FROM player_sums WHERE {{cohort}}
        GROUP BY player ORDER BY min(day), player"""
    ).to_arrow_table()


def _player_days(cohort: CohortGames) -> pa.Table:
    """`key`, `day` and the `EVENT_SUMS` of every seat of every game, in no order."""
    sql = f"SELECT {_PLAYER_KEY}, day, {', '.join(EVENT_SUMS)} FROM player_sums WHERE {{cohort}}"
    return cohort.query(sql).to_arrow_table()


def _player_rows(cohort: CohortGames, players: list[Player]) -> pa.Table:
    """`subject` (a place in `players`), `day`, and the `EVENT_SUMS` as `cells`."""
    return cohort.query(
        f"""
        SELECT list_position($ids::VARCHAR[], player) - 1 AS subject, day,
            [{", ".join(EVENT_SUMS)}] AS cells
        FROM player_sums WHERE {{cohort}} AND player IN (SELECT unnest($ids::VARCHAR[]))""",
        ids=[player.player for player in players],
    ).to_arrow_table()
