"""An operator's database, and ways to look at what is read from it."""

import sqlite3
from datetime import datetime, timedelta

import numpy as np
import pyarrow.parquet as pq
from adbc_driver_postgresql import dbapi

from diceaudit.config import Database
from diceaudit.sources.databases.fetch import Mark, fetch
from tests.dealing import deal

QUERY = """
SELECT game_id, ROW_NUMBER() OVER (PARTITION BY game_id ORDER BY id) AS roll_index,
    seat, die1, die2, 'balanced' AS rule, updated_at
FROM rolls ORDER BY game_id, id;  -- As docs/examples/export.sql numbers them.
"""
LIVE = {"url": "${DICE_DB}", "query": QUERY, "changed": "updated_at"}
_TABLE = """
CREATE TABLE rolls (id int, game_id text, seat int, die1 int, die2 int, updated_at timestamptz)
"""


def at(day, minute=0):
    return f"'{datetime(2025, 3, day, 12) + timedelta(minutes=minute)}+00:00'"


class Operator:
    def __init__(self, connection):
        self.connection = connection
        self.run("DROP TABLE IF EXISTS rolls", _TABLE)

    @classmethod
    def of_postgres(cls, url):
        return cls(dbapi.connect(url, autocommit=True))

    @classmethod
    def of_sqlite(cls, path):
        return cls(sqlite3.connect(path, isolation_level=None))

    def run(self, *statements):
        for statement in statements:
            cursor = self.connection.cursor()
            cursor.executescript(statement)
            cursor.close()

    def play(self, game, when, rolls=range(30), first_seat=1):
        self.run(inserting(game, when, rolls, first_seat))

    def close(self):
        self.connection.close()


def inserting(game, when, rolls=range(30), first_seat=1):
    """These rolls of a game, which is the same game whenever it is asked for."""
    pairs = deal(np.random.default_rng(game), 60)
    rows = (
        f"({game * 100 + n}, 'g{game}', {n % 3 + first_seat}, {pairs[n][0]}, {pairs[n][1]}, {when})"
        for n in rolls
    )
    return f"INSERT INTO rolls VALUES {', '.join(rows)}"


class Fetcher:
    """Fetches as one run after another would, without a store."""

    def __init__(self, folder, **settings):
        self.path, self.settings, self.mark = folder / "fetched", LIVE | settings, Mark()

    def rows(self, **columns):
        self.got = fetch("live", Database(**self.settings), columns, self.path, self.mark)
        self.mark = self.got.mark
        return pq.read_table(self.path).to_pylist() if self.got.has_rows else []

    def games(self):
        return sorted({row["game_id"] for row in self.rows()})


def configured(*sites, **settings):
    for site in sites:
        site.configure(databases={"live": LIVE | settings})


def state(site):
    """All that the findings follow from."""
    games = site.query("SELECT * EXCLUDE (source_id) FROM games ORDER BY game_id")
    return games, site.sums(), site.ledger()
