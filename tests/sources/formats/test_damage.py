"""Whatever happens to a record, its reader gives games that fit the dice, or an `InputError`."""

import json
import random
import sqlite3
from contextlib import closing, suppress

import pytest

from diceaudit.errors import InputError
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.positions import decode
from diceaudit.sources.formats import READERS, parsing
from tests.sources.formats.catanova_journal import COLUMNS, moves, write_journal
from tests.sources.formats.reading import read, read_text, source_of
from tests.sources.formats.samples import SAMPLES, catanatron_game, colonist_replay
from tests.sources.formats.table_game import play

ROUNDS = 120
BY_FORMAT = {reader.format: reader for reader in READERS}
ODD = [None, -1, 0, 300, 2**63, 1e308, 3.6, True, "", "x", "\ud800", [], [[]], [1, 2], {}, {"a": 1}]

pytestmark = pytest.mark.filterwarnings("error")


def survives(path, format_):
    with suppress(InputError):
        result = read(path, BY_FORMAT[format_])
        for game in result.games:
            assert len(game.totals) > 0
            assert 2 <= game.totals.min() <= game.totals.max() <= 12
            assert game.seats is None or len(game.seats) == len(game.totals)
        decode(Rolls(result.table), parsing.CATAN_DICE)


def with_one_odd_value(document, rng):
    document = holder = json.loads(json.dumps(document))
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (holder[key] and isinstance(holder[key], dict | list)) or rng.random() < 0.1:
            holder[key] = rng.choice(ODD)
            return document
        holder = holder[key]


@pytest.mark.parametrize("format_", SAMPLES)
def test_damaged_bytes(tmp_path, format_):
    rng = random.Random(1)
    path, _ = SAMPLES[format_](tmp_path)
    intact = path.read_bytes()
    for _ in range(ROUNDS):
        data = bytearray(intact)
        for _ in range(rng.choice([1, 1, 5, 40])):
            at, size = rng.randrange(len(data) + 1), rng.choice([1, 1, 1, 30, 3000])
            same_size = [rng.randbytes(size), bytes(rng.choices(b"0123456789", k=size))]
            data[at : at + size] = rng.choice([*same_size, *same_size, b"", data[at:][:size] * 2])
        path.write_bytes(data[: rng.choice([None, None, rng.randrange(len(data) + 1)])])
        survives(path, format_)


@pytest.mark.parametrize(
    ("format_", "build"), [("colonist", colonist_replay), ("catanatron", catanatron_game)]
)
def test_odd_values_in_json(tmp_path, format_, build):
    rng, document = random.Random(2), build(play(8))
    for _ in range(3 * ROUNDS):
        (tmp_path / "game").write_text(json.dumps(with_one_odd_value(document, rng)))
        survives(tmp_path / "game", format_)


def test_odd_values_in_a_journal(tmp_path):
    rng, game, path = random.Random(3), moves(play(3)), tmp_path / "journal"
    for _ in range(ROUNDS):
        odd = [(kind, seat, with_one_odd_value(state, rng)) for kind, seat, state in game[1:]]
        path.unlink(missing_ok=True)
        write_journal(path, {"room": [[game[0], *odd]]}, 5)
        with closing(sqlite3.connect(path)) as database, database:
            column = rng.choice(COLUMNS).split()[0]
            value = rng.choice([None, -1, 2.5, b"\xff", json.dumps(rng.choice(ODD))])
            change = f"UPDATE game_events SET {column} = ? WHERE revision = ?"
            database.execute(change, [value, rng.randint(5, 11)])
        survives(path, "catanova")


@pytest.mark.parametrize("format_", SAMPLES)
def test_only_its_own_reader_recognises_a_record(tmp_path, format_):
    source = source_of(SAMPLES[format_](tmp_path)[0])
    assert [reader.format for reader in READERS if reader.recognises(source)] == [format_]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"eventHistory": ' + "[" * 100_000, "cut short or damaged"),
        ('{"data": {"eventHistory": {"events": [', "cut short or damaged"),
        ("catanlog v0.9.1\n" + "x" * (1 << 21), "line 2, is longer than the limit"),
        ("catanlog v0.9.1\nplayers: 3\n", "header does not end"),
        ('<p>colonist</p><a data-index="1" ' + "<span color:" * 50_000 + ">", "holds no rolls"),
    ],
    ids=["deep", "truncated", "long line", "no header", "unclosed tags"],
)
def test_refusals_name_the_file_and_the_fault(tmp_path, text, message):
    with pytest.raises(InputError, match=f"^game.*{message}"):
        read_text(tmp_path, text)


def test_a_document_over_the_limit_is_not_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_DOCUMENT_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read(SAMPLES["colonist"](tmp_path)[0])
