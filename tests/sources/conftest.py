import pytest

from diceaudit.rolls import grouping, held
from diceaudit.sources.tables import delimited, json_text, parquet, text
from tests.sources.written import read_path


@pytest.fixture
def read(tmp_path):
    """Read text, in which ` / ` ends a line, or bytes, from a file whose game is called `t`."""

    def read(content, **options):
        path = tmp_path / "t.dat"
        if isinstance(content, str):
            content = (content.replace(" / ", "\n") + "\n").encode()
        path.write_bytes(content)
        return read_path(path, **options)

    return read


@pytest.fixture
def in_pieces(monkeypatch):
    """Makes a file of a few kilobytes take the way of a huge one."""
    monkeypatch.setattr(text, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    monkeypatch.setattr(delimited, "_LARGEST_BLOCK_BYTES", 2000)
    monkeypatch.setattr(held, "ROWS_IN_MEMORY", 50)
    monkeypatch.setattr(parquet, "ROWS_PER_PART", 70)
    monkeypatch.setattr(grouping, "ROWS_PER_PARTITION", 100)
    for module in (delimited, json_text, parquet):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 40)
