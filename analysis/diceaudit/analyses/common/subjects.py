"""Groups and players as subjects of checks, and the choice of the groups that are tested.

A *subject* is one value of a fact, or one player. Subjects rank by their first day, then by name,
and that fixes their share of the false-alarm budget. The choice may look at the rolls, because
weights go by rank and whoever is left out counts as zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.rolls.facts import settled_afterwards
from diceaudit.rolls.games import offsets_of
from diceaudit.rules import Dice
from diceaudit.rules.base import Floats
from diceaudit.stats.cards import SCORE_SUMS
from diceaudit.stats.checks import Checks, Name
from diceaudit.stats.evalues import rank_weights
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.stats.tables import Counts
from diceaudit.store.cohort import CohortGames

EVENT_SUMS = ("trials", "sevens", "sevens_due", "sided", "high", "high_due")
"""`sided` rolls are high or low, and `high_due` sums the chance that such a roll is high."""
MOST_GROUPS = 300
MOST_GROUP_CELLS = 6_000
"""Groups times totals, which is how many checks they make."""
# A game that is taken back out leaves negative rows, so a day counts only while it has trials.
_VALUES = """
    SELECT fact, value, min(day) AS first_day, sum(trials) AS trials
    FROM (
        SELECT fact, value, day, sum(trials) AS trials FROM group_sums WHERE {cohort}
        GROUP BY ALL HAVING sum(trials) > 0
    ) GROUP BY ALL"""


class Group(NamedTuple):
    fact: str
    value: str
    fact_rank: int
    value_rank: int


class FactSize(NamedTuple):
    fact: str
    values: int
    rolls: int


def group_cells(dice: Dice) -> dict[str, slice]:
    """Where each part of a group's `cells` lies.

    They are the `EVENT_SUMS`; each total's count and forecasts; the count, forecasts and trials of
    doubles; and a score's sums.
    """
    width = len(dice.totals)
    sizes = {"events": len(EVENT_SUMS), "observed": width, "expected": width}
    sizes |= {"doubles": 3, "score": SCORE_SUMS}
    starts = offsets_of(np.array(list(sizes.values()))).tolist()
    return {name: slice(*starts[part : part + 2]) for part, name in enumerate(sizes)}


@dataclass(frozen=True)
class Subjects:
    """The groups, or the players, that are tested, and the sums of each."""

    keys: Sequence[str]
    """What ends the ids of each one's checks."""
    phrases: Sequence[str]
    """What ends their labels."""
    weights: Floats
    """Each one's place in a fixed sequence that sums to one."""
    cells: Whole
    """By [day, subject, cell]; see `group_cells`."""

    @property
    def sevens(self) -> Counts:
        return self._counts("sevens", "sevens_due", "trials")

    @property
    def high(self) -> Counts:
        return self._counts("high", "high_due", "sided")

    def names(self, key: str, label: str) -> list[Name]:
        ends = zip(self.keys, self.phrases, strict=True)
        return [(f"{key}-{subject}", f"{label} {phrase}") for subject, phrase in ends]

    def forfeit(self, share: float) -> "Forfeit":
        return Forfeit(share * (1 - self.weights.sum()), [("", "")], len(self.cells))

    def _counts(self, *names: str) -> Counts:
        hits, due, trials = (self.cells[:, :, EVENT_SUMS.index(name)] for name in names)
        return Counts(hits.astype(float), due / UNIT, trials.astype(float))


@dataclass(frozen=True)
class Forfeit(Checks):
    """The stake of subjects that were not looked at. Their e-values count as zero, not as one."""

    days: int
    kind = "rate"

    def summary(self, days: slice = slice(None)) -> Counts:
        return Counts(*np.zeros((3, 1)))

    def log_paths(self) -> Floats:
        return np.full((self.days, 1), -np.inf)


@dataclass(frozen=True)
class GroupChoice:
    facts: list[FactSize]
    refused: list[str]
    """Facts that are settled after the roll."""
    groups: list[Group]
    subjects: Subjects


@once_a_cohort
def chosen_groups(data: CohortData) -> GroupChoice:
    dice, facts = data.rule.dice, _fact_sizes(data.games)
    refused = [size.fact for size in facts if settled_afterwards(size.fact)]
    allowed = [size.fact for size in facts if size.fact not in refused]
    most = min(MOST_GROUPS, MOST_GROUP_CELLS // len(dice.totals))
    groups = _largest_groups(data.games, allowed, most) if allowed else []
    ranks = np.array([(group.fact_rank, group.value_rank) for group in groups], float)
    rows, size = _group_rows(data.games, groups), group_cells(dice)["score"].stop
    subjects = Subjects(
        [f"group-{group.fact}={group.value}" for group in groups],
        [f"where {group.fact} is {group.value}" for group in groups],
        rank_weights(ranks.reshape(-1, 2)).prod(axis=1),
        cells_by_day(rows, data.sums.days, len(groups), size),
    )
    return GroupChoice(facts, refused, groups, subjects)


def cells_by_day(rows: pa.Table, days: Whole, subjects: int, size: int) -> Whole:
    cells = np.zeros((len(days), subjects, size), np.int64)
    # Rows of a day whose games were all taken back out cancel, and the day is not in `days`.
    rows = rows.filter(np.isin(rows["day"].to_numpy(), days))
    places = np.searchsorted(days, rows["day"].to_numpy()), rows["subject"].to_numpy()
    if len(rows):
        np.add.at(cells, places, pc.list_flatten(rows["cells"]).to_numpy().reshape(-1, size))
    return cells


def _fact_sizes(cohort: CohortGames) -> list[FactSize]:
    sql = f"SELECT fact, count(*), sum(trials) FROM ({_VALUES}) GROUP BY fact ORDER BY fact"
    return [FactSize(*row) for row in cohort.query(sql).fetchall()]


def _largest_groups(cohort: CohortGames, facts: list[str], most: int) -> list[Group]:
    """Each fact's largest value, then each one's second largest, and so on up to `most`."""
    rows = cohort.query(
        f"""
        SELECT fact, value,
            dense_rank() OVER (ORDER BY fact_day, fact),
            row_number() OVER (PARTITION BY fact ORDER BY first_day, value)
        FROM (SELECT *, min(first_day) OVER (PARTITION BY fact) AS fact_day FROM ({_VALUES}))
        WHERE fact IN (SELECT unnest($facts::VARCHAR[]))
        ORDER BY row_number() OVER (PARTITION BY fact ORDER BY trials DESC, value), fact LIMIT $most
        """,
        facts=facts,
        most=most,
    ).fetchall()
    return sorted(Group(*row) for row in rows)


def _group_rows(cohort: CohortGames, groups: list[Group]) -> pa.Table:
    """`subject` (a place in `groups`), `day` and `cells`. One day may have several rows."""
    return cohort.query(
        """
        SELECT subject, day, cells FROM group_sums JOIN (
            SELECT unnest($facts::VARCHAR[]) AS fact, unnest($values::VARCHAR[]) AS value,
                unnest(range(len($facts::VARCHAR[]))) AS subject
        ) USING (fact, value) WHERE {cohort}""",
        facts=[group.fact for group in groups],
        values=[group.value for group in groups],
    ).to_arrow_table()
