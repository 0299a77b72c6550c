"""What the cause asks of the store. No answer depends on the order of loading."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import once_a_cohort
from diceaudit.analyses.twins.checks import shared_stretches
from diceaudit.analyses.twins.findings import find_twins
from diceaudit.analyses.violations.findings import rolls_again
from diceaudit.analyses.violations.tally import IMPOSSIBLE_ROLL
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.chosen import random_rolls
from diceaudit.rolls.games import GAMES
from diceaudit.rolls.seeds import without_seeds
from diceaudit.rules import MAX_SEATS
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.shortening import telling_parts

FEWEST_FAULTY = 40
ROLLS_TO_COUNT_GAPS = 500_000


def sampled(data: JudgedCohort, days: slice, rolls: int, also: Iterable[str] = ()) -> pa.Table:
    """`sampled_as_played`, less the chosen rolls."""
    games = random_rolls(sampled_as_played(data, days, rolls, also))
    return games.filter(Rolls(games).lengths > 0).combine_chunks()


def sampled_as_played(
    data: JudgedCohort, days: slice, rolls: int, also: Iterable[str] = ()
) -> pa.Table:
    """About so many rolls of those days, by a hash of the id, and the games `also`."""
    games, recorded = (int(data.sums[name][days].sum()) for name in ("games", "recorded"))
    found = data.games_on(days).query(
        "SELECT game_id FROM games WHERE {cohort} ORDER BY md5(game_id) LIMIT $games",
        games=max(1, min(games, rolls * games // max(recorded, 1))),
    )
    chosen = data.games.whole_games(
        "rolls > 0 AND game_id IN (SELECT unnest($ids::VARCHAR[]))",
        "md5(game_id)",
        ", ".join(GAMES.names),
        ids=[*(game_id for (game_id,) in found.fetchall()), *also],
    )
    chosen, all_fits = without_seeds(chosen), data.count("recorded") <= rolls
    return (chosen if all_fits else telling_parts(data, chosen)).combine_chunks()


@once_a_cohort
def faulty_games(data: JudgedCohort) -> list[str]:
    """Some with a forbidden roll, as a sample might miss them all."""
    found = data.games.query(
        "SELECT game_id FROM faults WHERE {cohort} AND kind = $kind ORDER BY md5(game_id) LIMIT $n",
        kind=IMPOSSIBLE_ROLL,
        n=FEWEST_FAULTY,
    )
    return [game_id for (game_id,) in found.fetchall()]


def telling_games(data: JudgedCohort) -> list[str]:
    """The `faulty_games`, and both of each pair of twins."""
    stretches = [one for one in shared_stretches(data)[0] if one.log_evidence > 0]
    twins = {name for one in stretches for name in (one.game_id, one.earlier_game_id)}
    return [*faulty_games(data), *twins]


def rolls_in_gaps(data: JudgedCohort, days: slice) -> float:
    """Between recorded rolls, as a late start cannot have been chosen by them."""
    if not (data.sums["broken_games"][days].any() or data.sums["turns_recorded"][days].any()):
        return 0
    rolls = Rolls(sampled(data, days, ROLLS_TO_COUNT_GAPS))
    in_index = (np.diff(rolls.indexes.astype(np.int64), prepend=0) - 1)[rolls.rank > 0].sum()
    for_each_roll = max(in_index / len(rolls), _seats_passed_over(rolls, rolls_again(data)))
    return float(for_each_roll * data.sums["recorded"][days].sum())


def _seats_passed_over(rolls: Rolls, may_roll_again: bool) -> float:
    """For each roll, where seats mostly roll in turn, and until one of them leaves."""
    seats, sizes = rolls.seats.astype(np.int64), rolls.per_roll(rolls.table_sizes.clip(1))
    last = np.full((len(rolls.games), MAX_SEATS + 1), -1)
    np.maximum.at(last, (rolls.game_of, seats), rolls.rank)
    first_to_leave = np.where(last < 0, len(rolls), last).min(axis=1)
    promised = rolls.per_roll(rolls.per_game("takes_turns"))
    judged = promised & (rolls.rank > 0) & (rolls.rank <= rolls.per_roll(first_to_leave))
    steps = np.diff(seats, prepend=0)
    judged &= np.diff(rolls.skipped, prepend=0) == 0
    passed = ((steps - 1) % sizes * (steps.astype(np.bool_) | (not may_roll_again)))[judged]
    in_turn = 2 * np.count_nonzero(passed) < len(passed)
    return float(passed.mean() * promised.mean()) if in_turn else 0.0


def share_without_faces(data: JudgedCohort) -> float:
    """Among the games of files that give faces for some."""
    found = data.games.query(
        """
        SELECT coalesce(1 - sum(paired) / sum(games), 0) FROM (
            SELECT count(die1) AS paired, count(*) AS games FROM games WHERE {cohort}
            GROUP BY source_id HAVING paired > 0)"""
    )
    return float(found.fetchall()[0][0])


def replays_itself(data: JudgedCohort) -> bool:
    """Whether some game repeats a stretch of its own rolls, at later times."""
    twins = find_twins(data).twins.listed
    own = [twin.game_id for twin in twins if twin.game_id == twin.earlier_game_id]
    return bool(own) and bool(Rolls(data.games.named(own)).has("seconds").any())
