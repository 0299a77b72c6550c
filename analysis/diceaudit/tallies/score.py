"""Scores games under one rule: every tally, in batches that fit the processor's cache."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from diceaudit.config import Settings
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.positions import decode
from diceaudit.rules import Rule
from diceaudit.rules.replay import replay
from diceaudit.stats.batch import Batch, Tallies
from diceaudit.stats.sums import Sums, add_sums
from diceaudit.tallies.absence import tally_absence
from diceaudit.tallies.benefit import tally_benefit
from diceaudit.tallies.evenness import tally_evenness
from diceaudit.tallies.experience import tally_experience
from diceaudit.tallies.faults import FAULTS, find_faults
from diceaudit.tallies.groups import GROUP_ROWS, PLAYER_ROWS, RollerRows
from diceaudit.tallies.luck_spread import tally_luck
from diceaudit.tallies.order import tally_order
from diceaudit.tallies.pairs import tally_pairs
from diceaudit.tallies.seats import tally_seats
from diceaudit.tallies.stretches import STRETCH_KEYS, stretch_keys
from diceaudit.tallies.totals import tally_totals, tally_volume

ROLLS_PER_BATCH = 32_000

TALLIES: tuple[Callable[[Batch], Tallies], ...] = (
    tally_volume,
    tally_totals,
    tally_evenness,
    tally_order,
    tally_absence,
    tally_seats,
    tally_pairs,
)


@dataclass(frozen=True)
class Scores:
    sums: Sums
    by_game: dict[str, pa.Table]
    """Rows that belong to single games, for the tables of `store.scores.BY_GAME`."""
    groups: pa.Table


def score_games(games: pa.Table, rule: Rule, settings: Settings) -> Scores:
    """`games` is a games table whose values all fit the rule's dice."""
    faults: list[dict[str, object]] = []
    keys = [STRETCH_KEYS.empty_table()]
    groups, players = [GROUP_ROWS.empty_table()], [PLAYER_ROWS.empty_table()]

    def parts() -> Iterator[Sums]:
        for days, batch in batches(games, rule):
            arrays, found = find_faults(batch)
            faults.extend(found)
            keys.append(stretch_keys(rule, batch.rolls, batch.replay))
            for tally in TALLIES:
                arrays |= tally(batch)
            arrays |= tally_experience(
                rule, batch.rolls, batch.game_days, batch.day_count, settings.windows
            )
            positions = None
            if batch.rolls.has("positions").any():
                positions = decode(batch.rolls, rule.dice)
                arrays |= tally_benefit(batch, positions) | tally_luck(batch, positions)
            rows = RollerRows(batch, days)
            groups.extend(rows.of_groups(positions))
            players.append(rows.of_players())
            yield Sums(days, arrays)

    sums = add_sums(parts(), np.unique(Rolls(games).days))
    by_game = {
        "faults": pa.Table.from_pylist(faults, FAULTS),
        "stretch_keys": pa.concat_tables(keys),
        "player_sums": pa.concat_tables(players).combine_chunks(),
    }
    return Scores(sums, by_game, pa.concat_tables(groups).combine_chunks())


def batches(games: pa.Table, rule: Rule) -> Iterator[tuple[np.ndarray, Batch]]:
    """The games replayed in order of day, each batch with the days that it spans."""
    everything = Rolls(games)
    order = np.argsort(everything.days, kind="stable")
    games = games.take(order).combine_chunks()
    starts = np.cumsum(everything.lengths[order]) - everything.lengths[order]
    cuts = [*np.flatnonzero(np.diff(starts // ROLLS_PER_BATCH, prepend=-1)), len(games)]
    for start, end in pairwise(cuts):
        rolls = Rolls(games.slice(start, end - start))
        days, game_days = np.unique(rolls.days, return_inverse=True)
        yield days, Batch(rule, rolls, replay(rule, rolls), game_days, len(days))
