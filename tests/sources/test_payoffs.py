import random

import numpy as np
import pyarrow as pa
import pytest

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.payoffs import faulty_payoffs, read_payoffs
from diceaudit.rolls.positions import decode
from diceaudit.rules import Dice, parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.sources.contract import Hints
from diceaudit.sources.discover import find_files
from diceaudit.sources.export import write_rolls
from diceaudit.sources.read import read_file


def read(path):
    readings = list(read_file(*find_files([path]), Hints()))
    set_aside = [item for reading in readings for item in reading.set_aside]
    return pa.concat_tables(reading.games for reading in readings), set_aside


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl"])
def test_positions_survive_the_roll_table(tmp_path, suffix):
    scene = Scene(table_sizes=(2, 3, 5), boards=0.7)
    games = simulate_games(parse_rule("balanced"), 12, np.random.default_rng(1), scene=scene)
    write_rolls(games, tmp_path / f"rolls{suffix}")
    found, _ = read(tmp_path / f"rolls{suffix}")
    assert 0 < games["positions"].null_count < 12
    assert found["positions"].to_pylist() == games["positions"].to_pylist()


def test_a_table_written_by_hand(tmp_path):
    (tmp_path / "rolls.csv").write_text(
        "game_id,roll_index,seat,total,payoffs\n"
        "g,3,1,6,\n"
        "g,1,1,8,6=2 8=1 points=3 | blocked_5=1  withheld_9=2 at_risk=4|\n"
        "g,2,2,7,out | 12=1 built=1 | 2=1\n"
    )
    games, _ = read(tmp_path / "rolls.csv")
    positions = decode(Rolls(games), Dice())
    assert positions.playing.tolist() == [[True] * 3, [False, True, True], [False] * 3]
    assert list(positions.paid[0, 0]) == [0, 0, 0, 0, 2, 0, 1, 0, 0, 0, 0]
    assert (positions.blocked[0, 1, 3], positions.withheld[0, 1, 7]) == (1, 2)
    assert (list(positions.points[0]), list(positions.at_risk[0])) == ([3, 0, 0], [0, 4, 0])
    assert (positions.paid[1, 1, 10], positions.paid[1].sum(), positions.built[1, 1]) == (
        1,
        2,
        True,
    )
    write_rolls(games, tmp_path / "again.csv")
    assert read(tmp_path / "again.csv")[0]["positions"] == games["positions"]


@pytest.mark.parametrize("cell", ["6=1.5", "6=256", "0=1", "six=1", "built=2", "6=1" + "|" * 12])
def test_a_bad_cell_sets_its_game_aside(tmp_path, cell):
    (tmp_path / "rolls.csv").write_text(f"game_id,total,payoffs\na,6,6=1|8=1\nb,6,{cell}\n")
    games, (set_aside,) = read(tmp_path / "rolls.csv")
    assert (len(games), set_aside.game_id, set_aside.place) == (1, "b", "line 3")
    assert "with | between seats" in set_aside.reason


def test_any_text_is_read_or_called_faulty():
    rng, pieces = random.Random(1), [*"|| =\t069é", "out", "points", "blocked_", "6=1", "255=255"]
    for _ in range(200):
        cells = pa.array(
            "".join(rng.choices(pieces, k=rng.randrange(30) // 9 * 5)) for _ in range(3)
        )
        assert len(faulty_payoffs(cells)) == 3
        assert len(read_payoffs(cells, np.array([0, 1, 3]))) == 2
