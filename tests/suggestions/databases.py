"""Suggestions about databases."""

import sqlite3
from contextlib import closing

from tests.pipeline.support import Site
from tests.suggestions.others import Case

IN_INBOX = "data/records/game.db"
SUGGESTED = "SELECT match_id AS game_id, d1 AS die1, d2 AS die2 FROM throws ORDER BY game_id, id"


def config(query, file="game.db"):
    return {"databases": {"live": {"url": f"sqlite:///{file}", "query": query}}}


def database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "CREATE TABLE accounts (id, name); CREATE TABLE throws (id, match_id, d1, d2);"
            "INSERT INTO throws VALUES (2, 'a', 6, 2), (1, 'a', 1, 3), (3, 'b', 5, 4)"
        )


def beside_a_file(path):
    """So that the first run saves a store, which remembers it as unreadable."""
    Site(path.parents[2]).put("a.csv", "game_id,total\nc,7\n")
    database(path)


def narrowed(path):
    """Both games are stored, and then the query leaves one out."""
    database(path)
    site = Site(path.parent)
    site.configure(**config(SUGGESTED))
    site.load()
    site.configure(**config(SUGGESTED.replace("ORDER", "WHERE match_id = 'a' ORDER")))


def replaced_by_another(path):
    """Three games are stored, and then another database gives other games under their ids."""
    site = Site(path.parent)
    for name, die in [("old", 1), ("game", 2)]:
        database(path.with_stem(name))
        query = f"SELECT id AS game_id, d1 AS die1, {die} AS die2 FROM throws"
        site.configure(databases={name: {"url": f"sqlite:///{name}.db", "query": query}})
        if name == "old":
            site.load()


CASES = [
    *(
        Case("run", says, says.split()[-1], gives, {"game.db": replaced_by_another})
        for says, gives in [
            ("run again with --replace", "3 games, 0 conflicts"),
            ("has had, and use --separate-ids", "6 games, 0 conflicts"),
        ]
    ),
    Case(
        "run",
        "Its tables are throws (id, match_id, d1, d2), accounts (id, name). To read it, put this "
        "in the config, adjust the query, and try it with `diceaudit convert`: "
        f'databases: {{live: {{url: "sqlite:///{IN_INBOX}", query: "{SUGGESTED}"}}}}',
        config(SUGGESTED, IN_INBOX),
        "3 games, 0 conflicts",
        {IN_INBOX: beside_a_file},
    ),
    Case(
        "convert",
        "put a query under `databases:`",
        config(SUGGESTED),
        r"2 games: 4 8 \| 9",
        {"game.db": database},
    ),
    Case("run", "run again with --prune", "--prune", "1 games, 0 conflicts", {"game.db": narrowed}),
]
