import json

import numpy as np
import pytest

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.positions import decode
from diceaudit.sources.formats.parsing import CATAN_DICE
from diceaudit.sources.formats.production import GOLD, Hex, Snapshot, positions_from
from tests.sources.formats.catanova_journal import moves, write_journal
from tests.sources.formats.reading import read, read_text
from tests.sources.formats.samples import colonist_replay
from tests.sources.formats.table_game import play


@pytest.mark.parametrize("format_", ["colonist", "catanova"])
def test_every_total_pays_what_plain_loops_say(tmp_path, format_):
    turns = play(80, 4, stock=7)
    if format_ == "colonist":
        result = read_text(tmp_path, json.dumps(colonist_replay(turns)))
    else:
        result = read(write_journal(tmp_path / "journal", {"room": [moves(turns)]}))
    positions = decode(Rolls(result.table), CATAN_DICE)
    assert result.failures == []
    assert positions.withheld.any()
    assert positions.at_risk.any()
    for roll, turn in enumerate(turns):
        table, earlier = turn.before, turns[max(0, roll - 1)].before
        paid = [[claim.total() for claim in table.payout(total)] for total in range(2, 13)]
        assert positions.paid[roll].T.tolist() == paid
        assert list(positions.points[roll]) == [table.points(seat) for seat in range(4)]
        hands = list(map(sum, table.hands))
        assert list(positions.at_risk[roll]) == [hand // 2 * (hand > 7) for hand in hands]
        assert positions.robber_moved[roll] == (table.robber != earlier.robber)
        assert list(positions.built[roll]) == [
            table.points(s) > earlier.points(s) for s in range(4)
        ]


@pytest.mark.parametrize(
    ("resource", "claims", "playing", "robber", "paid", "blocked", "withheld"),
    [
        (0, [2, 1], [True, True], -1, [2, 1], [0, 0], [0, 0]),
        (0, [2, 2], [True, True], -1, [0, 0], [0, 0], [2, 2]),
        (0, [4, 0], [True, True], -1, [3, 0], [0, 0], [1, 0]),
        (0, [2, 2], [True, False], -1, [2, 0], [0, 0], [0, 0]),
        (0, [2, 2], [True, True], 0, [0, 0], [2, 2], [0, 0]),
        (GOLD, [2, 2], [True, True], -1, [2, 2], [0, 0], [0, 0]),
    ],
)
def test_a_bank_of_three(resource, claims, playing, robber, paid, blocked, withheld):
    yields = np.array(claims, np.float32)[:, None]
    snapshot = Snapshot(yields, robber, [3] * 5, [0, 0], [2, 2], playing)
    positions = positions_from([Hex(6, resource)], [None, snapshot])
    assert list(positions.known) == [False, True]
    tables = positions.paid, positions.blocked, positions.withheld
    assert [list(table[1, :, 4]) for table in tables] == [paid, blocked, withheld]
