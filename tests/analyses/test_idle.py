"""Time since the last roll, as a context."""

from bisect import bisect_right
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest

from diceaudit.analyses.idle.checks import idle_table
from diceaudit.analyses.idle.findings import find_idle, idle_unavailable
from diceaudit.analyses.idle.tally import UNKNOWN_WAIT, WAITS
from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.rolls.games import UNKNOWN_SECOND, Game, to_table
from diceaudit.rules import parse_rule
from diceaudit.verdict.memory import cohort_of, results_of
from tests.dealing import FIRST_DAY, chances, deal, game

D20, DICE = "independent:dice=d20", "independent"


def timed(totals, waits):
    return to_table(
        Game(f"g{n}", "test", row, seconds=np.cumsum(gaps), started_at=FIRST_DAY + timedelta(n % 9))
        for n, (row, gaps) in enumerate(zip(totals, waits, strict=True))
    )


def sound(rule, games=250):
    """Totals and waits by game and roll, and chances to plant a fault with."""
    rng, dice = np.random.default_rng(5), parse_rule(rule).dice
    shape = (games, 60)
    totals = rng.integers(1, dice.sides + 1, (dice.count, *shape)).sum(axis=0)
    pauses = rng.random(shape) < 0.01
    return totals, np.where(pauses, 600, rng.integers(1, 60, shape)), rng.random(shape)


def known_waits(table, rule="independent"):
    rule = parse_rule(rule)
    table = idle_table(rule, score_games(table, rule, Settings()).sums)
    return table.observed.sum(axis=0)[:UNKNOWN_WAIT], table.expected.sum(axis=0)[:UNKNOWN_WAIT]


def test_the_tally_agrees_with_a_plain_dealer():
    rng = np.random.default_rng(1)
    history, waits = deal(rng, 90), [0, 1, *rng.choice([0, 1, 2, 59, 60, 299, 300, 3600], 88)]
    seen, due = np.zeros((2, len(WAITS), 11))
    for roll in range(1, 90):
        band = bisect_right(WAITS, waits[roll]) - 1
        seen[band, sum(history[roll]) - 2] += 1
        for card, chance in chances(history[:roll]).items():
            due[band, sum(card) - 2] += chance
    table = to_table([game("g", history, day=0, seconds=np.cumsum(waits))])
    observed, expected = known_waits(table, "balanced")
    assert observed.tolist() == seen.tolist()
    assert expected == pytest.approx(due)


@pytest.mark.parametrize(
    ("fields", "waits"),
    [
        ({"seconds": [0, 3, UNKNOWN_SECOND, 400, 460]}, [2, 60]),
        ({"seconds": [0, 3, 400, 406, 466], "indexes": [1, 2, 5, 6, 7]}, [2, 5, 60]),
        ({"seconds": [0, 70, 50, 53, 53]}, [60, 2, 0]),
        # Had it ended at its third roll, it would have been stored without times.
        ({"seconds": [0, 0, 0, 1, 1]}, [0, 0]),
        ({"seconds": [UNKNOWN_SECOND, 0, 0, 5, 7]}, [5, 2]),
        ({"seconds": [0, 65_535, 65_540, 10**7, 10**7 + 1]}, [3600, 5, 86_400, 0]),
        ({}, []),
    ],
)
def test_only_known_waits_are_bet_on(fields, waits):
    observed, _ = known_waits(to_table([game("g", [(3, 4)] * 5, day=0, **fields)]))
    assert Counter(dict(zip(WAITS, observed.sum(axis=1), strict=True))) == Counter(waits)


def test_ones_after_idling_are_caught_and_reported():
    totals, waits, luck = sound(D20)
    totals[(waits > 300) & (luck < 0.3)] = 1
    results = results_of(timed(totals, waits), D20)
    (cohort,) = results.audit.cohorts
    assert [each.family for each in cohort.families if each.alarm] == ["idle"]
    idle, after = cohort.idle, totals[:, 1:][waits[:, 1:] > 300]
    assert (idle.rolls, idle.doubt) == (250 * 59, None)
    assert (idle.strongest.trials, idle.strongest.observed) == (len(after), (after == 1).sum())
    assert idle.strongest.expected == pytest.approx(len(after) / 20)
    assert idle.strongest.ratio.low < (0.3 + 0.7 / 20) * 20 < idle.strongest.ratio.high


def waits_after_sevens(totals, waits, luck):
    waits[:, 1:] += 200 * (totals[:, :-1] == 7)


def high_after_a_pause(totals, waits, luck):
    totals[(waits > 300) & (totals < 7)] += 6


def twos_when_quick(totals, waits, luck):
    totals[(waits < 5) & (luck < 0.4)] = 2


def repeats_when_quick(totals, waits, luck):
    totals[:, 1:] = np.where(waits[:, 1:] < 2, totals[:, :-1], totals[:, 1:])


def sevens_logged_late(totals, waits, luck):
    waits += 20 * (totals == 7)


def a_few_sevens_logged_very_late(totals, waits, luck):
    waits += 1000 * ((totals == 7) & (luck < 0.02))


def many_twenties_logged_very_late(totals, waits, luck):
    waits += 1000 * ((totals == 20) & (luck < 0.15))


@pytest.mark.parametrize(
    ("rule", "fault", "lead", "doubt"),
    [
        (DICE, waits_after_sevens, "", None),
        (DICE, high_after_a_pause, "low totals after a wait of at least 5 minutes", None),
        ("independent:dice=d6", twos_when_quick, "twos after a wait of under 5 seconds", None),
        ("independent:dice=3d6", repeats_when_quick, "repeats", "logged_twice"),
        (DICE, sevens_logged_late, "sevens", "late_times"),
        (DICE, a_few_sevens_logged_very_late, "sevens", "late_times"),
        (D20, many_twenties_logged_very_late, "20s", "late_times"),
    ],
)
def test_faults_of_the_dice_are_told_from_times_that_follow_the_result(rule, fault, lead, doubt):
    totals, waits, luck = sound(rule)
    fault(totals, waits, luck)
    cohort = cohort_of(timed(totals, waits), rule)
    idle = find_idle(cohort).idle
    assert (cohort.verdict, idle.doubt) == ("inconsistent" if lead else "consistent", doubt)
    assert idle.strongest.label.startswith(lead)


def test_without_times_it_is_unavailable():
    totals, waits, _ = sound(DICE, 3)
    assert not idle_unavailable(cohort_of(timed(totals, waits), DICE))
    untimed = cohort_of(to_table([Game("g", "test", totals[0])]), DICE)
    assert list(idle_unavailable(untimed)) == ["Time since the last roll"]
    assert find_idle(untimed).idle is None
