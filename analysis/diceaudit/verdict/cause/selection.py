"""Which games the cause is worked out on. No choice depends on the order of loading."""

from collections.abc import Iterable

import pyarrow as pa

from diceaudit.analyses.twins.checks import shared_stretches
from diceaudit.analyses.violations.tally import IMPOSSIBLE_ROLL
from diceaudit.rolls.games import GAMES
from diceaudit.verdict.cohorts import JudgedCohort

FEWEST_FAULTY = 40


def sampled(data: JudgedCohort, days: slice, rolls: int, also: Iterable[str] = ()) -> pa.Table:
    """About so many rolls of those days, by a hash of the id, and the games `also`."""
    games, recorded = (int(data.sums[name][days].sum()) for name in ("games", "recorded"))
    found = data.games_on(days).query(
        "SELECT game_id FROM games WHERE {cohort} ORDER BY md5(game_id) LIMIT $games",
        games=max(1, min(games, rolls * games // max(recorded, 1))),
    )
    chosen = data.games.query(
        f"""
        SELECT {", ".join(GAMES.names)} FROM games WHERE {{cohort}} AND rolls > 0
        AND game_id IN (SELECT unnest($ids::VARCHAR[])) ORDER BY md5(game_id)""",
        ids=[*(game_id for (game_id,) in found.fetchall()), *also],
    )
    return chosen.to_arrow_table().cast(GAMES).combine_chunks()


def faulty_games(data: JudgedCohort) -> list[str]:
    """Some with a forbidden roll, as a sample might miss them all."""
    found = data.games.query(
        "SELECT game_id FROM faults WHERE {cohort} AND kind = $kind ORDER BY md5(game_id) LIMIT $n",
        kind=IMPOSSIBLE_ROLL,
        n=FEWEST_FAULTY,
    )
    return [game_id for (game_id,) in found.fetchall()]


def twin_games(data: JudgedCohort) -> set[str]:
    stretches = [one for one in shared_stretches(data)[0] if one.log_evidence > 0]
    return {name for one in stretches for name in (one.game_id, one.earlier_game_id)}
