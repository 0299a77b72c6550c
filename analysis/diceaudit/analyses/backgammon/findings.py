"""Each player's doubles, pips and opening rolls, and who is off by more than chance."""

from datetime import date
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import ndtri

from diceaudit.analyses.backgammon.checks import FAMILY, MEASURES, PlayerMeasure, bet_of, every_side
from diceaudit.analyses.backgammon.tally import SUMS
from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.findings import Interval, rates
from diceaudit.analyses.common.page_tables import LISTED
from diceaudit.analyses.common.tables import result_table
from diceaudit.finding import Finding
from diceaudit.rules.base import Floats
from diceaudit.rules.pairs import PIPS
from diceaudit.stats.evidence import Weighed
from diceaudit.stats.intervals import NORMAL_TAIL, binomial_range
from diceaudit.stats.tables import Counts

EXACT_UP_TO = 200
"""Rolls. Past this, a sum of pips is near enough to normal."""
CLEAR_GAP = 3.0
"""In standard errors, between a player and their opponents."""


class Tallied(Finding):
    trials: int
    observed: int
    expected: float
    low: float
    high: float
    """The normal range of `observed`."""


class PlayerRolls(Finding):
    player: str
    games: int
    doubles: Tallied
    pips: Tallied
    openings: Tallied
    opponents_doubles: Tallied
    opponents_pips: Tallied
    alarm: bool


class OffPlayer(Finding):
    """A player's strongest check that raises the alarm alone."""

    player: str
    measure: str
    label: str
    trials: int
    observed: int
    expected: float
    first_day: date | None
    last_day: date | None
    """The days that those counts cover, unless they are all the cohort's."""
    better: bool | None
    """Whether they roll better or worse than their opponents; None if both are off alike."""


class BackgammonPlayers(Finding):
    player_count: int
    players: list[PlayerRolls]
    """Those who are off, and then those with most games; of equals, the luckier in doubles."""
    off: list[OffPlayer]
    doubles_ratio: Interval | None
    """The first player's doubles, against a fair share."""


class BackgammonFindings(Finding):
    backgammon: BackgammonPlayers | None = None


@cache
def _exact_pip_ranges() -> Floats:
    chances, one, ranges = np.ones(1), np.bincount(PIPS) / len(PIPS), []
    for _ in range(EXACT_UP_TO + 1):
        ranges.append(np.searchsorted(chances.cumsum(), [NORMAL_TAIL, 1 - NORMAL_TAIL]))
        chances = np.convolve(chances, one)
    return np.array(ranges, float).T


def pip_range(rolls: Floats) -> Floats:
    """By [low or high, player]: the central 95% of the pips of so many fair rolls."""
    spread = ndtri(NORMAL_TAIL) * PIPS.std() * np.sqrt(rolls)
    rough = np.round(rolls * PIPS.mean() + np.stack([spread, -spread]))
    exact = _exact_pip_ranges()[:, np.minimum(rolls, EXACT_UP_TO).astype(int)]
    return np.where(rolls <= EXACT_UP_TO, exact, rough)


def _tier(check: Weighed) -> int:
    return bet_of(check.checks).after_games


@once_a_cohort
def _alarms(data: CohortData) -> dict[str, Weighed]:
    """By player. Their own rolls come before their opponents', and all their games before some."""
    ours = [one for one in data.evidence.checks if one.family == FAMILY and data.alarms(one)]
    ours.sort(key=lambda one: (bet_of(one.checks).measure.name.startswith("opponents"), _tier(one)))
    found: dict[str, Weighed] = {}
    for check in ours:
        found.setdefault(str(check.subject), check)
    return found


@once_a_cohort
def _by_player(data: CohortData) -> pa.Table:
    names, _, shown, _ = every_side(data)
    sums = dict(zip(SUMS, shown["totals"].T, strict=True))
    places = pc.index_in(names, pa.array(list(_alarms(data)), pa.string()))
    share = sums["doubles"] / np.maximum(sums["rolls"], 1)
    players = {"player": names, "games": shown["games"], **sums, "place": places, "share": share}
    rising, falling = "ascending", "descending"
    order = [("place", rising), ("games", falling), ("share", falling), ("player", rising)]
    return pa.table(players).sort_by(order)


