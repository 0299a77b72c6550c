"""Five bets on each player, of which those that stand out are made checks.

Every bet is a product over rolls, each of which is fair whatever came before. So it holds although
games end on good rolls, and players stop after bad ones.

A stake by order of appearance would lose a bot among its thousands of opponents, and one by games
played would be chosen by the future. So a player gets a fresh stake on reaching each of `TIERS`, by
rank among those who have reached it, for their later games only.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from diceaudit.analyses.backgammon.tally import SUMS
from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.running import Running, State
from diceaudit.analyses.common.scan import SubjectScan, raise_peaks
from diceaudit.analyses.common.subject_rows import SubjectDays, SubjectRows
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.pairs import PIPS
from diceaudit.stats import evalues
from diceaudit.stats.checks import Checks, Rates
from diceaudit.stats.evidence import Weighed
from diceaudit.stats.standing_out import THETAS, Leads, Winnings, no_winnings
from diceaudit.stats.sums import Whole
from diceaudit.stats.tables import Counts
from diceaudit.store.cohort import END_OF_TIME

FAMILY = "backgammon"
TIERS = {0: 0.5, 10: 0.3, 100: 0.2}
"""The games that a player must have played, and the share of the stakes."""
ALWAYS_SHOWN = 2
"""In each tier, so that the report lists some checks even when nobody stands out."""
_ROWS = SubjectRows(
    "backgammon_sides", "player", ", ".join(SUMS), by_game=True, order="started_at, game_id"
)
_BY_TIER = ("first_days", "rolls", "peaks")


class PlayerMeasure(NamedTuple):
    name: str
    label: str
    hits: str
    trials: str
    """Two of `SUMS`."""
    values: Whole
    """What a trial can add to the hits, each as likely as the next."""
    share: float

    def costs(self, thetas: Floats) -> Floats:
        """log E exp(θ·value)."""
        return evalues.log_sum(np.outer(thetas, self.values)) - np.log(len(self.values))

    @property
    def scale(self) -> float:
        """Makes a θ as bold a bet on this as it is on a coin."""
        return min(1.0, 0.5 / float(self.values.std()))


_DOUBLE, _COIN = np.eye(6, dtype=np.int64)[0], np.arange(2)
MEASURES = (
    PlayerMeasure("doubles", "doubles rolled by {}", "doubles", "rolls", _DOUBLE, 0.3),
    PlayerMeasure("pips", "pips rolled by {}", "pips", "rolls", PIPS, 0.3),
    PlayerMeasure("openings", "opening rolls won by {}", "openings_won", "openings", _COIN, 0.2),
    PlayerMeasure(
        "opponents-doubles",
        "doubles rolled against {}",
        "opponents_doubles",
        "opponents_rolls",
        _DOUBLE,
        0.1,
    ),
    PlayerMeasure(
        "opponents-pips", "pips rolled against {}", "opponents_pips", "opponents_rolls", PIPS, 0.1
    ),
)


@dataclass(frozen=True)
class PlayerRates(Rates):
    measure: PlayerMeasure
    after_games: int

    def _log_factors(self, counts: Counts) -> Floats:
        thetas = self._grid.thetas * self.measure.scale
        return np.asarray(
            thetas * counts.hits[..., None] - self.measure.costs(thetas) * counts.trials[..., None]
        )


@dataclass(frozen=True)
class PlayerPips(Checks):
    """The same bet, on a score that is no count of events."""

    bet: PlayerRates
    kind = "score"

    def summary(self, days: slice = slice(None)) -> Counts:
        return self.bet.summary(days)

    def log_paths(self) -> Floats:
        return self.bet.log_paths()

    def log_windows(self, check: int, last_day: int) -> Floats:
        return self.bet.log_windows(check, last_day)


@once_a_cohort
def player_checks(data: CohortData) -> list[Checks]:
    return [check for tier in enumerate(TIERS) for check in _tier_checks(data, *tier)]


def bet_of(checks: Checks) -> PlayerRates:
    bet = checks.bet if isinstance(checks, PlayerPips) else checks
    assert isinstance(bet, PlayerRates)
    return bet


def never_varies(check: Weighed) -> bool:
    """Whether it is of opening rolls that all went one way, as when a record names sides so."""
    if check.family != FAMILY or bet_of(check.checks).measure.name != "openings":
        return False
    return check.summary().hits in (0, check.summary().trials)


def _tier_checks(data: CohortData, tier: int, games: int) -> list[Checks]:
    names, _, shown, _ = every_side(data)
    reached = np.flatnonzero(shown["first_days"][:, tier] < END_OF_TIME)
    if not len(reached):
        return []
    reached = reached[pc.sort_indices(names.take(reached)).to_numpy()]
    names, days = names.take(reached), len(data.sums.days)
    first_days, rolls, peaks = (shown[part][reached, tier] for part in _BY_TIER)
    # The order within a day is not known, so each takes the stake of its first day's last.
    ranks = np.searchsorted(np.sort(first_days), first_days, "right")
    stakes = evalues.rank_weights(ranks.astype(float))

    def later_days(players: Whole) -> Iterator[tuple[Whole, SubjectDays]]:
        for some, rows in _ROWS.of(data, names, players):
            yield some, _days_after(rows, np.full(len(some), games))[1]

    scan = SubjectScan(stakes, peaks, days)
    for some, rows in later_days(scan.stood_out):
        scan.follow(some, rows, _leads(rows, no_winnings(len(some), len(MEASURES))))
    chosen, since = scan.counted(np.argsort(-rolls, kind="stable")[:ALWAYS_SHOWN])

    cells = np.zeros((len(SUMS), days, len(chosen)))
    for some, rows in later_days(chosen):
        cells[:, rows.days, np.searchsorted(chosen, some[rows.subjects])] = rows.cells.T
    ids = names.take(chosen).to_pylist()
    key, later = (f"-after-{games}", f" after their first {games} games") if games else ("", "")
    checks: list[Checks] = []
    for measure in MEASURES:
        hits, trials = (cells[SUMS.index(name)] for name in (measure.hits, measure.trials))
        share = TIERS[games] * measure.share * stakes[chosen].sum()
        named = [
            (f"{measure.name}{key}-of-{player}", measure.label.format(player) + later)
            for player in ids
        ]
        counts = Counts(hits, trials * measure.values.mean(), trials)
        whose: dict[str, Any] = {"emphasis": stakes[chosen], "subjects": ids, "since": since}
        bet = PlayerRates(share, named, counts, measure, games, grid=evalues.FINE, **whose)
        checks.append(PlayerPips(share, named, bet, **whose) if measure.values is PIPS else bet)
    return checks


def _leads(rows: SubjectDays, won: Winnings) -> Floats:
    leads, sums = Leads(rows.subjects, won), dict(zip(SUMS, rows.cells.T * 1.0, strict=True))
    for measure in MEASURES:
        thetas = THETAS * measure.scale
        hits, trials = (np.ascontiguousarray(sums[name]) for name in (measure.hits, measure.trials))
        leads.of_bets(hits, trials, thetas, measure.costs(thetas))
    return leads.highest


def _days_after(rows: SubjectDays, games: Whole) -> tuple[Whole, SubjectDays]:
    """The players who go on past so many `games` each, and their later sums by day."""
    players, later = rows.kept(np.arange(len(rows.days)) >= (rows.firsts + games)[rows.subjects])
    return players, later.by_day()


def _begin(rule: Rule, players: int) -> State:
    by_tier = players, len(TIERS)
    return {
        "games": np.zeros(players, np.int64),
        "totals": np.zeros((players, len(SUMS)), np.int64),
        "first_days": np.full(by_tier, END_OF_TIME),
        "rolls": np.zeros(by_tier, np.int64),
        "peaks": np.full(by_tier, -np.inf),
        "won": no_winnings(players, len(TIERS) * len(MEASURES)),
    }


def _advance(rule: Rule, rows: SubjectDays, state: State, days: Whole) -> None:
    for tier, games in enumerate(TIERS):
        players, later = _days_after(rows, games - state["games"])
        if not len(players):
            continue
        own, measures = (players, tier), slice(tier * len(MEASURES), (tier + 1) * len(MEASURES))
        won, peaks = np.ascontiguousarray(state["won"][players, measures]), state["peaks"][own]
        raise_peaks(peaks, later, _leads(later, won))
        state["won"][players, measures], state["peaks"][own] = won, peaks
        state["rolls"][own] += np.add.reduceat(later.cells[:, 0], later.firsts)
        first_days = days[later.days[later.firsts]]
        state["first_days"][own] = np.minimum(state["first_days"][own], first_days)
    state["games"] += np.bincount(rows.subjects)
    state["totals"] += np.add.reduceat(rows.cells, rows.firsts)


EVERY_SIDE = Running(
    rows=_ROWS,
    begin=_begin,
    advance=_advance,
    shown=("games", "totals", *_BY_TIER),
    hidden=("won",),
)
every_side = once_a_cohort(EVERY_SIDE.of)
