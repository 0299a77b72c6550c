"""Evidence at a past day's end does not change when later days arrive."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from diceaudit.analyses.common import scan, subject_rows, subjects
from diceaudit.analyses.groups import players
from diceaudit.analyses.groups.findings import find_groups
from diceaudit.rolls.games import Fact, Game, from_table, to_table
from diceaudit.rules import Dice, parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.verdict.memory import cohort_of
from tests.dealing import FIRST_DAY

BARE = {"die1": None, "die2": None, "seats": None, "seconds": None, "player_ids": None}


def history(rule):
    """Each day brings something that the days before lacked, and larger groups than they had."""
    rng = np.random.default_rng(1)
    days = [
        (3, None, Scene(), BARE),
        (3, None, Scene(), BARE),
        (4, None, Scene(lengths=(20, 30), pool=48), {}),
        (12, "payer-sevens:weight=8", Scene(lengths=(30, 40), pool=48, irrelevant_groups=2), {}),
        (70, None, Scene(boards=0.3, payers=True), {}),
        (2, None, Scene(lengths=(300, 400)), {}),
        (3, "same-seed", Scene(), {}),
        (2, "total-weight:weight=3", Scene(lengths=(1500, 2500), pool=48), {}),
        *[(2, None, Scene(), {})] * 3,
    ]
    for day, (count, defect, scene, changes) in enumerate(days):
        table = simulate_games(parse_rule(rule), count, rng, scene=scene, defect=defect)
        yield [
            replace(
                game,
                started_at=FIRST_DAY + timedelta(day, seconds=number),
                facts=[*game.facts, Fact("room", game.game_id)] * (not changes),
                **changes,
            )
            for number, game in enumerate(from_table(table))
        ]


@pytest.mark.parametrize("rule", ["independent", "balanced"])
def test_later_days_leave_every_earlier_days_evidence_alone(rule, monkeypatch):
    monkeypatch.setattr(subjects, "MOST_GROUPS", 65)
    monkeypatch.setattr(players, "MOST_PLAYERS", 3)
    monkeypatch.setattr(scan, "MOST_STANDING_OUT", 4)
    monkeypatch.setattr(subject_rows, "FEW_ROWS", 100)
    monkeypatch.setattr(subject_rows, "BYTES_AT_ONCE", 200_000)
    days = list(history(rule))

    def paths(count):
        table = to_table(game for games in days[:count] for game in games)
        return cohort_of(table, rule).evidence.family_paths

    final = paths(len(days))
    assert min(final[family].max() for family in ("groups", "position", "twins")) > 5
    for count in (2, 4, 6):
        for family, path in paths(count).items():
            assert path == pytest.approx(final[family][:count], abs=1e-6), (count, family)


def room(rng, name, day, rolls, total=7, weight=1.0):
    weights = Dice().fair_shares * np.where(np.arange(2, 13) == total, weight, 1)
    totals = rng.choice(np.arange(2, 13), rolls, p=weights / weights.sum())
    began = FIRST_DAY + timedelta(day)
    return Game(f"{name}-{day}", "t", totals, started_at=began, facts=[Fact("room", name)])


def alarmed_rooms(case):
    return [effect.value for effect in find_groups(case).groups.effects if effect.alarm]


@pytest.mark.parametrize("day", [0, 1, 2])
def test_a_small_group_alarms_before_among_or_after_many_larger_ones(day):
    rng = np.random.default_rng(2)
    games = [room(rng, f"large-{number}", 1, 100) for number in range(320)]
    games += [room(rng, "small", day, 60, weight=20), room(rng, "usual", day, 90, weight=0.5)]
    case = cohort_of(to_table(games), "independent")
    assert alarmed_rooms(case) == ["small"]
    assert case.date(case.alarm_row) == (FIRST_DAY + timedelta(day)).date()
    assert case.evidence.family_paths["groups"][case.alarm_row] > np.log(100)


def test_a_late_fault_in_a_big_group_that_came_after_many_tiny_ones():
    rng = np.random.default_rng(3)
    games = [room(rng, f"tiny-{number}", 0, 5) for number in range(400)]
    games += [room(rng, "big", day, 5000) for day in range(1, 9)]
    case = cohort_of(to_table([*games, room(rng, "big", 9, 400, 4, weight=4)]), "independent")
    assert alarmed_rooms(case) == ["big"]
    assert np.flatnonzero(case.evidence.family_paths["groups"] > np.log(100)).tolist() == [9]


def test_a_second_series_of_one_die_leaves_the_first_days_evidence_alone():
    rng, rule = np.random.default_rng(4), "independent:dice=d20"
    series = [
        Game(str(day), "t", rng.integers(1, 21, 300), started_at=FIRST_DAY + timedelta(day))
        for day in range(3)
    ]
    *earlier, final = (cohort_of(to_table(series[:n]), rule).evidence.log_path for n in (1, 2, 3))
    for path in earlier:
        assert path == pytest.approx(final[: len(path)], abs=1e-6)
