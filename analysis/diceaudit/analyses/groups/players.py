"""Chooses the players of a cohort who are tested, and fetches their sums."""

from dataclasses import dataclass

import numpy as np

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.running import Running, State
from diceaudit.analyses.common.scan import SubjectScan, raise_peaks
from diceaudit.analyses.common.subject_rows import SubjectDays, SubjectRows
from diceaudit.analyses.common.subjects import EVENT_SUMS, Subjects, event_leads
from diceaudit.analyses.groups.omnibus import STEPS, PlayersOmnibus, omnibus_steps
from diceaudit.rules import Rule
from diceaudit.stats.evalues import rank_weights
from diceaudit.stats.standing_out import no_winnings
from diceaudit.stats.sums import Whole

MOST_PLAYERS = 50
"""So many of the most striking are shown, whether or not they add to the evidence."""
_ROWS = SubjectRows("player_sums", "player", ", ".join(EVENT_SUMS))


@dataclass(frozen=True)
class PlayerChoice:
    scanned: int
    omnibus: PlayersOmnibus
    players: list[str]
    subjects: Subjects


@once_a_cohort
def chosen_players(data: CohortData) -> PlayerChoice:
    names, first_days, shown, steps = EVERY_PLAYER.of(data)
    weights, days = rank_weights(np.arange(1.0, len(names) + 1)), len(data.sums.days)
    scan = SubjectScan(weights, shown["peak"], days)
    for some, rows in _ROWS.of(data, names, scan.stood_out):
        scan.follow(some, rows, event_leads(rows, _begin(data.rule, len(some))["won"]).highest)
    chosen, since = scan.counted(np.argsort(-shown["peak"], kind="stable")[:MOST_PLAYERS])
    players = names.take(chosen).to_pylist()
    subjects = Subjects(
        [f"player-{player}" for player in players],
        [f"rolled by {_titled(player)}" for player in players],
        weights[chosen],
        _ROWS.cells_by_day(data, names.take(chosen), len(EVENT_SUMS)),
        since,
        int(first_days.min(initial=days)),
    )
    return PlayerChoice(len(names), PlayersOmnibus(steps), players, subjects)


def _titled(player: str) -> str:
    return player if player.lower().startswith("player") else f"player {player}"


def _begin(rule: Rule, players: int) -> State:
    return {
        "peak": np.full(players, -np.inf),
        "won": no_winnings(players, 2),
        "totals": np.zeros((players, len(EVENT_SUMS))),
    }


def _advance(rule: Rule, rows: SubjectDays, state: State, days: Whole) -> Whole:
    raise_peaks(state["peak"], rows, event_leads(rows, state["won"]).highest)
    return omnibus_steps(rows, state["totals"], len(days))


EVERY_PLAYER = Running(
    rows=_ROWS,
    begin=_begin,
    advance=_advance,
    shown=("peak",),
    hidden=("won", "totals"),
    steps=STEPS,
)
