from dataclasses import replace

import numpy as np
import pytest

from diceaudit.rolls import positions
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import GAMES, Game, from_table, to_table
from diceaudit.rolls.mending import reversed_games, without_faces, without_opening
from diceaudit.rules import Dice


def game_of(rolls, indexes=None):
    """Every value of a roll follows from its number, so that none can stray unseen."""
    n = np.array(rolls, int)
    paid = positions.Positions.blank(len(n), 3, Dice())
    paid.paid[:, 1, 4], paid.playing[:] = n, True
    return Game(
        "g",
        "csv",
        totals=n % 6 + n % 5 + 2,
        die1=n % 6 + 1,
        die2=n % 5 + 1,
        seats=n % 3 + 1,
        indexes=indexes,
        seconds=n * 10,
        lines=n * 2 + 5,
        first_line=int(n[0] * 2 + 5),
        facts=positions.facts_where("early", {"yes": n < 2, "no": n >= 2}),
        positions=positions.encode(paid),
    )


PLAIN = Game("plain", "csv", [2, 3, 4, 5], first_line=7)
COUNTS = Game("counts", "csv", [2, 3, 4, 5], ordered=False)
EMPTY = Game("empty", "csv", [])


def test_every_column_is_reversed_and_gaps_stay_between_the_same_rolls():
    games = [PLAIN, EMPTY, game_of(range(11), [1, *range(4, 14)]), COUNTS]
    backwards = replace(PLAIN, totals=[5, 4, 3, 2], first_line=10, lines=[10, 9, 8, 7])
    right = [backwards, EMPTY, game_of(range(10, -1, -1), [*range(1, 11), 13]), COUNTS]
    assert reversed_games(to_table(games)).equals(to_table(right))
    assert reversed_games(to_table(games).slice(2)).equals(to_table(right[2:]))
    assert reversed_games(to_table(right)).equals(to_table(games))


def test_seats_that_came_from_names_count_from_the_true_first_roll():
    named = replace(PLAIN, seats=[1, 2, 3, 0], player_ids=["c", "b"])
    numbered = replace(PLAIN, seats=[2, 1, 3, 2], player_ids=["a", "b", "c"])
    first, second = from_table(reversed_games(to_table([named, numbered])))
    assert (list(first.seats), first.player_ids) == ([0, 1, 2, 3], [None, "b", "c"])
    assert (list(second.seats), second.player_ids) == ([2, 3, 1, 2], ["a", "b", "c"])


def test_opening_rolls_leave_every_column_and_a_gap_is_one_of_them():
    midway = replace(PLAIN, starts_midway=True)
    games = to_table([game_of(range(11), [1, *range(3, 12), 14]), PLAIN, midway, COUNTS])
    shorter = replace(PLAIN, totals=[5], first_line=10)
    right = [game_of(range(2, 11), [*range(1, 9), 11]), shorter, midway, COUNTS]
    assert without_opening(games, 3).equals(to_table(right))
    assert list(Rolls(without_opening(games, np.array([20, 1, 1, 1]))).lengths) == [0, 3, 4, 4]


def test_faces_go_and_totals_stay():
    game = game_of(range(5))
    assert without_faces(to_table([game])).equals(to_table([replace(game, die1=None, die2=None)]))


@pytest.mark.parametrize("mend", [reversed_games, without_faces, lambda t: without_opening(t, 2)])
def test_no_games(mend):
    assert mend(GAMES.empty_table()).equals(GAMES.empty_table())
