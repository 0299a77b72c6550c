import numpy as np
import pyarrow.compute as pc

from diceaudit.rolls.arrays import Rolls
from diceaudit.simulation.season import FAULT_START, demo_season
from tests.simulation.playing import assert_chance, forecasts


def test_only_the_later_balanced_games_are_faulty():
    season = demo_season(0)
    balanced = pc.field("mode") == "balanced"
    late = pc.field("started_at") >= np.datetime64(FAULT_START, "s")
    for games, truth in [
        (~balanced, "independent"),
        (balanced & ~late, "balanced"),
        (balanced & late, "catanova-balanced"),
    ]:
        rolls = Rolls(season.filter(games))
        later = np.flatnonzero(rolls.rank > 0)
        last = rolls.totals[later - 1]
        assert_chance(rolls.totals[later] == last, forecasts(truth, rolls)[later, last - 2])
    assert len(set(season["game_id"].to_pylist())) == len(season)
