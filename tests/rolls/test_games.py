from datetime import datetime, timedelta

import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import UNKNOWN_SECOND, Game, from_table, offsets_of, pack, to_table
from diceaudit.store.connection import memory_store
from diceaudit.store.games import insert_games


def test_seconds_take_two_bytes_unless_the_game_is_too_long_for_them():
    times = [[0, 65_534, UNKNOWN_SECOND], None, [0, 65_535, UNKNOWN_SECOND, 10**8], [], [0, 9]]
    totals = [[7] * (2 if own is None else len(own)) for own in times]
    table = to_table(
        Game("g", "test", rolls, seconds=own) for rolls, own in zip(totals, times, strict=True)
    )
    blobs = table["seconds"].to_pylist()
    assert blobs[0] == b"\x00\x00\xfe\xff\xff\xff"
    assert len(blobs[2]) == 16
    assert [
        g.seconds if g.seconds is None else g.seconds.tolist() for g in from_table(table)
    ] == times
    rolls = Rolls(table)
    flat = [*times[0], UNKNOWN_SECOND, UNKNOWN_SECOND, *times[2], *times[4]]
    assert rolls.seconds.tolist() == flat
    assert Rolls(table.slice(0, 1)).seconds.tolist() == times[0]
    packed = pack("seconds", np.array(flat), offsets_of(rolls.lengths), rolls.has("seconds"))
    assert packed.to_pylist() == blobs


def test_the_stores_view_of_rolls_reads_both_widths():
    start, store = datetime(2026, 1, 1), memory_store()
    times = {"long": [0, 65_535, UNKNOWN_SECOND, 10**8], "short": [0, 9, UNKNOWN_SECOND, 65_534]}
    games = [Game(key, "t", [7] * 4, seconds=own, started_at=start) for key, own in times.items()]
    insert_games(store, to_table(games), "independent")
    assert store.sql("SELECT rolled_at FROM rolls ORDER BY game_id, roll_index").fetchall() == [
        (None if second == UNKNOWN_SECOND else start + timedelta(seconds=second),)
        for own in times.values()
        for second in own
    ]