def _tallied(players: pa.Table, measure: PlayerMeasure) -> list[Any]:
    """The fields of `Tallied`, each by player."""
    trials, hits = (players[name].to_numpy() for name in (measure.trials, measure.hits))
    sizes, of_player = np.unique(trials.astype(float), return_inverse=True)
    mean = measure.values.mean()
    low, high = pip_range(sizes) if measure.values is PIPS else binomial_range(sizes, mean)
    return [trials, hits, trials * mean, low[of_player], high[of_player]]


def _off(data: CohortData, check: Weighed, sums: dict[str, Any]) -> OffPlayer:
    bet, days = bet_of(check.checks), (0, len(data.sums.days) - 1)
    measure, first_day, last_day = bet.measure, None, None
    if bet.log_windows(check.index, days[1])[0] < check.log_peak / 2:  # Other days dilute it.
        days = int(bet.log_windows(check.index, check.peak_day).argmax()), check.peak_day
        first_day, last_day = map(data.date, days)
    counts = check.summary(slice(days[0], days[1] + 1))
    better: bool | None = bool(counts.hits > counts.expected)
    if measure.name != "openings":
        what, ours, theirs = measure.hits.split("_")[-1], sums["rolls"], sums["opponents_rolls"]
        # The difference of the two means, and its standard error, times both numbers of rolls.
        gap = sums[what] * theirs - sums[f"opponents_{what}"] * ours
        error = measure.values.std() * np.sqrt(float(ours * theirs * (ours + theirs)))
        better = gap > 0 if abs(gap) > CLEAR_GAP * error else None
    return OffPlayer(
        player=sums["player"],
        measure=measure.name,
        label=check.label,
        trials=round(float(counts.trials)),
        observed=round(float(counts.hits)),
        expected=float(counts.expected),
        first_day=first_day,
        last_day=last_day,
        better=better,
    )


def find_backgammon(data: CohortData) -> BackgammonFindings:
    if FAMILY not in data.families or not len(_by_player(data)):
        return BackgammonFindings()
    listed, alarms = _by_player(data).slice(0, LISTED), _alarms(data)
    rows, columns = listed.to_pylist(), [_tallied(listed, measure) for measure in MEASURES]
    players = [
        PlayerRolls(
            player=row["player"],
            games=row["games"],
            alarm=row["player"] in alarms,
            **{
                measure.name.replace("-", "_"): Tallied(
                    **{key: part[at] for key, part in zip(Tallied.model_fields, own, strict=True)}
                )
                for measure, own in zip(MEASURES, columns, strict=True)
            },
        )
        for at, row in enumerate(rows)
    ]
    first = players[0].doubles
    counts = Counts(*np.array([first.observed, first.expected, first.trials], float))
    return BackgammonFindings(
        backgammon=BackgammonPlayers(
            player_count=len(_by_player(data)),
            players=players,
            off=[_off(data, alarms[row["player"]], row) for row in rows if row["player"] in alarms],
            doubles_ratio=rates([""], counts, data.alpha)[0].ratio,
        )
    )


def backgammon_unavailable(data: CohortData) -> dict[str, str]:
    if FAMILY not in data.families:
        return {}
    if not len(_by_player(data)):
        return {"Whether anybody rolls better": "The records do not name who made each roll."}
    if "pairs" not in data.sums:
        return {"Doubles and pips by player": "The records give totals, but not the faces."}
    return {}


@result_table(
    player=str,
    games=int,
    measure=str,
    trials=int,
    observed=int,
    expected=float,
    normal_low=float,
    normal_high=float,
    alarm=bool,
)
def backgammon_players(data: CohortData, found: BackgammonFindings) -> pa.Table | list[Any]:
    if found.backgammon is None:
        return []
    players, count, parts = _by_player(data), found.backgammon.player_count, []
    for measure in MEASURES:
        off = [
            one.subject
            for one in data.evidence.checks
            if one.family == FAMILY and data.alarms(one) and bet_of(one.checks).measure is measure
        ]
        alarms = np.isin(players["player"].to_numpy(), np.array(off, object))
        columns = [players["player"], players["games"], pa.repeat(measure.name, count)]
        columns += [*_tallied(players, measure), alarms]
        parts.append(pa.table(columns, names=list(backgammon_players.columns)))
    by_player = np.arange(count * len(MEASURES)).reshape(-1, count).T.ravel()
    return pa.concat_tables(parts).take(by_player)
