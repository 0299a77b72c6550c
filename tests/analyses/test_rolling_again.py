"""Another roll for doubles, or for a six, is a rule of many games and no fault of turns."""

import numpy as np
import pytest

from diceaudit.analyses.violations.findings import find_violations
from diceaudit.rolls.games import Game, to_table
from diceaudit.verdict.memory import cohort_of


def played(number, rolls, dice=2, faces=True, most=99, earns=True, twice_at=None):
    """`most` rolls end a turn. After the roll `twice_at` its seat rolls again, whatever came."""
    thrown = np.random.default_rng(number).integers(1, 7, (rolls, dice))
    if twice_at is not None:
        thrown[twice_at[0]] = twice_at[1]
    seats, turn, run = [], 0, 0
    for at, roll in enumerate(thrown):
        seats.append(turn % 4 + 1)
        run += 1
        earned = earns and (roll[0] == 6 if dice == 1 else roll[0] == roll[1]) and run < most
        if not earned and at != (twice_at or [None])[0]:
            turn, run = turn + 1, 0
    pairs = {"die1": thrown[:, 0], "die2": thrown[:, 1]} if faces and dice == 2 else {}
    return Game(str(number), "t", thrown.sum(axis=1), seats=seats, takes_turns=True, **pairs)


def record_of(games, rule="independent"):
    return find_violations(cohort_of(to_table(games), rule)).record


@pytest.mark.parametrize("rolls", [16, 100])
@pytest.mark.parametrize(
    "how", [{}, {"most": 3}, {"most": 2}, {"faces": False}, {"dice": 1}], ids=str
)
def test_an_earned_roll_is_no_fault(rolls, how):
    rule = "independent:dice=d6" if "dice" in how else "independent"
    record = record_of([played(number, rolls, **how) for number in range(30)], rule)
    assert (record.turn_faults, record.games_with_turns, record.rolls_again) == (0, 30, True)


@pytest.mark.parametrize("faces", [True, False])
def test_an_unearned_one_still_is(faces):
    games = [played(number, 100, faces=faces) for number in range(9)]
    record = record_of([*games, played(9, 100, faces=faces, twice_at=(40, (2, 3)))])
    assert [(roll.game_id, roll.roll) for roll in record.out_of_turn] == [("9", 42)]


@pytest.mark.parametrize("faces", [True, False])
def test_doubles_excuse_nothing_where_they_earn_nothing(faces):
    games = [played(number, 70, faces=faces, earns=False) for number in range(9)]
    record = record_of([*games, played(9, 70, faces=faces, earns=False, twice_at=(40, (3, 3)))])
    assert [(roll.game_id, roll.roll) for roll in record.out_of_turn] == [("9", 42)]
    assert (record.turn_faults, record.rolls_again) == (1, False)


def test_one_game_with_the_rule_among_many_without():
    games = [played(number, 100, earns=number == 0) for number in range(100)]
    assert record_of(games).turn_faults == 0
