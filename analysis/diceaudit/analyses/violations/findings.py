"""The games that hold a violation, and what to do about them."""

from datetime import date

import pyarrow as pa
from duckdb import DuckDBPyRelation

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.common.page_tables import LISTED
from diceaudit.analyses.common.tables import result_table
from diceaudit.analyses.violations.tally import IMPOSSIBLE_ROLL, OUT_OF_TURN
from diceaudit.finding import Finding
from diceaudit.rolls.arrays import UNDATED
from diceaudit.stats.sums import Whole

MOST = 2 / 3

FOR_IMPOSSIBLE = (
    "Compare the listed games with the server's own log: look for a lost or doubled roll, a deck "
    "rebuilt on reload, another dice mode, or several games recorded as one. A game known to be "
    "damaged can be set aside in the config."
)
FOR_TURNS = (
    "This is a fault of turns or of the record, not of the odds: look for a request handled twice, "
    "or a lost roll. If the game allows extra turns, set check_turn_order to false in the config."
)


class FaultyRoll(Finding):
    game_id: str
    roll: int
    day: date | None
    reason: str


class RecordFaults(Finding):
    impossible: list[FaultyRoll]
    """The earliest; `Cohort.impossible_rolls` counts them all."""
    games_with_turns: int
    """Games whose turn order could be checked."""
    turn_faults: int
    out_of_turn: list[FaultyRoll]
    broken_games: int
    """Games with a gap, or recorded from part-way."""


class ViolationFindings(Finding):
    impossible_rolls: int
    record: RecordFaults


def impossible_games(data: CohortData) -> Whole:
    """Games with an impossible roll, by day."""
    return data.sums["impossible"] + data.sums["impossible_counts"]


def keeps_turns(data: CohortData) -> bool:
    """Where many games follow some other order, the few that seem to keep turns are chance."""
    kept = data.count("turns_checked")
    return data.settings.check_turn_order and kept > MOST * data.count("turns_recorded")


def out_of_turn_games(data: CohortData) -> Whole:
    """By day."""
    return data.sums["turn_faults"] * keeps_turns(data)


def find_violations(data: CohortData) -> ViolationFindings:
    def listed(kind: str) -> list[FaultyRoll]:
        rows = _earliest(data, kind).limit(LISTED).fetchall()
        return [
            FaultyRoll(game_id=game_id, roll=roll, day=day, reason=reason)
            for _, game_id, roll, day, reason in rows
        ]

    impossible, out_of_turn = impossible_games(data).sum(), out_of_turn_games(data).sum()
    record = RecordFaults(
        impossible=listed(IMPOSSIBLE_ROLL) if impossible else [],
        games_with_turns=data.count("turns_checked") * keeps_turns(data),
        turn_faults=out_of_turn,
        out_of_turn=listed(OUT_OF_TURN) if out_of_turn else [],
        broken_games=data.count("broken_games"),
    )
    return ViolationFindings(impossible_rolls=impossible, record=record)


@result_table(kind=str, game_id=str, roll=int, day=date, reason=str)
def violations(data: CohortData, found: ViolationFindings) -> pa.Table:
    kinds = [IMPOSSIBLE_ROLL, OUT_OF_TURN] if keeps_turns(data) else [IMPOSSIBLE_ROLL]
    return _earliest(data, *kinds).to_arrow_table()


def _earliest(data: CohortData, *kinds: str) -> DuckDBPyRelation:
    return data.games.query(
        """
        SELECT kind, game_id, roll, DATE '1970-01-01' + nullif(day, $undated)::INTEGER, reason
        FROM faults WHERE {cohort} AND list_contains($kinds, kind) ORDER BY kind, day, game_id""",
        kinds=list(kinds),
        undated=UNDATED,
    )
