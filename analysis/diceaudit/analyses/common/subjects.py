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
from diceaudit.analyses.common.running import Running, State
from diceaudit.analyses.common.scan import SubjectScan, raise_peaks
from diceaudit.analyses.common.subject_rows import SubjectDays, SubjectRows
from diceaudit.rolls.facts import settled_afterwards
from diceaudit.rolls.games import offsets_of
from diceaudit.rules import Dice, Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.cards import BETS, SCORE_SUMS
from diceaudit.stats.checks import Checks, Name
from diceaudit.stats.evalues import rank_weights, unspent_weights
from diceaudit.stats.standing_out import Leads, Winnings, no_winnings
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.stats.tables import Counts
from diceaudit.store.cohort import END_OF_TIME, CohortGames

EVENT_SUMS = ("trials", "sevens", "sevens_due", "sided", "high", "high_due")
"""`sided` rolls are high or low, and `high_due` sums the chance that such a roll is high."""
MOST_GROUPS = 300
MOST_GROUP_CELLS = 6_000
"""Groups times totals, which is how many checks they make."""
_GROUP_ROWS = SubjectRows("group_sums", "fact || chr(0) || value", "cells")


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
    dice, days, values = data.rule.dice, data.sums.days, _values(data)
    sizes = values.group_by("fact").aggregate([("value", "count"), ("trials", "sum")])
    columns = sizes.select(["fact", "value_count", "trials_sum"]).to_pydict().values()
    facts = sorted(map(FactSize, *columns))
    refused = [size.fact for size in facts if settled_afterwards(size.fact)]
    ranked = _ranked_groups(data.games, values, refused)
    names = ranked["name"].combine_chunks()
    weights = rank_weights(ranked["fact_rank"].to_numpy())
    weights *= rank_weights(ranked["value_rank"].to_numpy())
    scan = SubjectScan(weights, ranked["peak"].to_numpy(), len(days))
    for some, rows in _GROUP_ROWS.of(data, names, scan.stood_out):
        scan.follow(some, rows, _group_leads(dice, rows, _begin(data.rule, len(some))["won"]))
    most = min(MOST_GROUPS, MOST_GROUP_CELLS // len(dice.totals))
    chosen, since = scan.counted(np.arange(min(most, len(ranked))))
    named = [Group(**row) for row in ranked.select(Group._fields).take(chosen).to_pylist()]
    by_name = sorted(range(len(named)), key=named.__getitem__)
    groups, chosen = [named[place] for place in by_name], chosen[by_name]
    subjects = Subjects(
        [f"group-{group.fact}={group.value}" for group in groups],
        [f"where {group.fact} is {group.value}" for group in groups],
        weights[chosen],
        _GROUP_ROWS.cells_by_day(data, names.take(chosen), group_cells(dice)["score"].stop),
        since[by_name],
        int(np.searchsorted(days, ranked["first_day"].to_numpy().min(initial=END_OF_TIME))),
    )
    return GroupChoice(facts, refused, groups, subjects)


def event_leads(rows: SubjectDays, won: Winnings) -> Leads:
    """On sevens, and on high against low."""
    trials, sevens, sevens_due, sided, high, high_due = rows.cells.T[: len(EVENT_SUMS)]
    leads = Leads(rows.subjects, won)
    leads.of_rate(sevens, sevens_due, trials)
    leads.of_rate(high, high_due, sided)
    return leads


def _group_leads(dice: Dice, rows: SubjectDays, won: Winnings) -> Floats:
    parts = {name: rows.cells[:, part] for name, part in group_cells(dice).items()}
    leads, trials = event_leads(rows, won), parts["observed"].sum(axis=1)
    leads.of_cards(parts["score"])
    leads.of_rate(*parts["doubles"].T)
    for hits, due in zip(parts["observed"].T, parts["expected"].T, strict=True):
        leads.of_rate(hits, due, trials)
    return leads.highest


def _begin(rule: Rule, groups: int) -> State:
    return {
        "first_day": np.full(groups, END_OF_TIME),
        "trials": np.zeros(groups, np.int64),
        "peak": np.full(groups, -np.inf),
        "won": no_winnings(groups, 4 + len(rule.target), BETS),
    }


def _advance(rule: Rule, rows: SubjectDays, state: State, days: Whole) -> None:
    trials = rows.cells[:, 0]
    np.minimum.at(state["first_day"], rows.subjects[trials > 0], days[rows.days[trials > 0]])
    state["trials"] += np.add.reduceat(trials, rows.firsts)
    raise_peaks(state["peak"], rows, _group_leads(rule.dice, rows, state["won"]))


EVERY_GROUP = Running(
    rows=_GROUP_ROWS,
    begin=_begin,
    advance=_advance,
    shown=("first_day", "trials", "peak"),
    hidden=("won",),
)


def _values(data: CohortData) -> pa.Table:
    """Each group that has a scored roll."""
    names, _, shown, _ = EVERY_GROUP.of(data)
    parts = pc.split_pattern(names, "\0", max_splits=1)
    fact, value = (pc.list_element(parts, place) for place in range(2))
    values = pa.table({"name": names, "fact": fact, "value": value, **shown})
    return values.filter(shown["trials"] > 0)


def _ranked_groups(cohort: CohortGames, values: pa.Table, refused: list[str]) -> pa.Table:
    """Each fact's largest value, then each one's second largest, and so on."""
    with cohort.seeing(fact_values=values):
        return cohort.connection.sql(
            """
            SELECT *, dense_rank() OVER (ORDER BY fact_day, fact) AS fact_rank,
                row_number() OVER (PARTITION BY fact ORDER BY first_day, value) AS value_rank
            FROM (SELECT *, min(first_day) OVER (PARTITION BY fact) AS fact_day FROM fact_values)
            WHERE NOT list_contains(?::VARCHAR[], fact)
            ORDER BY row_number() OVER (PARTITION BY fact ORDER BY trials DESC, value), fact""",
            params=[refused],
        ).to_arrow_table()
