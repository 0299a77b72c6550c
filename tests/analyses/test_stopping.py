"""Sound dice pass though they end the games, and a fault is still found in what is bet on."""

from datetime import timedelta

import numpy as np
import pytest

from benchmarks.sensitivity.false_alarms import HOSTILE
from diceaudit.analyses.common.subjects import chosen_groups
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, to_table
from diceaudit.verdict.memory import cohort_of
from tests.dealing import FIRST_DAY


def fair(rng, rolls):
    return rng.integers(1, 7, (2, rolls)).sum(axis=0)


def until(totals, ends, times=1):
    return totals[: np.flatnonzero(np.isin(totals, ends))[times - 1] + 1]


@pytest.mark.parametrize("twelves", [20, 2])
def test_games_that_end_at_so_many_twelves(twelves):
    rng = np.random.default_rng(1)
    table = to_table(Game(str(n), "t", until(fair(rng, 3000), 12, twelves)) for n in range(300))
    case = cohort_of(table, "independent")
    assert case.checks_by_id["long-series"].log_peak < np.log(100)
    assert case.verdict == "consistent"


@pytest.mark.parametrize(("others", "rolls", "first"), [(0, 1100, 501), (250, 20_000, 15_001)])
def test_a_fault_in_a_long_series_is_placed_whatever_came_before(others, rolls, first):
    rng = np.random.default_rng(2)
    totals = fair(rng, rolls)
    totals[first : first + 500 : 4] = 7
    games = [Game(f"a{n}", "t", fair(rng, 250)) for n in range(others)]
    case = cohort_of(to_table([*games, Game("log", "t", totals)]), "independent")
    assert case.alarms(check := case.checks_by_id["long-series"])
    assert check.label == f"the totals from about roll {first:,} of game log"


def test_games_that_start_together_and_may_end_before_the_clock_moves():
    rng, games = np.random.default_rng(3), []
    for number in range(3200):
        totals = until(fair(rng, 60), [2, 3, 4, 5, 6, 7])
        seconds = 20 * np.arange(len(totals)) if len(totals) > 1 else None
        began = FIRST_DAY + timedelta(number // 160)
        games.append(Game(str(number), "t", totals, seconds=seconds, started_at=began))
    case = cohort_of(to_table(games), "independent")
    assert case.checks_by_id["same-second"].summary().trials > 1000
    assert case.verdict == "consistent"


def test_times_endings_and_groups_that_follow_the_dice():
    history = HOSTILE[0].history(0)
    case, lengths = cohort_of(history, HOSTILE[0].rule), Rolls(history).lengths
    assert lengths.min() == 5
    assert 4000 < lengths.max() <= 5000
    assert max(fact.values for fact in chosen_groups(case).facts) > 300
    assert case.verdict == "consistent"
