from dataclasses import replace
from datetime import datetime, timedelta
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diceaudit.rolls.games import Fact, Game
from diceaudit.store.joining import (
    ContradictionError,
    check_agreement,
    content,
    join,
    overwrite,
    richness,
)

START = datetime(2026, 1, 1, 23, 59)
ROLLS = 10


def piece(first=0, end=ROLLS, faces=True, seats=True, times=True, **changes):
    """Rolls `first` to `end` of one game, as a file that holds only those would give them."""
    rolls = np.arange(first, end)
    die1, die2, seat = rolls % 6 + 1, rolls % 4 + 1, rolls % 2 + 1
    facts = [
        Fact("paid", value, None if mask.all() else np.packbits(mask, bitorder="little").tobytes())
        for value, mask in [("no", seat == 2), ("yes", seat == 1)]
        if mask.any()
    ]
    game = Game(
        "g",
        "roll-table",
        die1 + die2,
        die1=die1 if faces else None,
        die2=die2 if faces else None,
        seats=seat if seats else None,
        indexes=rolls + 1 if first else None,
        started_at=START + timedelta(seconds=30 * first) if times else None,
        seconds=30 * (rolls - first) if times else None,
        player_ids=["ann", "bob"] if seats else None,
        completed=end == ROLLS,
        first_line=2,
        facts=facts,
    )
    return replace(game, **changes)


def joined(one, other):
    check_agreement(one, other)
    return join(*sorted((one, other), key=richness, reverse=True))


@given(st.data())
def test_fragments_in_any_order_give_the_whole_game(data):
    cuts = sorted(data.draw(st.sets(st.integers(1, ROLLS - 1), min_size=1, max_size=4)))
    bounds = zip([0, *cuts], [*cuts, ROLLS], strict=True)
    pieces = [piece(max(0, a - data.draw(st.integers(0, 2))), b) for a, b in bounds]
    assert content(reduce(joined, data.draw(st.permutations(pieces)))) == content(piece())


@given(st.permutations(["faces", "seats", "times"]))
def test_each_record_adds_what_it_knows(inputs):
    records = [piece(**{name: name == known for name in inputs}) for known in inputs]
    assert content(reduce(joined, records)) == content(piece())


def test_a_gap_stays_a_gap():
    game = joined(piece(0, 2), piece(5, 7))
    assert (game.indexes.tolist(), game.seconds.tolist()) == ([1, 2, 6, 7], [0, 30, 150, 180])


def test_what_covers_only_some_rolls_is_not_claimed_for_all():
    game = joined(piece(0, 7, positions=b"board"), piece(7, faces=False))
    assert (game.die1, game.positions, game.lines.tolist()) == (None, None, [*range(2, 9), 0, 0, 0])
    assert joined(piece(positions=b"board"), piece(0, 4)).positions == b"board"


def test_counts_and_records_that_start_midway_yield_to_the_whole_game():
    totals = piece().totals
    for partial in (
        Game("g", "counts", np.sort(totals), ordered=False),
        Game("g", "log", totals[4:], starts_midway=True),
    ):
        assert content(joined(partial, piece())) == content(piece())
        with pytest.raises(ContradictionError):
            joined(replace(partial, totals=[12, 12]), piece())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"totals": [*piece().totals[:9], 12]}, "total of roll 10 is 12 here, but 6"),
        ({"die1": piece().die2, "die2": piece().die1}, "first die of roll 5 is 1 here, but 5"),
        ({"seats": [1] * ROLLS}, "seat of roll 2 is 1 here, but 2"),
        ({"started_at": START + timedelta(days=1)}, "2026-01-02 here, but on 2026-01-01"),
        ({"player_ids": ["ann", "cy"]}, "player in seat 2"),
        ({"facts": [Fact("paid", "yes")]}, "group_paid"),
    ],
)
def test_contradictions_say_what_differs(changes, message):
    with pytest.raises(ContradictionError, match=message):
        check_agreement(piece(), replace(piece(), **changes))


def test_a_correction_keeps_the_rolls_that_it_does_not_speak_of():
    correction = piece(3, 5, faces=False, totals=np.array([12, 12]))
    totals = piece().totals.tolist()
    assert overwrite(piece(), correction).totals.tolist() == [*totals[:3], 12, 12, *totals[5:]]
    assert len(overwrite(piece(), piece(0, 9, completed=True)).totals) == 9
