"""One table, written in many dialects and read back as the same games."""

import csv
import io
import json
import random
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from diceaudit.errors import InputError
from tests.sources.written import read_path, write_ods, write_xlsx

SPELLINGS = {
    "game": ["game_id", "Game", "MATCH ID", " game no. "],
    "index": ["roll_index", "Turn", "Roll #", "rollNumber"],
    "seat": ["seat", "Player No", "SEAT"],
    "die1": ["die1", "Die 1", "d1", "First die"],
    "die2": ["die2", "Die 2", "d2", "Second die"],
    "total": ["total", "Sum", "Result"],
    "time": ["rolled_at", "Timestamp", "Date"],
    "points": ["points", "Cards in hand"],
    "notes": ["notes", "Comment"],
}
TIMES = [
    datetime.isoformat,
    lambda time: f"{time:%d/%m/%Y %H:%M:%S}",
    lambda time: f"{time:%b %d, %Y %I:%M:%S %p}",
    lambda time: int(time.replace(tzinfo=UTC).timestamp()),
    lambda time: int(time.replace(tzinfo=UTC).timestamp() * 1000),
]
NOTES = ["", "", "", "ouch", 'a "seven"; again, really', "two\nlines", "café"]


def season(rng):
    """Rows of a few games, and what a reader must make of them."""
    rows, expected = [], {}
    for name in rng.sample(["007", "7", "Zoë's", "a, b", "x;y", "=1+1"], rng.randint(1, 5)):
        start = datetime(2024, 3, rng.randint(13, 28), 18)
        pairs = [(rng.randint(1, 6), rng.randint(1, 6)) for _ in range(rng.randint(8, 70))]
        for rank, (first, second) in enumerate(pairs):
            cells = (name, rank + 1, rank % 3 + 1, first, second, first + second)
            cells += (start + timedelta(seconds=40 * rank), rng.randint(2, 6), rng.choice(NOTES))
            rows.append(dict(zip(SPELLINGS, cells, strict=True)))
        expected[name] = (pairs, [rank % 3 + 1 for rank in range(len(pairs))], start, None)
    return rows, expected


def respelt(rng, rows):
    left_out = rng.choice(["total", "index", "notes"])
    names = [name for name in SPELLINGS if name != left_out]
    rng.shuffle(names)
    time, base = rng.choice(TIMES), rng.randint(0, 1)
    rows = [
        row | {"time": time(row["time"]), "index": row["index"] - base, "seat": row["seat"] - base}
        for row in rows
    ]
    rng.choice([rng.shuffle, list.reverse, len, len])(rows)
    return [rng.choice(SPELLINGS[name]) for name in names], [[r[n] for n in names] for r in rows]


def write_text(rng, path, headers, rows):
    mark, end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    stream = io.StringIO()
    writer = csv.writer(
        stream,
        delimiter=mark,
        lineterminator=end,
        quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    )
    stream.write(
        rng.choice(["", f"sep={mark}{end}", f"Club nights 2024{end}{end}", f"# 1 2 3{end}"])
    )
    writer.writerow(headers)
    point = rng.choice(["", ".0"])
    for row in rows:
        writer.writerow(f"{c}{point}" if isinstance(c, int) and c < 99 else c for c in row)
        if rng.random() < 0.03:
            stream.write(rng.choice(["", mark * (len(row) - 1), "# tea", mark.join(headers)]) + end)
    stream.write(
        rng.choice(["", f"Total{mark * (len(headers) - 1)}999{end}", f"({len(rows)} rows)"])
    )
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
    path.write_bytes(stream.getvalue().encode(encoding))


def write_json_lines(rng, path, headers, rows):
    records = (dict(zip(headers, row, strict=True)) for row in rows)
    path.write_text(
        "".join(json.dumps(record) + "\n" * rng.choice([1] * 50 + [2]) for record in records)
    )


def write_json(rng, path, headers, rows):
    records = [dict(zip(headers, row, strict=True)) for row in rows]
    columns = dict(zip(headers, zip(*rows, strict=True), strict=True))
    document = rng.choice([records, {"rolls": records}, [headers, *rows], columns])
    path.write_text(
        json.dumps(document, indent=rng.choice([None, 2])), rng.choice(["utf-8", "utf-16"])
    )


def write_parquet(rng, path, headers, rows):
    table = pa.table(list(map(list, zip(*rows, strict=True))), headers)
    pq.write_table(table, path, row_group_size=rng.choice([30, 1000]))


def write_sheet(rng, path, headers, rows):
    rows = [[f" {cell}" if str(cell)[:1] == "=" else cell for cell in row] for row in rows]
    if rng.random() < 0.5:
        write_xlsx(path, {"Rolls": [["Club nights"], [], headers, *rows]})
    else:
        write_ods(path, [headers, *rows])


CASES = {write_text: 60, write_json_lines: 10, write_json: 10, write_parquet: 6, write_sheet: 4}


@pytest.mark.parametrize(("write", "seed"), [(w, s) for w, n in CASES.items() for s in range(n)])
def test_every_dialect_reads_back_the_same_games(write, seed, tmp_path, request):
    rng = random.Random(seed)
    if seed % 2:
        request.getfixturevalue("in_pieces")
    rows, expected = season(rng)
    write(rng, tmp_path / "t", *respelt(rng, rows))
    result = read_path(tmp_path / "t", threads=1 + seed % 3)
    assert not result.set_aside
    assert expected == {
        name: (list(zip(g.die1, g.die2, strict=True)), list(g.seats), g.started_at, g.indexes)
        for name, g in result.games.items()
    }


@pytest.mark.usefixtures("in_pieces")
class TestBeyondTheSample:
    ROWS = " / ".join(f"g{n // 50},{n % 50 + 1},7" for n in range(1000))

    def test_a_game_that_comes_back_at_the_very_end_is_still_whole(self, read):
        result = read(f"game,turn,total / {self.ROWS} / g0,51,4 / g1,1,7")
        assert (result.totals["g0"], result.totals["g1"]) == ([7] * 50 + [4], [7] * 50)

    def test_a_late_bad_row_has_its_own_line(self, read):
        result = read(f'game,turn,total /  / "g\n0",1,7 / {self.ROWS} / z,1,x')
        assert (len(result.games), result.set_aside["z"].place) == (21, "line 1005")

    def test_late_damage_loses_the_whole_file(self, read):
        with pytest.raises(InputError, match="line 1002"):
            read(f'game,turn,total / {self.ROWS} / z,1,"7')

    def test_ids_fill_down_across_blocks(self, read):
        result = read("game,total / a,4" + " / ,7" * 2000 + " / b,5 / ,6")
        assert result.totals == {"a": [4] + [7] * 2000, "b": [5, 6]}

    def test_columns_per_game(self, read):
        result = read("A,B" + " / 7,8" * 1500 + " / 4," * 900)
        assert result.totals == {"A": [7] * 1500 + [4] * 900, "B": [8] * 1500}

    def test_bare_lines_that_grow_longer(self, read):
        assert read("7 8 / 9 / " * 900 + "2 3 4 5 6").totals["t"][-6:] == [9, 2, 3, 4, 5, 6]

    def test_a_key_that_first_appears_late_is_read(self, read):
        result = read(
            '{"game": "a", "total": 7} / ' * 300 + '{"game": "b", "total": 4, "rule": "flat"}'
        )
        assert result.column("mode") == {"a": None, "b": "flat"}

    def test_an_accent_that_first_appears_late_is_read(self, read):
        assert "café" in read(b"game,total\n" + b"a,7\n" * 20_000 + b"caf\xe9,4\n").games
