"""Follows every player or group from day to day, and goes on each night from where it stopped.

The store keeps each subject's state at the end of the cohort's closed day, and the findings go on
through the few open days after it. A subject whose closed days change is followed again from its
first. So a state never depends on the order in which games arrived.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.common.subject_rows import SubjectDays, SubjectRows
from diceaudit.analyses.common.summary import BEFORE_ALL_DAYS, Change, Summary
from diceaudit.rules import Rule
from diceaudit.stats.sums import Whole
from diceaudit.store.cohort import CohortGames
from diceaudit.store.summaries import SummaryTable, closed_day

State = dict[str, NDArray[Any]]
"""Arrays whose first axis is the subjects."""


class Followed(NamedTuple):
    """Every subject of a cohort, in order of first day and then name."""

    names: pa.Array
    first_days: Whole
    """Rows on the cohort's day axis."""
    shown: State
    steps: Whole
    """By [day, sum]."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Running(Summary):
    rows: SubjectRows
    begin: Callable[[Rule, int], State]
    """The state of so many subjects who have yet to roll."""
    advance: Callable[[Rule, SubjectDays, State, Whole], Whole | None]
    """Changes the state, given the day axis. It returns the `steps`, if there are any."""
    shown: Sequence[str]
    hidden: Sequence[str]
    """The parts of the state that the findings read, and the others."""
    steps: int = 0
    """How many sums over all subjects there are. Each day holds what it adds to them."""

    @cached_property
    def _states(self) -> SummaryTable:
        # Floats hardly compress, and trying would take most of the time of a night's saving.
        parts = (
            f"{name} BLOB USING COMPRESSION uncompressed" for name in (*self.shown, *self.hidden)
        )
        return SummaryTable(self.rows.table, f"subject VARCHAR, day INTEGER, {', '.join(parts)}")

    @cached_property
    def _steps(self) -> SummaryTable:
        return SummaryTable(f"{self.rows.table}_steps", "day INTEGER, cells BIGINT[]")

    def of(self, data: CohortData) -> Followed:
        games, days, closed = data.games, data.sums.days, closed_day(data.games)
        columns, parts = ["subject", "day", *self.shown], []
        steps = np.zeros((len(days), self.steps), np.int64)
        since = "true" if closed is None else f"day > {closed}"
        for states, added in self._follow(data.rule, games, days, since, closed is not None):
            parts.append(states.select(columns))
            steps += added
        nobody = _packed(pa.array([], pa.string()), days[:0], self.begin(data.rule, 0))
        found = pa.concat_tables([nobody.select(columns), *parts])
        if closed is None:
            found = found.sort_by([("day", "ascending"), ("subject", "ascending")])
        else:
            steps += self._stored_steps(games, days)
            with games.seeing(lately=found):
                found = games.query(
                    f"""
                    SELECT {", ".join(columns)} FROM {self._states.name}
                    ANTI JOIN lately USING (subject) WHERE {{cohort}}
                    UNION ALL FROM lately ORDER BY day, subject"""
                ).to_arrow_table()
        like = self.begin(data.rule, 0)
        shown = {name: _unpacked(found[name], like[name]) for name in self.shown}
        first_days = np.searchsorted(days, found["day"].to_numpy())
        return Followed(found["subject"].combine_chunks(), first_days, shown, steps)

    def update(self, change: Change) -> None:
        rule, games, days = change.rule, change.games, change.days
        rows, subject = change.rows(self.rows.table), self.rows.subject
        for table in (self._states, *[self._steps] * bool(self.steps)):
            table.create(games.connection)
        steps = self._stored_steps(games, days)
        late = games.query(
            f"""
            SELECT DISTINCT {subject} AS subject
            FROM (FROM {rows.added} UNION ALL FROM {rows.removed})
            WHERE {{cohort}} AND day <= {change.closed}"""
        ).to_arrow_table()
        is_late, wanted = f"{subject} IN (FROM late)", f"day > {change.closed}"
        with games.seeing(late=late):
            if len(late):
                if self.steps:
                    old = f"day <= {change.closed} AND {is_late}"
                    for _, added in self._follow(rule, games, days, old, False, rows.before):
                        steps -= added
                self._states.delete(games, "subject IN (FROM late)")
                wanted = f"({wanted} OR {is_late})"
            wanted += f" AND day <= {change.closing}"
            goes_on = change.closed > BEFORE_ALL_DAYS
            for states, added in self._follow(rule, games, days, wanted, goes_on, rows.after):
                if goes_on:
                    with games.seeing(moved_on=states.select(["subject"])):
                        self._states.delete(games, "subject IN (FROM moved_on)")
                self._states.insert(games, states)
                steps += added
        if self.steps:
            self._steps.delete(games)
            self._steps.insert(games, pa.table({"day": days, "cells": steps.tolist()}))

    def _follow(
        self,
        rule: Rule,
        games: CohortGames,
        days: Whole,
        condition: str,
        goes_on: bool,
        source: str = "",
    ) -> Iterator[tuple[pa.Table, Whole | int]]:
        """The states after the rows that meet the condition, and the steps, a part at a time."""
        size = sum(part.nbytes for part in self.begin(rule, 1).values())
        for names, rows in self.rows.parts(games, days, condition, source, size):
            state, first_days = self.begin(rule, len(names)), days[rows.days[rows.firsts]]
            if goes_on:
                self._recall(games, names, first_days, state)
            steps = self.advance(rule, rows, state, days)
            yield _packed(names, first_days, state), 0 if steps is None else steps

    def _recall(self, games: CohortGames, names: pa.Array, first_days: Whole, state: State) -> None:
        with games.seeing(returning_subjects=pa.table({"subject": names})):
            found = games.query(
                f"FROM {self._states.name} SEMI JOIN returning_subjects USING (subject) "
                "WHERE {cohort}"
            ).to_arrow_table()
        places = pc.index_in(found["subject"], names).to_numpy()
        first_days[places] = found["day"].to_numpy()
        for name, part in state.items():
            part[places] = _unpacked(found[name], part)

    def _stored_steps(self, games: CohortGames, days: Whole) -> Whole:
        steps = np.zeros((len(days), self.steps), np.int64)
        if self.steps:
            stored = games.query(f"SELECT day, cells FROM {self._steps.name} WHERE {{cohort}}")
            for day, cells in stored.fetchall():
                steps[days == day] = cells
        return steps


def _packed(names: pa.Array, first_days: Whole, state: State) -> pa.Table:
    def blobs(part: NDArray[Any]) -> pa.Array:
        kind = pa.binary(part.itemsize * int(np.prod(part.shape[1:])))
        fixed = pa.Array.from_buffers(kind, len(part), [None, pa.py_buffer(part.tobytes())])
        return fixed.cast(pa.binary())

    parts = {name: blobs(part) for name, part in state.items()}
    return pa.table({"subject": names, "day": first_days.astype(np.int32), **parts})


def _unpacked(blobs: pa.ChunkedArray, like: NDArray[Any]) -> NDArray[Any]:
    shape = len(blobs), *like.shape[1:]
    if not len(blobs):
        return np.empty(shape, like.dtype)
    data = blobs.combine_chunks().buffers()[2]
    return np.frombuffer(data, like.dtype, int(np.prod(shape))).reshape(shape)
