"""Does it matter who rolls?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.inference.checks.benefit import GROUPS_SHARE, Scores
from diceaudit.inference.checks.naming import plural
from diceaudit.inference.player_scan import Scan
from diceaudit.rules import Dice
from diceaudit.rules.base import Floats
from diceaudit.stats.checks import Checks, Name, Precomputed, Rates
from diceaudit.stats.evalues import rank_weights
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.stats.tables import Counts, Table
from diceaudit.store.subjects import Group, Player
from diceaudit.tallies.groups import EVENT_SUMS, group_cells

FACTS_SHARE, PLAYERS_SHARE, ALL_PLAYERS_SHARE = 0.75, 0.2, 0.05
_TOTALS_PART, _DOUBLES_PART = 0.25, 0.1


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
    """By [day, subject, cell]; see `tallies.groups`."""

    @property
    def sevens(self) -> Counts:
        return self._counts("sevens", "sevens_due", "trials")

    @property
    def high(self) -> Counts:
        return self._counts("high", "high_due", "sided")

    def names(self, key: str, label: str) -> list[Name]:
        ends = zip(self.keys, self.phrases, strict=True)
        return [(f"{key}-{subject}", f"{label} {phrase}") for subject, phrase in ends]

    def key_of(self, check_id: str) -> str:
        """The key that ends a check's id, if the check is one of these subjects'."""
        kind = self.keys[0].partition("-")[0]
        return kind + "-" + check_id.partition(f"-{kind}-")[2]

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


def group_subjects(groups: list[Group], rows: pa.Table, days: Whole, dice: Dice) -> Subjects:
    ranks = np.array([(group.fact_rank, group.value_rank) for group in groups], float)
    return Subjects(
        [f"group-{group.fact}={group.value}" for group in groups],
        [f"where {group.fact} is {group.value}" for group in groups],
        rank_weights(ranks.reshape(-1, 2)).prod(axis=1),
        _by_day(rows, days, len(groups), group_cells(dice)["score"].stop),
    )


def player_subjects(players: list[Player], rows: pa.Table, days: Whole) -> Subjects:
    return Subjects(
        [f"player-{player.player}" for player in players],
        [f"rolled by {_titled(player.player)}" for player in players],
        rank_weights(np.array([player.rank for player in players], float)),
        _by_day(rows, days, len(players), len(EVENT_SUMS)),
    )


def groups_checks(dice: Dice, groups: Subjects) -> list[Checks]:
    if not groups.keys:
        return []
    parts, share = group_cells(dice), FACTS_SHARE * _TOTALS_PART
    table = Table(
        groups.cells[:, :, parts["observed"]].astype(float),
        groups.cells[:, :, parts["expected"]] / UNIT,
    )
    totals = [total for total in dice.totals if not (dice.has_robber and total == 7)]
    by_total = [groups.names(f"total-{total}", plural(total)) for total in totals]
    names = [name for subject in zip(*by_total, strict=True) for name in subject]
    counts = table.cells()[:, np.tile(np.isin(dice.totals, totals), len(groups.keys))]
    emphasis = np.repeat(groups.weights, len(totals))
    checks: list[Checks] = [Rates(share * groups.weights.sum(), names, counts, emphasis=emphasis)]
    if dice.has_pairs:
        hits, due, trials = groups.cells[:, :, parts["doubles"]].transpose(2, 0, 1).astype(float)
        names, stake = groups.names("doubles", "doubles"), FACTS_SHARE * _DOUBLES_PART
        counts, share = Counts(hits, due / UNIT, trials), share + stake
        checks.append(Rates(stake * groups.weights.sum(), names, counts, emphasis=groups.weights))
    rest = _event_checks(FACTS_SHARE - share, dice, groups)
    return [*rest, *checks, _forfeit(FACTS_SHARE, groups)]


def players_checks(dice: Dice, players: Subjects, scan: Scan) -> list[Checks]:
    if not players.keys:
        return []
    names = [
        ("players-sevens-omnibus", "the players' sevens, all taken together,"),
        ("players-high-omnibus", "the players' high totals, all taken together,"),
    ]
    return [
        *_event_checks(PLAYERS_SHARE, dice, players),
        _forfeit(PLAYERS_SHARE, players),
        Precomputed(ALL_PLAYERS_SHARE, names, scan.log_omnibus, scan.distances),
    ]


def group_benefit_checks(dice: Dice, groups: Subjects) -> list[Checks]:
    sums = groups.cells[:, :, group_cells(dice)["score"]]
    if not sums.any():
        return []
    names = groups.names("cards", "cards to seats")
    share = GROUPS_SHARE * groups.weights.sum()
    return [Scores(share, names, sums, emphasis=groups.weights), _forfeit(GROUPS_SHARE, groups)]


def _titled(player: str) -> str:
    return player if player.lower().startswith("player") else f"player {player}"


def _event_checks(share: float, dice: Dice, subjects: Subjects) -> list[Checks]:
    events = [(subjects.names("high", "high totals, against low,"), subjects.high)]
    if dice.has_robber:
        events.insert(0, (subjects.names("sevens", "sevens"), subjects.sevens))
    each = share / len(events) * subjects.weights.sum()
    return [Rates(each, names, counts, emphasis=subjects.weights) for names, counts in events]


def _forfeit(share: float, subjects: Subjects) -> Forfeit:
    return Forfeit(share * (1 - subjects.weights.sum()), [("", "")], len(subjects.cells))


def _by_day(rows: pa.Table, days: Whole, subjects: int, size: int) -> Whole:
    cells = np.zeros((len(days), subjects, size), np.int64)
    # Rows of a day whose games were all taken back out cancel, and the day is not in `days`.
    rows = rows.filter(np.isin(rows["day"].to_numpy(), days))
    places = np.searchsorted(days, rows["day"].to_numpy()), rows["subject"].to_numpy()
    if len(rows):
        np.add.at(cells, places, pc.list_flatten(rows["cells"]).to_numpy().reshape(-1, size))
    return cells
