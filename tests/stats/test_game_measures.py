from itertools import groupby

import numpy as np
import pytest

from diceaudit.rolls.games import offsets_of
from diceaudit.rules import Dice
from diceaudit.stats import droughts
from diceaudit.stats.histogram_error import COUNT, OVERALL, SUM, window_errors
from diceaudit.stats.sevens import sevens_by_seat
from diceaudit.stats.sums import UNIT

LENGTHS = np.array([5, 24, 49, 170])
OFFSETS = offsets_of(LENGTHS)
TARGET = Dice().fair_shares
OUTCOMES = np.random.default_rng(2).choice(11, OFFSETS[-1], p=TARGET).astype(np.int16)
GAMES = np.split(OUTCOMES, OFFSETS[1:-1])


def error(rolls):
    return sum(abs(np.mean(rolls == outcome) - share) for outcome, share in enumerate(TARGET)) / 2


def stretches_without(outcome, rolls):
    for absent, group in groupby(enumerate(rolls), lambda item: item[1] != outcome):
        if absent:
            places = [place for place, _ in group]
            yield places[0], places[-1]


def test_window_errors_match_their_definition():
    sums = window_errors(OUTCOMES, OFFSETS, np.array([-1, 0, 0, 0]), 1, TARGET, (24,))[0]
    means = sums[..., SUM] / UNIT / np.maximum(sums[..., COUNT], 1)
    assert means[0, 30] == pytest.approx(np.mean([error(rolls[6:30]) for rolls in GAMES[2:]]))
    assert means[1, 24] == pytest.approx(np.mean([error(rolls[:24]) for rolls in GAMES[1:]]))
    windows = [error(g[end - 24 : end]) for g in GAMES[1:] for end in range(24, len(g) + 1)]
    assert means[0, OVERALL] == pytest.approx(np.mean(windows))
    assert means[1, OVERALL] == pytest.approx(np.mean([error(rolls) for rolls in GAMES[1:]]))


def test_droughts_are_split_by_reshuffle_and_marked_when_open():
    expected = np.zeros((11, 3, droughts.LONGEST + 1), int)
    for rolls in GAMES:
        for outcome in range(11):
            for first, last in stretches_without(outcome, rolls):
                length = min(last - first + 1, droughts.LONGEST)
                expected[outcome, int(first // 24 != last // 24), length] += 1
                expected[outcome, droughts.STILL_OPEN, length] += last == len(rolls) - 1
    found = droughts.drought_counts(OUTCOMES, OFFSETS, np.zeros(4, np.int64), 1, 11, 24)
    np.testing.assert_array_equal(found[0], expected)


def test_longest_droughts_say_where_they_start():
    lengths, starts = droughts.longest_droughts(OUTCOMES, OFFSETS, 11)
    for game, rolls in enumerate(GAMES):
        for outcome in range(11):
            first, last = max(stretches_without(outcome, rolls), key=lambda x: x[1] - x[0])
            assert (starts[game, outcome], lengths[game, outcome]) == (first, last - first + 1)


def test_a_seats_run_of_sevens_outlasts_other_totals():
    totals = np.array([7, 7, 5, 7, 8, 7, 7, 3], np.uint8)
    seats = np.array([1, 2, 1, 2, 1, 2, 1, 2], np.uint8)
    counts, runs = sevens_by_seat(totals, seats, np.array([0, 8]))
    assert (counts[0, :3].tolist(), runs[0]) == ([2, 3, 0], 3)
