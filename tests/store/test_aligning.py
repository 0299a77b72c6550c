"""Pieces of a game, each as a file without an index would give it."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from diceaudit.rolls.games import Game
from diceaudit.store.joining import content
from diceaudit.store.reconciling import Origin, Record, reconcile

START = datetime(2026, 1, 1, 23, 50)
TOTALS = np.random.default_rng(3).integers(2, 13, 24)
EVERY_40 = 40 * np.arange(24)


def piece(first, end, times=EVERY_40, totals=TOTALS, ids=True):
    times, turns = times[first:end], np.arange(end - first)
    return Game(
        "g",
        "csv",
        totals[first:end],
        seats=turns % 3 + 1,
        player_ids=["abc"[(first + turn) % 3] for turn in turns[:3]] if ids else None,
        started_at=START + timedelta(seconds=int(times[0])),
        seconds=times - times[0] if times[-1] > times[0] else None,
    )


def merged(*games, **origin):
    origins = {at: Origin(str(at), str(at), **origin) for at in range(len(games))}
    return reconcile([Record(game, at) for at, game in enumerate(games)], origins, False)


@pytest.mark.parametrize("ids", [True, False])
def test_pieces_in_any_order_and_overlap_give_the_whole_game(ids):
    rng = np.random.default_rng(0)
    for _ in range(200):
        cuts = sorted(rng.choice([4, 8, 11, 15, 20], rng.integers(1, 4), replace=False).tolist())
        bounds = [(max(0, a - rng.integers(4)), b) for a, b in pairwise([0, *cuts, 24])]
        rng.shuffle(bounds)
        result = merged(*(piece(*each, ids=ids) for each in bounds))
        assert not result.problems, bounds
        assert content(result.record.game) == content(piece(0, 24, ids=ids)), bounds


def test_one_roll_is_not_taken_for_the_first_because_it_has_its_total():
    totals = np.array([*TOTALS[:23], TOTALS[0]])
    game = merged(piece(0, 23, totals=totals), piece(23, 24, totals=totals)).record.game
    assert game.totals.tolist() == totals.tolist()


def test_a_short_piece_that_comes_last_goes_between_the_others():
    times = np.r_[0, EVERY_40[1:] + 200]
    result = merged(piece(0, 12, times), piece(14, 24, times), piece(12, 14, times))
    assert content(result.record.game) == content(piece(0, 24, times))


def test_a_cut_within_one_second_is_joined_unless_a_roll_may_be_in_both():
    times = np.arange(24) // 4
    assert TOTALS[9] != TOTALS[10]
    whole = content(piece(0, 24, times))
    assert content(merged(piece(10, 24, times), piece(0, 10, times)).record.game) == whole
    assert content(merged(piece(0, 12, times), piece(8, 24, times)).record.game) == whole
    (doubt,) = merged(piece(0, 11, times), piece(10, 24, times)).problems
    assert "may or may not" in doubt.reason
    again = np.array([*TOTALS[:11], *TOTALS[10:23]])
    pieces = piece(0, 11, times, again), piece(11, 24, times, again)
    assert merged(*pieces, goes_on=True).record.game.totals.tolist() == again.tolist()


@pytest.mark.parametrize("hours", [0.01, 1, -5])
def test_a_copy_by_another_clock_is_no_continuation(hours):
    copy = replace(piece(0, 24), started_at=START + timedelta(hours=hours))
    result = merged(piece(0, 24), copy)
    assert (len(result.record.game.totals), result.problems) == (24, [])


def test_rolls_that_a_later_piece_lost_as_its_opening_are_a_gap():
    game = merged(piece(2, 10), piece(12, 24), opening=2).record.game
    assert game.indexes.tolist() == [*range(1, 9), *range(11, 23)]
