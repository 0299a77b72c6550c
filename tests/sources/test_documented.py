"""A table in the documented form needs no guessing, and guessing would read it no differently."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from diceaudit.errors import InputError
from diceaudit.rolls import schema
from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import Dice
from diceaudit.sources.contract import Hints
from diceaudit.sources.export import SUFFIXES, write_rolls
from diceaudit.sources.guess.read import read_untidy
from diceaudit.sources.read import open_source
from diceaudit.sources.tables import delimited
from diceaudit.sources.tables.documented import read_documented
from diceaudit.sources.tables.raw import UntidyError
from tests.sources.written import read_path

CONVERT = """
import sys
from pathlib import Path
from diceaudit.cli.convert import convert

convert([Path(sys.argv[1])])
sys.exit([name for name in sys.modules if name.startswith("diceaudit.sources.guess")] or 0)
"""
ODD = ["", "NULL", "0", "7", "3.5", "3+4", "Total", "# note", "Game 2", "12:30", "03/04/2025"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_guessing_is_imported(tmp_path, suffix):
    games = [Game(f"g{n}", "", [7, 2], [3, 1], [4, 1], [1, 2]) for n in range(3000)]
    write_rolls(to_table(games[:2]), tmp_path / f"small{suffix}")
    write_rolls(to_table(games[2:]), tmp_path / f"large{suffix}")
    done = subprocess.run([sys.executable, "-c", CONVERT, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.endswith("Games: 3,000, rolls: 6,000.\n")


def random_table(rng):
    first, size = rng.choice([0, 1, 1]), rng.choice([1, 3, 6, 11, 90])
    rows = []
    for game in range(rng.choice([1, 1, 3])):
        for n in range(size):
            a, b = rng.randint(1, 6), rng.randint(1, 6)
            usual = [game, n + first, n % 3 + first, a, b, a + b, "balanced", f"p{n % 3}"]
            more = ["true", 3, "true", "false", "6=1", "true", "false", "true", "false"]
            expansion = [n % 5 == 4, ["ship", "blue", "green", "yellow"][n % 4]]
            last = [*expansion, "AB" * 32, "1e5", "007", "floats", n, n % 2]
            rows.append([*usual, 1_740_000_000 + n, *more, f"P {n % 3}", *last])
    names = [*schema.COLUMNS.names, "group_paid"]
    dice = rng.choice([[3, 4], [5], [3, 4, 5]])
    kept = dice + [at for at in range(len(names)) if not 3 <= at <= 5 and rng.random() < 0.6]
    kept = [at for at in kept if 0 in kept or names[at] != "nonce"]  # Or it is a bet history.
    rng.shuffle(kept)
    rows = [[str(row[at]) for at in kept] for row in rows]
    for _ in range(rng.choice([0, 1, 2])):
        rng.choice(rows)[rng.randrange(len(kept))] = rng.choice(ODD)
    if rng.random() < 0.3:
        rows.insert(rng.randint(0, len(rows)), rng.choice([[rng.choice(ODD)], rows[-1]]))
    return "".join(",".join(row) + "\n" for row in [[names[at] for at in kept], *rows])


def outcome(route, path, hints):
    raw = delimited.open_table(open_source(path, "t", "t"))
    try:
        readings = list(route(raw, "t", "text-table", hints))
    except InputError as error:
        return str(error)
    return [(r.games.to_pylist(), r.set_aside, r.notes) for r in readings]


@pytest.mark.usefixtures("in_pieces")
def test_both_routes_give_the_same_games_and_account(tmp_path):
    rng, path, compared = random.Random(1), tmp_path / "t.csv", 0
    for _ in range(300):
        path.write_text(random_table(rng))
        hints = Hints(rng.choice([None, None, Dice(1, 6)]))
        try:
            direct = outcome(read_documented, path, hints)
        except UntidyError:
            continue
        assert direct == outcome(read_untidy, path, hints), path.read_text()
        compared += 1
    assert compared > 100


@pytest.mark.usefixtures("in_pieces")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_stray_row_at_the_very_end_is_skipped_and_no_game_comes_twice(tmp_path, threads):
    rows = "".join(f"g{n // 10},3,4\n" for n in range(1000))
    (tmp_path / "t.csv").write_text(f"game_id,die1,die2\n{rows}Total,3000,4000\n")
    result = read_path(tmp_path / "t.csv", threads=threads)
    assert (len(result.games), result.set_aside) == (100, {})
    assert "Skipped as totals or averages: line 1002." in result.notes


def test_the_docs_list_the_columns_of_the_schema():
    page = (Path(__file__).parents[2] / "docs" / "reference" / "records.md").read_text()
    section = page.partition("## The roll table")[2].partition("\n#")[0]
    listed = re.findall(r"`([\w*]+)`", " ".join(re.findall(r"(?m)^\| (`[^|]*)", section)))
    assert sorted(listed) == sorted([*schema.COLUMNS.names, f"{schema.GROUP_PREFIX}*"])
