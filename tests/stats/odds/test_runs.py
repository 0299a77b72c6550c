import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from diceaudit.stats.odds.runs import Runs, longest_repeats


def test_no_run_spans_missing_rolls():
    game = np.array([[0, 1, 1, 1, 1, 1, 0]], np.uint8)
    whole, broken = Runs(game, 2), Runs(game, 2, breaks=(3,))
    assert [part[0, 1] for part in whole.streaks] == [5, 1]
    assert [part[0, 1] for part in broken.streaks] == [3, 3]
    assert [part[0, 0] for part in broken.droughts] == [3, 3]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=40))
def test_longest_repeat_matches_a_plain_search(rolls):
    text = bytes(rolls)
    longest = max(
        size
        for start in range(len(text))
        for size in range(len(text) - start)
        if text[start : start + size] in text[start + size :]
    )
    for length, first, second in longest_repeats(np.array([rolls, rolls], np.uint8)):
        assert length == longest
        assert text[first : first + length] == text[second : second + length]
        assert first + length <= second
