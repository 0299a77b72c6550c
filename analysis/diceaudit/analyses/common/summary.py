"""Running summaries, which spare a large cohort's findings from reading every game again.

Sums by day cover what adds up. A summary covers what does not, such as a day's longest droughts.
It is only a short cut: a cohort without one gets the same findings from its games.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import pyarrow as pa

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.rolls.arrays import UNDATED
from diceaudit.rules import Rule
from diceaudit.stats.sums import Whole
from diceaudit.store.cohort import CohortGames
from diceaudit.store.scores import RowChange
from diceaudit.store.summaries import SummaryTable, closed_day

BEFORE_ALL_DAYS = UNDATED - 1


@dataclass(frozen=True)
class Change:
    """What a run does to one cohort, whose `games` have changed already."""

    rule: Rule
    games: CohortGames
    days: Whole
    """Those that have games, or had them until now."""
    touched: Whole
    rows: Callable[[str], RowChange]
    """Of the row table with this name."""
    closed: int
    closing: int
    """The last day that subjects have been followed to, and that they are to be."""


class Summary(ABC):
    @abstractmethod
    def update(self, change: Change) -> None:
        """For a cohort's first summary, everything counts as added."""


@dataclass(frozen=True, eq=False)
class Daily(Summary):
    """Rows that each depend on one day's games, and are made again when that day changes."""

    table: SummaryTable
    make: Callable[[Rule, CohortGames], pa.Table]

    def update(self, change: Change) -> None:
        games = replace(change.games, only_days=tuple(change.touched.tolist()))
        self.table.create(games.connection)
        self.table.delete(games)
        self.table.insert(games, self.make(change.rule, games))

    def of(self, data: CohortData) -> pa.Table:
        """In no order."""
        if closed_day(data.games) is None:
            return self.make(data.rule, data.games)
        sql = f"SELECT * EXCLUDE rule FROM {self.table.name} WHERE {{cohort}}"
        return data.games.query(sql).to_arrow_table()
