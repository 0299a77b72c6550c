"""Puts scored games into the store, and keeps the summaries of its large cohorts up to date."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection

from diceaudit.analyses.common.cohort import epochs_of
from diceaudit.analyses.common.summary import BEFORE_ALL_DAYS, Change
from diceaudit.analyses.registry import ROW_TABLES, SUMMARIES
from diceaudit.config import Settings
from diceaudit.rules import parse_rule
from diceaudit.stats.sums import Sums, Whole
from diceaudit.store.cohort import CohortGames, stored_rules
from diceaudit.store.connection import sparing_memory
from diceaudit.store.proofs import SEED_USES, note_shared_seeds
from diceaudit.store.scores import NewScores, RowChange, all_as_added, read_sums
from diceaudit.store.summaries import (
    closed_day,
    drop_summaries,
    note_closed_day,
    summarised_cohorts,
)

FEWEST_GAMES = 5_000
"""Fewer are read again more quickly than their summaries are kept."""
OPEN_DAYS = 2
"""Games of the latest days are still arriving, and growing."""
OPEN_SHARE = 0.001
"""At least this much stays open, so that a few wrong dates in the future cannot close today."""


def add_scores(connection: DuckDBPyConnection, folders: Iterable[Path], settings: Settings) -> None:
    """The store's games must be those that the scores will then be of."""
    scores = NewScores(connection, folders, ROW_TABLES)
    scores.add_sums()
    large = dict(_large_cohorts(connection, settings))
    for games in summarised_cohorts(connection):
        if games not in large:
            drop_summaries(games)
    closed_days = {games: closed_day(games) for games in large}
    for games, closed in closed_days.items():
        touched = scores.days(games)
        if closed is not None and len(touched):
            _update(games, large[games], touched, scores.change_of, closed)
    scores.add_rows()
    if scores.adds_to(SEED_USES):
        note_shared_seeds(connection, scores.change_of(SEED_USES).added)
    for games in (games for games, closed in closed_days.items() if closed is None):
        _update(games, large[games], large[games].days, all_as_added, BEFORE_ALL_DAYS)


def _large_cohorts(
    connection: DuckDBPyConnection, settings: Settings
) -> Iterator[tuple[CohortGames, Sums]]:
    for rule in stored_rules(connection):
        sums = read_sums(connection, rule, only="games")
        for epoch in epochs_of(rule, settings):
            inside = sums.on(epoch.holds(sums.days))
            if inside["games"].sum() >= FEWEST_GAMES:
                yield CohortGames(connection, rule, epoch.first, epoch.last), inside


def _update(
    games: CohortGames, sums: Sums, touched: Whole, rows: Callable[[str], RowChange], closed: int
) -> None:
    still_open = np.cumsum(sums["games"][::-1]) < OPEN_SHARE * sums["games"].sum()
    closing = int(sums.days[: -max(OPEN_DAYS, 1 + still_open.sum())].max(initial=closed))
    days = np.union1d(sums.days, touched)
    change = Change(parse_rule(games.rule), games, days, touched, rows, closed, closing)
    with sparing_memory(games.connection):
        for summary in SUMMARIES:
            summary.update(change)
    note_closed_day(games, closing)
