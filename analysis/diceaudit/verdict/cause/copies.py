"""Twins that may be one game recorded twice, and not two games from one seed."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from diceaudit.analyses.twins.findings import Twin
from diceaudit.verdict.cause import kinds
from diceaudit.verdict.cause.found import Strays
from diceaudit.verdict.cause.sample import DamageSample

MOST_UNTIMED_COPIES = 3
"""Of one game, as when each player's device reports it."""
TELLING_WAITS = 3
"""So many different waits, all alike in two games, are no accident."""
ZONE_STEP, WIDEST_ZONES = 1800, 26 * 3600


def find_copies(sample: DamageSample, twins: Sequence[Twin]) -> Strays | None:
    rolls, draw = sample.rolls, sample.rule.shared_draw
    rows = {name: row for row, name in enumerate(rolls.per_game("game_id"))}
    twins = [
        twin
        for twin in twins
        if not twin.out_of_step and twin.game_id in rows and twin.earlier_game_id in rows
    ]
    lags = [twin.roll - twin.earlier_roll for twin in twins if twin.game_id == twin.earlier_game_id]
    unshuffled = draw and not any(lag % draw for lag in lags)
    sources = Counter(twin.earlier_game_id for twin in twins)
    timed, starts = rolls.has("seconds"), sample.games["started_at"].cast("int64").to_pylist()
    found, proven = np.zeros((2, len(rows)), np.bool_)
    for twin in twins:
        later, earlier = rows[twin.game_id], rows[twin.earlier_game_id]
        dated = starts[later] is not None and starts[earlier] is not None
        apart = starts[later] - starts[earlier] if dated else 0
        strangers = _other_players(sample, later, earlier)
        if timed[later] and timed[earlier]:
            own = _seconds(sample, later, twin.roll, twin.length)
            shift = own + apart - _seconds(sample, earlier, twin.earlier_roll, twin.length)
            telling = len(np.unique(np.diff(own))) >= TELLING_WAITS
            proven[later] = np.ptp(shift) == 0 and (telling or not (shift[0] or strangers))
            found[later] = proven[later]
        elif later == earlier:
            found[later] = not unshuffled
        else:
            in_another_zone = apart % ZONE_STEP == 0 and abs(apart) <= WIDEST_ZONES
            found[later] = (
                2 * twin.length >= min(rolls.lengths[[later, earlier]])
                and (in_another_zone or twin.roll != twin.earlier_roll)
                and sources[twin.earlier_game_id] <= MOST_UNTIMED_COPIES
                and not strangers
            )
    if not found.any():
        return None
    return Strays(kinds.COPIES if proven[found].all() else kinds.COPIES_OR_SEEDS, found)


def _seconds(sample: DamageSample, game: int, roll: int, length: int) -> np.ndarray:
    own = slice(*sample.rolls.offsets[game : game + 2])
    first = np.searchsorted(sample.rolls.numbers[own], roll)
    return sample.rolls.seconds[own][first : first + length].astype(np.int64)


def _other_players(sample: DamageSample, *games: int) -> bool:
    one, other = (set(sample.games["player_ids"][game].as_py() or ()) - {None} for game in games)
    return bool(one and other and not (one <= other or other <= one))
