"""What only a huge table goes through must read it as a small one is read."""

import random

import numpy as np
import pyarrow as pa
import pytest

from diceaudit.rolls.columns import as_text, flags, is_coded
from diceaudit.sources.tables.delimited import _regular_columns
from diceaudit.sources.tables.plain_blocks import line_feeds, plain_columns
from tests.sources.written import read_path


def random_block(rng, width):
    """Its cells are of every size, and differ in one place, so that a skipped byte would show."""
    pools = []
    for _ in range(width):
        sizes = [rng.randrange(30) for _ in range(3)]
        cells = ["a" * at + odd + "a" * (n - at) for n in sizes for at in range(n) for odd in "bé"]
        pools.append(["", "a", *cells[: rng.choice([2, 200])]])
    rows = [",".join(map(rng.choice, pools)) for _ in range(rng.choice([9, 40, 900]))]
    return "\n".join([*rows, ""]).encode()


def test_a_plain_block_gives_the_cells_that_arrow_does():
    rng, coded = random.Random(0), 0
    for _ in range(150):
        width = rng.randint(1, 5)
        block = random_block(rng, width)
        assert line_feeds(block) == block.count(b"\n")
        columns = plain_columns(block, ",", width)
        assert list(map(as_text, columns)) == _regular_columns(block, ",", width)
        for column in filter(is_coded, columns):
            assert len(column.dictionary.unique()) == len(column.dictionary)
            coded += 1
    assert coded > 100


@pytest.mark.parametrize(
    "odd",
    ["g,1\n", "g,1,2,3\n", "g,1\ng,1,2,3\n", "\n", '"g",1,2\n', "g, 1,2\n", "g,1,2\xa0\n", "g,1,2"],
)
@pytest.mark.parametrize("before", [2, 100])
def test_any_other_block_is_left_to_arrow(odd, before):
    assert plain_columns(("g,1,2\n" * before + odd).encode(), ",", 3) is None


def test_flags_are_read_from_any_offset():
    values = np.random.default_rng(0).random(40) < 0.5
    for start in range(20):
        assert flags(pa.array(values)[start:-3]).tolist() == values[start:-3].tolist()


@pytest.mark.parametrize("threads", [1, 2])
def test_long_games_that_wait_on_disk_come_back_whole(tmp_path, request, threads):
    rng, lines = random.Random(0), ["game_id,roll_index,seat,die1,die2,rule,player_id,rolled_at"]
    for game, rolls in enumerate([5, 700, 400, 3, 8, 300]):
        for roll in range(rolls):
            die = "x" if (game, roll) == (2, 250) else rng.randint(1, 6)
            time = np.datetime64("2025-01-01T00:00:00") + 200 * roll
            lines.append(f"g{game},{roll + 1},{roll % 3 + 1},{die},4,balanced,p{roll % 3},{time}Z")
    (path := tmp_path / "t.csv").write_text("\n".join([*lines, ""]))
    at_once = read_path(path)
    request.getfixturevalue("in_pieces")
    pieced = read_path(path, threads=threads)
    assert (list(pieced.games), list(pieced.set_aside)) == (["g0", "g1", "g3", "g4", "g5"], ["g2"])
    assert (pieced.set_aside, pieced.notes) == (at_once.set_aside, at_once.notes)
    for name in ("totals", "die1", "seats", "seconds", "mode", "player_ids", "first_line"):
        assert pieced.column(name) == at_once.column(name)
