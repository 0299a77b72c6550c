"""Settles the bet on every game, or on every player, from the stored cells.

The nth subject to appear has the nth stake of a fixed sequence. The order within a day is not
known, so each takes the stake of its first day's last: never more than its own.
"""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.running import Running, State
from diceaudit.analyses.common.scan import raise_peaks
from diceaudit.analyses.common.subject_rows import SubjectDays, SubjectRows
from diceaudit.analyses.suspects import bet
from diceaudit.analyses.suspects.tally import bands_of
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import rank_weights
from diceaudit.stats.sums import UNIT, Whole

Kind = Literal["game", "player"]
SHARE = 0.5
"""Of the family's weight, for each kind."""
MOST_STINTS = 10_000
_GAMES = SubjectRows("odd_games", "game_id", "observed, expected", np.float32, by_game=True)
_SEATS = replace(_GAMES, table="seat_cells", subject="player")
_LEEWAY = 0.5
"""In nats. A player who moves up the ranks by less than this is not read again for it."""


class Winner(NamedTuple):
    """A subject whose evidence times its stake reached 1/alpha, at its peak."""

    id: str
    log_stake: float
    log_peak: float
    first_day: int
    last_day: int
    """Rows among the cohort's days, between which it earned that."""
    cells: Floats
    held: "Held"


class Held(NamedTuple):
    """Evidence times stake, in logs, each from a start day until a stop day."""

    values: Floats
    starts: Whole
    stops: Whole

    def path(self, days: int) -> Floats:
        return bet.held_by_day(*self, days)


@dataclass
class Scan:
    kind: Kind
    newcomers: Whole
    """The subjects that first appear on each day."""
    rest: Floats
    rest_spread: Whole
    """The cells, and the spread (see `bet.spread_of_each`), of all but the winners, by day."""
    spread: Whole
    """Of all, over all days."""
    others: Floats
    """The log of what the subjects that are not winners hold, by day."""
    winners: list[Winner] = field(default_factory=list)

    @property
    def subjects(self) -> int:
        return int(self.newcomers.sum())


@once_a_cohort
def scans(data: CohortData) -> list[Scan]:
    """Of the games, and of the players even if there are none: later ones must change no stake."""
    days, games = data.sums.days, _begun(data, "game", data.sums["games"])
    for ids, rows in _GAMES.parts(data.games, days):
        _settle(data, games, ids, rows)
    names, first_days, shown, _ = EVERY_BETTOR.of(data)
    players = _begun(data, "player", np.bincount(first_days, minlength=len(days)))
    least = -_log_stakes(players.newcomers, first_days)
    for some, rows in _SEATS.of(data, names, np.flatnonzero(shown["ceiling"] >= least - 1e-6)):
        _settle(data, players, names.take(some), rows)
    return [games, players]


def _begun(data: CohortData, kind: Kind, newcomers: Whole) -> Scan:
    days = len(newcomers)
    cells = data.sums["subject_cells"] / np.array([[1], [UNIT]])
    spread = data.sums.arrays.get(f"{kind}_spread", np.zeros((days, 2), np.int64))
    return Scan(kind, newcomers, cells, spread.copy(), spread.sum(axis=0), np.full(days, -np.inf))


def _log_stakes(newcomers: Whole, first_days: Whole) -> Floats:
    return np.log(SHARE * rank_weights(np.cumsum(newcomers)[first_days].astype(float)))


def _begin(rule: Rule, subjects: int) -> State:
    """No bet of a player's has been above their `ceiling`, so most need no second look."""
    return {
        "ceiling": np.full(subjects, np.inf),
        "sums": np.zeros((subjects, 2, 2, len(rule.target) + bet.PAIR_CELLS)),
        "stints": np.zeros(subjects, np.int64),
    }


def _advance(rule: Rule, rows: SubjectDays, state: State, days: Whole) -> None:
    # Any ceiling to begin with would be right. One just under what counts takes the least work.
    first_days, ceiling = rows.days[rows.firsts], state["ceiling"]
    ceiling[np.isinf(ceiling)] = (
        -_log_stakes(np.bincount(first_days), first_days[np.isinf(ceiling)]) - _LEEWAY
    )
    raise_peaks(ceiling, rows, _follow(rule, "player", rows, ceiling, state)[0])


EVERY_BETTOR = Running(
    rows=_SEATS, begin=_begin, advance=_advance, shown=("ceiling",), hidden=("sums", "stints")
)


def _follow(
    rule: Rule, kind: Kind, rows: SubjectDays, least: Floats, state: State
) -> tuple[Floats, Whole, Whole]:
    stakes = rank_weights(np.arange(1.0, MOST_STINTS if kind == "player" else 1))
    rolled = np.append(rows.firsts, len(rows.days)), rows.days, _cells(rows)
    return bet.follow(*rolled, bands_of(rule), least, stakes, state["sums"], state["stints"])


def _cells(rows: SubjectDays) -> bet.Stored:
    return rows.cells.reshape(len(rows.cells), 2, -1)


def _settle(data: CohortData, scan: Scan, ids: pa.Array, rows: SubjectDays) -> None:
    subjects, days, cells, day_count = rows.subjects, rows.days, _cells(rows), len(data.sums.days)
    offsets = np.append(rows.firsts, len(days))
    log_stakes = _log_stakes(scan.newcomers, days[rows.firsts])
    # A bet that holds less than the whole family's stake counts as zero, which saves much work.
    fresh = _begin(data.rule, len(ids))
    values, since, until = _follow(data.rule, scan.kind, rows, -log_stakes, fresh)
    values, until = values + log_stakes[subjects], np.where(until < 0, day_count, until)
    won = np.maximum.reduceat(values, offsets[:-1]) >= -np.log(data.alpha)

    lesser = (values > -np.inf) & ~won[subjects]
    held = Held(values[lesser], days[lesser], until[lesser])
    scan.others = np.logaddexp(scan.others, held.path(day_count))
    theirs = cells[won[subjects]]
    np.subtract.at(scan.rest, days[won[subjects]], theirs)
    np.subtract.at(scan.rest_spread, days[won[subjects]], bet.spread_of_each(theirs))
    for subject, name in zip(np.flatnonzero(won), ids.filter(won).to_pylist(), strict=True):
        own = slice(offsets[subject], offsets[subject + 1])
        peak, log_stake = own.start + int(values[own].argmax()), float(log_stakes[subject])
        span = int(days[since[peak]]), int(days[peak])
        summed = cells[since[peak] : peak + 1].sum(axis=0, dtype=float)
        held = Held(values[own], days[own], until[own])
        scan.winners.append(Winner(name, log_stake, values[peak] - log_stake, *span, summed, held))
