import datetime
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from diceaudit.errors import InputError
from diceaudit.sources.contract import Hints
from diceaudit.sources.discover import RecordFile
from diceaudit.sources.frames import is_frame, write_frame
from diceaudit.sources.read import read_file
from tests.sources.written import read_path

FULL = (
    "game_id,roll_index,seat,die1,die2,player_id,rolled_at,completed,group_level / "
    "10000000000000001,1,1,3,4,12345678901,2025-03-01T10:00:00Z,true,1 / "
    "10000000000000001,2,2,,,,2025-03-01T10:01:00Z,, / "
    "10000000000000001,3,1,6,6,12345678901,2025-03-01T10:02:00Z,false,2.5 / "
    "10000000000000002,1,,1,2,7,,true,1"
)


class Stream:
    """All that Polars and its like have in common."""

    def __init__(self, table):
        self.table = table

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__(requested_schema)


@pytest.fixture
def read_frame(tmp_path):
    def read_frame(frame):
        assert is_frame(frame)
        write_frame(frame, tmp_path / "t.frame")
        return read_path(tmp_path / "t.frame")

    return read_frame


def loaded(text, **options):
    return pd.read_csv(io.StringIO(text.replace(" / ", "\n")), **options)


def games_of(path):
    readings = read_file(RecordFile(path, "t"), Hints())
    games = pa.concat_tables(reading.games for reading in readings)
    return games.drop_columns(["format", "first_line", "lines"]).to_pylist()


def in_berlin(frame):
    return frame.assign(rolled_at=pd.to_datetime(frame.rolled_at).dt.tz_convert("Europe/Berlin"))


def with_views(frame):
    table = pa.table(frame)
    views = table["rolled_at"].cast(pa.string_view()).dictionary_encode()
    return Stream(table.drop_columns("rolled_at").append_column("rolled_at", views))


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype("category"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"die1": "float32", "die2": "Sparse[float]"}),
        lambda frame: frame.assign(die1=["3", None, 6.0, np.int8(1)]),
        lambda frame: frame.set_index("game_id"),
        lambda frame: frame.set_index("game_id", drop=False),
        lambda frame: frame.set_index(["game_id", "roll_index"]),
        lambda frame: frame.set_axis([9, 3, 3, 5]),
        lambda frame: pd.concat({"rolls": frame}, axis=1),
        lambda frame: pd.concat([frame, frame.seat], axis=1),
        lambda frame: frame.assign(other=[1j, 2j, 3j, 4j], big=1e300, span=pd.Timedelta(1)),
        in_berlin,
        lambda frame: in_berlin(frame).astype(object),
        lambda frame: pa.table(frame.set_axis([9, 3, 3, 5])),
        lambda frame: pa.record_batch(frame),
        with_views,
    ],
)
def test_a_frame_gives_the_games_of_its_csv_and_is_left_as_it_was(tmp_path, change):
    (tmp_path / "csv").write_text(FULL.replace(" / ", "\n"))
    frame = change(loaded(FULL))
    write_frame(frame, tmp_path / "frame")
    assert games_of(tmp_path / "frame") == games_of(tmp_path / "csv")
    if isinstance(frame, pd.DataFrame):
        pd.testing.assert_frame_equal(frame, change(loaded(FULL)))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("3,4 / 6,6 / 1,2 / 5,2", {"header": None}),
        ("6 / 8 / 11", {"header": None}),
        ("turn,roll,,turn,roll / 1,6,,1,9 / 2,8,,2,4 / 3,7,,,", {}),
        (",total / 0,6 / 1,8 / 2,7", {}),
        ("game_id,total / 123456789012345678901234567890,6 / 123456789012345678901234567891,8", {}),
    ],
)
def test_what_pandas_makes_of_odd_headers_and_ids_is_undone(read, read_frame, text, options):
    assert read_frame(loaded(text, **options)).totals == read(text).totals


def test_series_lists_and_counts(read_frame):
    assert read_frame(pd.Series([6, 8, 7])).totals == {"t": [6, 8, 7]}
    lists = pd.DataFrame({"game": ["a", "b"], "rolls": [np.array([6, 8, 7]), (5, 9.0, 4)]})
    assert read_frame(lists).totals == {"a": [6, 8, 7], "b": [5, 9, 4]}
    counts = pd.DataFrame([[1] * 11], columns=range(2, 13), index=pd.Index(["a"], name="game"))
    assert read_frame(counts).totals == {"a": list(range(2, 13))}


def test_dates(read_frame):
    frame = pd.DataFrame({"total": [6], "rolled_at": [datetime.date(2025, 3, 4)]})
    for form in (frame, pa.table(frame)):
        assert str(read_frame(form).only.started_at).startswith("2025-03-04")


@pytest.mark.parametrize("die", [3.5, 3.0000001, -3.0, np.inf, True, "three"])
def test_a_bad_die_sets_its_game_aside(read_frame, die):
    result = read_frame(pd.DataFrame({"game_id": [*"aab"], "die1": [1, die, 2], "die2": 4}))
    assert (result.totals, result.set_aside["a"].place) == ({"b": [6]}, "row 2")


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(), "the DataFrame holds no rolls"),
        (loaded("game_id,total"), "the DataFrame holds no rolls"),
        (pd.DataFrame([[6, 8]], columns=["total", "total"]), "could each be the roll"),
        (pd.DataFrame({"game_id": [1, 1e17], "total": 6}), "row 2.*Load the column as text"),
        (pd.DataFrame({("die1", "sum"): [6], ("die2", "max"): [3]}), "several levels"),
        (pd.DataFrame({"total": ["6", "\udc80"]}, dtype=object), "cannot be read as a table"),
        (pa.chunked_array([[6, 8]]), "named columns"),
    ],
)
def test_a_bad_frame_is_refused_without_naming_a_path(tmp_path, frame, message):
    def attempt():
        write_frame(frame, tmp_path / "f")
        list(read_file(RecordFile(tmp_path / "f", "t", "the DataFrame"), Hints()))

    with pytest.raises(InputError, match=message) as refusal:
        attempt()
    assert str(tmp_path) not in str(refusal.value)


def test_telling_paths_from_frames_does_not_import_pandas():
    script = (
        "import sys, pathlib; from diceaudit.sources.frames import is_frame; "
        "assert not any(map(is_frame, ['a.csv', pathlib.Path(), [], {}])); "
        "assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
