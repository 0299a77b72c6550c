"""Saves a store of the current schema version, for later releases to be tested against.

Run `python -m tests.store.versions.make_sample` once for each new version, and commit the file.
"""

import gzip
import tempfile
from pathlib import Path

from diceaudit.store.schema import MIGRATIONS
from tests.pipeline.support import Site

FOLDER = Path(__file__).parent


def stock(site):
    site.put("records.csv", (FOLDER / "records.csv").read_text())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        stock(site)
        site.load()
        with (FOLDER / f"{len(MIGRATIONS)}.duckdb.gz").open("xb") as sample:
            sample.write(gzip.compress(site.workspace.store.read_bytes(), mtime=0))
