"""Groups and players as subjects of checks, and the choice of the groups that are tested.

A *subject* is one value of a fact, or one player. Subjects rank by their first day, then by name,
and that fixes their share of the false-alarm budget. Those that stand out in the scan add to the
evidence. The largest are worked out too, but only to be shown, since size is settled later.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.scan import SubjectDays, SubjectScan, subject_days
from diceaudit.rolls.facts import settled_afterwards
from diceaudit.rolls.games import offsets_of
from diceaudit.rules import Dice
from diceaudit.rules.base import Floats
from diceaudit.stats.cards import SCORE_SUMS
from diceaudit.stats.checks import Checks, Name
from diceaudit.stats.evalues import rank_weights, unspent_weights
from diceaudit.stats.standing_out import rate_leads, score_leads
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
_GROUP_KEY = "(hash(fact, value) >> 1)::BIGINT"


class Group(NamedTuple):
    fact: str
    value: str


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
    since: Whole
    """The day's row from which each adds to the evidence; past the last for one that never does."""
    first_row: int
    """Of the first day on which there was any subject, tested or not."""

    @property
    def sevens(self) -> Counts:
        return self._counts("sevens", "sevens_due", "trials")

    @property
    def high(self) -> Counts:
        return self._counts("high", "high_due", "sided")

    def names(self, key: str, label: str) -> list[Name]:
        ends = zip(self.keys, self.phrases, strict=True)
        return [(f"{key}-{subject}", f"{label} {phrase}") for subject, phrase in ends]

    def stakes(self, each: int = 1) -> dict[str, Any]:
        """The keywords of `Checks` that has `each` checks for every subject."""
        return {
            "emphasis": self.weights.repeat(each),
            "subjects": [key for key in self.keys for _ in range(each)],
            "since": self.since.repeat(each),
        }

    def rest(self, share: float) -> "Rest":
        rows = np.arange(len(self.cells))
        left = 1 - (rows[:, None] >= self.since) @ self.weights
        sure = np.where(rows < self.first_row, 1, unspent_weights(len(rows)))
        untested = 1 - self.weights.sum()
        return Rest(share * untested, [("", "")], np.log(sure * left / untested))

    def _counts(self, *names: str) -> Counts:
        hits, due, trials = (self.cells[:, :, EVENT_SUMS.index(name)] for name in names)
        return Counts(hits.astype(float), due / UNIT, trials.astype(float))


@dataclass(frozen=True)
class Rest(Checks):
    """Subjects that have not stood out. All that counts is their stake on later start days."""

    path: Floats
    kind = "rate"

    def summary(self, days: slice = slice(None)) -> Counts:
        return Counts(*np.zeros((3, 1)))

    def log_paths(self) -> Floats:
        return self.path[:, None]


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
    ranked, days = _ranked_groups(data.games, allowed), data.sums.days
    weights = rank_weights(ranked["fact_rank"].to_numpy())
    weights *= rank_weights(ranked["value_rank"].to_numpy())
    scan, size = SubjectScan(weights, len(days)), group_cells(dice)["score"].stop
    for rows in subject_days(
        data, ranked["key"].to_numpy(), "group_sums", _GROUP_KEY, "cells", size
    ):
        scan.follow(rows, _group_leads(dice, rows))
    most = min(MOST_GROUPS, MOST_GROUP_CELLS // len(dice.totals))
    chosen, since = scan.counted(np.arange(min(most, len(ranked))))
    named = [Group(**row) for row in ranked.select(Group._fields).take(chosen).to_pylist()]
    by_name = sorted(range(len(named)), key=named.__getitem__)
    groups = [named[place] for place in by_name]
    subjects = Subjects(
        [f"group-{group.fact}={group.value}" for group in groups],
        [f"where {group.fact} is {group.value}" for group in groups],
        weights[chosen[by_name]],
        cells_by_day(_group_rows(data.games, groups), days, len(groups), size),
        since[by_name],
        scan.first_row,
    )
    return GroupChoice(facts, refused, groups, subjects)


def event_leads(rows: SubjectDays) -> Floats:
    """The higher of the leads on sevens and on high against low."""
    trials, sevens, sevens_due, sided, high, high_due = rows.cells.T[: len(EVENT_SUMS)]
    on_sevens = rate_leads(rows.subjects, sevens, sevens_due, trials)
    return np.asarray(np.maximum(on_sevens, rate_leads(rows.subjects, high, high_due, sided)))


def _group_leads(dice: Dice, rows: SubjectDays) -> Floats:
    parts = {name: rows.cells[:, part] for name, part in group_cells(dice).items()}
    trials = parts["observed"].sum(axis=1)
    totals = zip(parts["observed"].T, parts["expected"].T, strict=True)
    leads = np.maximum(event_leads(rows), score_leads(rows.subjects, parts["score"]))
    for counts in (tuple(parts["doubles"].T), *((hits, due, trials) for hits, due in totals)):
        leads = np.maximum(leads, rate_leads(rows.subjects, *counts))
    return np.asarray(leads)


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


def _ranked_groups(cohort: CohortGames, facts: list[str]) -> pa.Table:
    """Each fact's largest value, then each one's second largest, and so on."""
    return cohort.query(
        f"""
        SELECT fact, value, {_GROUP_KEY} AS key,
            dense_rank() OVER (ORDER BY fact_day, fact) AS fact_rank,
            row_number() OVER (PARTITION BY fact ORDER BY first_day, value) AS value_rank
        FROM (SELECT *, min(first_day) OVER (PARTITION BY fact) AS fact_day FROM ({_VALUES}))
        WHERE fact IN (SELECT unnest($facts::VARCHAR[]))
        ORDER BY row_number() OVER (PARTITION BY fact ORDER BY trials DESC, value), fact""",
        facts=facts,
    ).to_arrow_table()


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
