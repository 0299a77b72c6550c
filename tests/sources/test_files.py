"""Finding files, opening archives, and the limits."""

import gzip
import io
import os
import tarfile
import tracemalloc
import zipfile
from pathlib import PurePath

import pytest

from diceaudit.errors import InputError
from diceaudit.rolls import grouping
from diceaudit.sources import limits
from diceaudit.sources.discover import find_files, game_names
from tests.sources.written import read_path

ROLLS = b"total\n7\n4\n"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            item = tarfile.TarInfo(name)
            if isinstance(content, str):
                item.type, item.linkname, content = tarfile.SYMTYPE, content, b""
            item.size = len(content)
            archive.addfile(item, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("/a/x.csv /a/y.log.json.gz", "x y.log"),
        ("/a/red/rolls.csv /a/blue/rolls.csv /a/z.txt", "red blue z"),
        ("/a/1.csv /a/2.csv /b/1.csv /b/2.csv", "a/1 a/2 b/1 b/2"),
        ("/p/a/x.csv /q/a/x.csv", "p/a/x q/a/x"),
        ("/a/x.csv /a/x.txt", "x.csv x.txt"),
    ],
)
def test_games_are_named_as_briefly_as_tells_them_apart(paths, names):
    assert game_names([PurePath(path) for path in paths.split()]) == names.split()


def test_folders_are_walked_once_without_their_clutter(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("b.csv", "in/a.csv", ".hidden", "~$lock.xlsx", "j.sqlite-wal", "Thumbs.db"):
        (tmp_path / name).write_bytes(ROLLS)
    (tmp_path / "in/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert [file.name for file in find_files([tmp_path, tmp_path / "b.csv"])] == ["b", "a"]
    with pytest.raises(InputError, match="no file or folder"):
        find_files([tmp_path / "absent"])


def test_a_name_that_is_not_text_is_spelt_out(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9\x1b.csv")).write_bytes(ROLLS)
    assert list(read_path(tmp_path).games) == ["caf\\udce9\\x1b"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_bad_member_is_named_and_the_rest_are_read(read, pack):
    late_damage = b'{"total": 7}\n' * 30_000 + b'{"tot'
    result = read(
        pack(
            {
                "a.csv": ROLLS,
                "b.jsonl": late_damage,
                "__MACOSX/._a.csv": b"\0",
                "c.zip": zipped({"d.txt": b"8 9"}),
            }
        )
    )
    assert result.totals == {"a": [7, 4], "d": [8, 9]}
    (message,) = result.skipped
    assert "t.dat/b.jsonl is truncated or corrupt: line 30001" in message


def test_a_member_with_a_wrong_checksum_is_skipped(read):
    result = read(zipped({"a.csv": ROLLS, "b.csv": b"total\n8\n"}).replace(b"\n8\n", b"\n9\n"))
    assert (list(result.games), len(result.skipped)) == (["a"], 1)


def test_members_names_and_links_lead_nowhere(read, tmp_path):
    outside = tmp_path / "outside.csv"
    outside.write_bytes(b"total\n12\n")
    result = read(tarred({str(outside): ROLLS, "../../up.csv": ROLLS, "link.csv": str(outside)}))
    assert result.totals == {"outside": [7, 4], "up": [7, 4]}
    assert outside.read_bytes() == b"total\n12\n"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["outside.csv", "t.dat"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not in a format"),
        (zipped({"a.csv": ROLLS})[:-30], "truncated or corrupt"),
        (tarred({"a.csv": ROLLS, "b.csv": ROLLS})[:1024], "truncated or corrupt"),
        (zipped({"notes.txt": b"Hello."}), "holds no readable record"),
        (b"game,d1,d2\na,1,2\na,3,4\na,5", "truncated: line 4"),
        (b'd1,d2,note\n1,2,"oops\n3,4,x\n', "on line 2 is never closed"),
        (b'd1,d2,note\n1,2,"oops\n3,4,x\n5,6,"y"\n', "on line 2 is never closed"),
        (b"total\n" + b"7\n" * 9000 + bytes(500), "line 9002 holds a zero byte"),
        ("total\n7\n4\n".encode("utf-16")[:-1], "not valid UTF-16"),
        (b'[{"total": 7}, {"total"', "not valid JSON"),
        (b"PAR1" + bytes(20), "corrupt Parquet"),
        (b"[" * 100_000, "nested deeper"),
        (b'{"a":' * 65 + b"1" + b"}" * 65, "nested deeper"),
        (
            gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(ROLLS))))),
            "layers deep",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=rf"t\.dat.*{message}"):
        read(content)


def test_a_long_line_within_the_limit_is_read(read):
    assert read("Friday / " + "7 4 " * 70_000).totals == {"t": [7, 4] * 70_000}


def test_an_endless_line_is_refused_without_being_held(tmp_path):
    (tmp_path / "line").write_bytes(b"total\n" + b"7" * (40 << 20))
    tracemalloc.start()
    with pytest.raises(InputError, match="line 2 is longer than the limit"):
        read_path(tmp_path / "line")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 << 20


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("MAX_UNPACKED_BYTES", gzip.compress(ROLLS * 200), "unpacks to more than"),
        ("MAX_UNPACKED_BYTES", zipped({f"{n}": ROLLS * 20 for n in range(9)}), "unpacks to more"),
        ("MAX_REPEATED_BYTES", gzip.compress(b"7,\n" * 9000), "the same few bytes"),
        ("MAX_ARCHIVE_MEMBERS", zipped({f"{n}": b"" for n in range(501)}), "more than 500 files"),
        ("MAX_DOCUMENT_BYTES", str([7] * 500).encode(), "one JSON document"),
        ("MAX_ROLLS_PER_GAME", b"7\n" * 501, "game of more than 500 rolls"),
        ("MAX_ROLLS_PER_GAME", b"7\n" * 200_000, "game of more than 500 rolls"),
        ("MAX_COUNTED_ROLLS", b"total,count\n7,501\n", "counts more than 500"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(read, monkeypatch, limit, content, message):
    monkeypatch.setattr(grouping if limit == "MAX_ROLLS_PER_GAME" else limits, limit, 500)
    with pytest.raises(InputError, match=message):
        read(content)
