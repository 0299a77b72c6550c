import numpy as np

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import UNKNOWN_SECOND, Game, from_table, offsets_of, pack, to_table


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
