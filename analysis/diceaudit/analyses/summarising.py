"""Puts scored games into the store, and keeps the summaries of its large cohorts up to date."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection

from diceaudit.analyses.common.cohort import epochs_of
from diceaudit.analyses.common.summary import BEFORE_ALL_DAYS, Change
from diceaudit.analyses.registry import ROW_TABLES, SUMMARIES
from diceaudit.config import Settings
from diceaudit.rules import parse_rule
from diceaudit.stats.sums import Sums
from diceaudit.store.cohort import CohortGames, stored_rules
from diceaudit.store.scores import NewScores, read_sums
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
    for games, sums in large.items():
        if change := _change(games, sums, scores):
            for summary in SUMMARIES:
                summary.update(change)
            note_closed_day(games, change.closing)
    scores.add_rows()


def _large_cohorts(
    connection: DuckDBPyConnection, settings: Settings
) -> Iterator[tuple[CohortGames, Sums]]:
    for rule in stored_rules(connection):
        sums = read_sums(connection, rule, only="games")
        for epoch in epochs_of(rule, settings):
            inside = sums.on(epoch.holds(sums.days))
            if inside["games"].sum() >= FEWEST_GAMES:
                yield CohortGames(connection, rule, epoch.first, epoch.last), inside


def _change(games: CohortGames, sums: Sums, scores: NewScores) -> Change | None:
    rule, closed = parse_rule(games.rule), closed_day(games)
    still_open = np.cumsum(sums["games"][::-1]) < OPEN_SHARE * sums["games"].sum()
    closing = int(sums.days[: -max(OPEN_DAYS, 1 + still_open.sum())].max(initial=BEFORE_ALL_DAYS))
    if closed is None:
        rows = scores.all_as_added
        return Change(rule, games, sums.days, sums.days, rows, BEFORE_ALL_DAYS, closing)
    touched = scores.days(games.rule)
    touched = touched[(games.first_day <= touched) & (touched <= games.last_day)]
    if not len(touched):
        return None
    days = np.union1d(sums.days, touched)
    return Change(rule, games, days, touched, scores.change_of, closed, max(closed, closing))
