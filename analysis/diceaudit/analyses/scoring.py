"""Scores games under one rule: every tally, in batches that fit the processor's cache."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.analysis import Tally
from diceaudit.analyses.common.chosen import tally_chosen
from diceaudit.analyses.common.proofs import verify_games
from diceaudit.analyses.common.volume import tally_volume
from diceaudit.analyses.registry import ANALYSES, ROW_TABLES
from diceaudit.config import Settings
from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import Rule
from diceaudit.stats.batch import Tallies
from diceaudit.stats.batching import batches
from diceaudit.stats.sums import Sums, add_sums
from diceaudit.stats.watches import tally_watches


@dataclass(frozen=True)
class Scored:
    sums: Sums
    rows: dict[str, pa.Table]
    """For each of `ROW_TABLES`."""


def score_games(games: pa.Table, rule: Rule, settings: Settings, describe: bool = True) -> Scored:
    """`games` is a games table whose values all fit the rule's dice."""
    tallies: list[Tally] = [tally_volume, tally_chosen, tally_watches]
    tallies += [analysis.tally for analysis in ANALYSES if analysis.tally]
    tallies += [analysis.describe for analysis in ANALYSES if analysis.describe and describe]
    rows = {name: [schema.empty_table()] for name, schema in ROW_TABLES.items()}

    def parts() -> Iterator[Sums]:
        for batch in batches(games, rule, settings, in_pieces=True):
            arrays: Tallies = {}
            for name, tallied in (item for tally in tallies for item in tally(batch).items()):
                if name in rows:
                    rows[name].append(tallied)
                elif arrays.setdefault(name, tallied) is not tallied:
                    raise ValueError(f"Two analyses tally {name!r}")
            yield Sums(batch.days, arrays)
        for proved, tables in verify_games(games, rule):
            for name, table in tables.items():
                rows[name].append(table)
            yield proved

    sums = add_sums(parts(), np.unique(Rolls(games).days))
    return Scored(
        sums, {name: pa.concat_tables(own).combine_chunks() for name, own in rows.items()}
    )
