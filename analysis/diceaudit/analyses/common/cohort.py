"""One cohort's sums, games and evidence: what all its findings are made from."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from diceaudit import wording
from diceaudit.analyses.common.family import Family, families_under, family_weights
from diceaudit.config import Settings
from diceaudit.rolls.arrays import UNDATED, day_number
from diceaudit.rolls.event_die import IS_SERIES
from diceaudit.rules import Rule
from diceaudit.stats.checks import Checks
from diceaudit.stats.evidence import Evidence, Weighed, weigh
from diceaudit.stats.sums import Sums, Whole
from diceaudit.store.cohort import END_OF_TIME, CohortGames

EPOCH = date(1970, 1, 1)


def to_date(day: int | np.integer) -> date | None:
    return None if day == UNDATED else EPOCH + timedelta(int(day))


class EpochDays(NamedTuple):
    """Both ends are included, and None leaves one open. Undated games belong to the first."""

    start: date | None
    end: date | None
    reason: str

    @property
    def first(self) -> int:
        return day_number(self.start) if self.start else UNDATED

    @property
    def last(self) -> int:
        return day_number(self.end) if self.end else END_OF_TIME

    def holds(self, days: Whole) -> NDArray[np.bool_]:
        return (self.first <= days) & (days <= self.last)


def epochs_of(rule: str, settings: Settings) -> list[EpochDays]:
    """Oldest first. Each has a cohort, if it has games."""
    reasons = {epoch.start: epoch.reason for epoch in settings.epochs if epoch.rule in (None, rule)}
    starts = sorted(reasons)
    ends = [start - timedelta(1) for start in starts]
    return [
        EpochDays(start, end, reasons[start] if start else "")
        for start, end in zip([None, *starts], [*ends, None], strict=True)
    ]


Value = TypeVar("Value")
Data = TypeVar("Data", bound="CohortData")


@dataclass(frozen=True)
class CohortData:
    rule: Rule
    sums: Sums
    games: CohortGames
    settings: Settings
    all_families: Sequence[Family]
    _kept: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def alpha(self) -> float:
        return self.settings.alpha

    def count(self, name: str) -> int:
        return int(self.sums[name].sum())

    def date(self, row: int) -> date | None:
        return to_date(self.sums.days[row])

    def games_on(self, rows: slice) -> CohortGames:
        days = self.sums.days[rows]
        return replace(self.games, first_day=int(days[0]), last_day=int(days[-1]))

    @property
    def counts_only(self) -> bool:
        """No game's record gives the order of its rolls."""
        return self.count("unordered_games") == self.count("games")

    @cached_property
    def seatless(self) -> bool:
        """Every game is one kind of dice in a table's session."""
        found = self.games.query("SELECT bool_and(seatless) FROM games WHERE {cohort}")
        return bool(found.fetchall()[0][0])

    @cached_property
    def event_die(self) -> bool:
        """Every game is only the event die of another."""
        sql = f"FROM games WHERE {{cohort}} AND NOT {IS_SERIES} LIMIT 1"
        return bool(self.rule.dice.symbols) and not self.games.query(sql).fetchall()

    @property
    def has_robber(self) -> bool:
        """A role-player's 2d6 have none."""
        return self.rule.dice.has_robber and not self.seatless

    def worded(self, text: str) -> str:
        """See `wording.in_sessions`."""
        return wording.in_sessions(text) if self.seatless else text

    @cached_property
    def player_names(self) -> dict[str, str]:
        """By id: the latest name in any session. Namesakes are numbered, in order of id."""
        if not self.seatless:
            return {}
        rows = self.games.connection.sql(
            """
            SELECT id,
                coalesce(arg_max(name, (day, rolls, game_id)) FILTER (trim(name) <> ''), id)
            FROM (SELECT unnest(player_ids) AS id, unnest(player_names) AS name, day, rolls, game_id
                FROM games WHERE seatless AND rule IS NOT NULL)
            WHERE id IS NOT NULL GROUP BY id ORDER BY id"""
        ).fetchall()
        times, seen, names = Counter(name for _, name in rows), Counter[str](), {}
        for player, name in rows:
            seen[name] += 1
            names[player] = f"{name} ({seen[name]})" if times[name] > 1 else name
        return names

    def label_of(self, check: Weighed) -> str:
        """A label may quote a fact, so only its ending is reworded: a player's id, or ours."""
        player = check.label.partition(" player ")[2]
        if name := self.player_names.get(player):
            return check.label.removesuffix(player) + name
        own = "of the game"
        ours = check.label.endswith(own) and not check.subject
        return check.label.removesuffix(own) + self.worded(own) if ours else check.label

    @cached_property
    def families(self) -> dict[str, Family]:
        return families_under(self.all_families, self.rule.dice)

    @cached_property
    def weights(self) -> dict[str, float]:
        return family_weights(self.all_families, self.rule.dice)

    @cached_property
    def checks(self) -> dict[str, list[Checks]]:
        checks = checks_from_sums(self.all_families, self.rule, self.sums)
        for name, family in self.families.items():
            checks[name] += family.from_games(self) if family.from_games else []
        return checks

    @cached_property
    def evidence(self) -> Evidence:
        return weigh(self.weights, self.checks, len(self.sums.days))

    @cached_property
    def checks_by_id(self) -> dict[str, Weighed]:
        return {check.id: check for check in self.evidence.checks}

    def alarms(self, check: Weighed) -> bool:
        return bool(check.strength >= -np.log(self.alpha))


def checks_from_sums(families: Iterable[Family], rule: Rule, sums: Sums) -> dict[str, list[Checks]]:
    return {
        name: family.from_sums(rule, sums) if family.from_sums else []
        for name, family in families_under(families, rule.dice).items()
    }


def once_a_cohort(work: Callable[[Data], Value]) -> Callable[[Data], Value]:
    """For what several of the checks, findings and tables need."""

    @wraps(work)
    def kept(data: Data) -> Value:
        if work not in data._kept:
            data._kept[work] = work(data)
        return data._kept[work]

    return kept
