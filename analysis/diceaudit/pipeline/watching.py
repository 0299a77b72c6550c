"""Brings a new or edited watch up to date. From then on it is tallied as games are scored."""

import json

import numpy as np
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from diceaudit.config import Settings
from diceaudit.rolls.arrays import day_number
from diceaudit.rolls.side_facts import with_side_facts
from diceaudit.rules import parse_rule
from diceaudit.sources.side_table import read_side_table
from diceaudit.stats.batching import batches
from diceaudit.stats.sums import Sums, add_sums
from diceaudit.stats.watches import tally_watches
from diceaudit.store.games import stream_games
from diceaudit.store.schema import read_meta
from diceaudit.store.scores import add_rows, to_rows
from diceaudit.store.watches import TALLIED, drop_watch_sums


def catch_up_watches(store: DuckDBPyConnection, settings: Settings) -> None:
    """It reads only the games from a new watch's date, and redoes no other sum."""
    tallied = json.loads(read_meta(store).get(TALLIED, "[]"))
    new = {name: each for name, each in settings.watches.items() if each.key not in tallied}
    drop_watch_sums(store, but=[each for each in settings.watches.values() if each.key in tallied])
    if not new:
        return
    first = day_number(min(watch.since for watch in new.values()))
    only_new, side = (
        settings.model_copy(update={"watches": new}),
        read_side_table(settings.side_table),
    )
    sums: dict[str, Sums] = {}
    for games in stream_games(store, f"FROM games WHERE rule IS NOT NULL AND day >= {first:d}"):
        for rule in games["rule"].unique().to_pylist():
            own = with_side_facts(games.filter(pc.field("rule") == rule), side)
            parts = [sums[rule]] if rule in sums else []
            parts += [
                Sums(batch.days, tally_watches(batch))
                for batch in batches(own, parse_rule(rule), only_new, in_pieces=True)
            ]
            sums[rule] = add_sums(parts, np.unique(np.concatenate([one.days for one in parts])))
    add_rows(store, "day_sums", to_rows(sums))
