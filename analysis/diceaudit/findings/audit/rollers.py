"""Chooses the groups and players of a cohort that are tested, and fetches their sums.

The choice may look at the rolls, because weights go by rank and whoever is left out counts as zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from diceaudit.inference.checks.groups import Subjects, group_subjects, player_subjects
from diceaudit.inference.player_scan import Scan, scan_players
from diceaudit.rolls.facts import settled_afterwards
from diceaudit.rules import Dice
from diceaudit.stats.sums import Sums
from diceaudit.store import subjects
from diceaudit.store.cohort import CohortGames

MOST_GROUPS = 300
MOST_GROUP_CELLS = 6_000
"""Groups times totals, which is how many checks they make."""
MOST_PLAYERS = 50
GAMES_AT_ONCE = 100_000


@dataclass(frozen=True)
class Rollers:
    facts: list[subjects.FactSize]
    refused: list[str]
    groups: list[subjects.Group]
    group_sums: Subjects
    player_count: int
    players: list[subjects.Player]
    player_sums: Subjects
    scan: Scan


def read_rollers(cohort: CohortGames, dice: Dice, sums: Sums) -> Rollers:
    days = sums.days
    facts = subjects.fact_sizes(cohort)
    refused = [size.fact for size in facts if settled_afterwards(size.fact)]
    allowed = [size.fact for size in facts if size.fact not in refused]
    most = min(MOST_GROUPS, MOST_GROUP_CELLS // len(dice.totals))
    groups = subjects.largest_groups(cohort, allowed, most) if allowed else []
    ranked = subjects.ranked_players(cohort)
    spells = _spells(cohort, sums) if len(ranked) else ()
    scan = scan_players(ranked["key"].to_numpy(), spells, days, MOST_PLAYERS)
    players = [subjects.Player(ranked["player"][at].as_py(), at + 1) for at in scan.striking]
    return Rollers(
        facts,
        refused,
        groups,
        group_subjects(groups, subjects.group_rows(cohort, groups), days, dice),
        len(ranked),
        players,
        player_subjects(players, subjects.player_rows(cohort, players), days),
        scan,
    )


def _spells(cohort: CohortGames, sums: Sums) -> Iterator[pa.Table]:
    cuts = np.flatnonzero(np.diff(np.cumsum(sums["games"]) // GAMES_AT_ONCE)) + 1
    for days in np.split(sums.days, cuts):
        yield subjects.player_spell(replace(cohort, first_day=days[0], last_day=days[-1]))
