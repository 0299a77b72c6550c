"""How luck in cards was spread over the seats of completed games."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import ndtr

from diceaudit import wording
from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.common.findings import Rate, rates
from diceaudit.analyses.common.tables import result_table
from diceaudit.finding import Finding
from diceaudit.rules import MAX_SEATS
from diceaudit.rules.base import Floats
from diceaudit.stats.batch import Batch, Tallies
from diceaudit.stats.cards import CARD
from diceaudit.stats.income import income_by_roll, luck_by_game
from diceaudit.stats.intervals import binomial_range
from diceaudit.stats.sums import Whole
from diceaudit.stats.tables import Counts

REACH = 60
"""Luck is tallied in whole cards, rounded down, up to this far either way."""
BY_LUCK = ("seats", "contested", "wins", "fair_wins")
BY_SEAT = (
    *("seats", "received", "expected", "blocked", "withheld"),
    *("total_squared", "which_squared", "when_squared", "independent_variance"),
)


_BINS_EACH_WAY = 3


def tally_luck(batch: Batch) -> Tallies:
    """Both tables are in `CARD`s, by day, then by luck or by seat, then by the sums named above."""
    rolls, positions = batch.rolls, batch.positions
    if positions is None:
        return {}
    luck = luck_by_game(rolls, income_by_roll(batch.rule, rolls, positions))
    chosen = luck.seated & (rolls.per_game("completed") & rolls.whole)[:, None]
    games, seats = np.nonzero(chosen)
    winners, total = rolls.per_game("winner")[games], luck.total[chosen]

    def table(places: Whole, size: int, *values: np.ndarray) -> Whole:
        sums = np.zeros((batch.day_count, size, 1 + len(values)), np.int64)
        cells = np.rint(np.column_stack([np.ones(len(games)), *values]) * CARD).astype(np.int64)
        np.add.at(sums, (batch.game_days[games], places), cells)
        return sums

    # Rounded first, so that a whole number of cards never falls in the bin below.
    bins = np.floor(total.round(6)).clip(-REACH, REACH - 1).astype(np.int64) + REACH
    fair_wins = (winners > 0) / luck.seated.sum(axis=1)[games]
    cards = (each[chosen] for each in (luck.received, luck.expected, luck.blocked, luck.withheld))
    squares = (each**2 for each in (total, luck.which[chosen], luck.when[chosen]))
    return {
        "luck": table(bins, 2 * REACH, winners > 0, winners == seats + 1, fair_wins),
        "luck_by_seat": table(
            seats, MAX_SEATS, *cards, *squares, luck.independent_variance[chosen]
        ),
    }


class LuckBin(Finding):
    label: str
    least: int | None = None
    below: int | None = None
    """The bin's ends, in cards."""
    seats: int
    independent_seats: float
    """About how many independent rolls would put here, from the same positions."""
    independent_low: float
    independent_high: float
    """Its normal range, taking seats as independent of each other."""
    wins: Rate | None
    """Against an equal chance for each seat. A description: winners are lucky by selection."""


class SeatIncome(Finding):
    """Cards in an average game."""

    seat: int
    games: int
    received: float
    expected: float
    blocked: float
    withheld: float


class LuckSpread(Finding):
    """Luck is cards received less cards expected, for one seat in one completed game."""

    games: int
    seats: int
    spread: float
    """The root mean square of luck, in cards; likewise of its two parts."""
    which_spread: float
    when_spread: float
    independent_spread: float
    bins: list[LuckBin]
    by_seat: list[SeatIncome]


class LuckFindings(Finding):
    luck: LuckSpread | None = None


def find_luck(data: CohortData) -> LuckFindings:
    return LuckFindings(luck=_spread(data))


def _spread(data: CohortData) -> LuckSpread | None:
    if "luck_by_seat" not in data.sums:
        return None
    by_seat = dict(zip(BY_SEAT, data.sums["luck_by_seat"].sum(axis=0).T / CARD, strict=True))
    seats = by_seat["seats"]

    def spread(squares: str) -> float:
        return float(np.sqrt(by_seat[squares].sum() / seats.sum()))

    cards = ("received", "expected", "blocked", "withheld")
    return LuckSpread(
        games=seats.max(),
        seats=seats.sum(),
        spread=spread("total_squared"),
        which_spread=spread("which_squared"),
        when_spread=spread("when_squared"),
        independent_spread=spread("independent_variance"),
        bins=_bins(data.sums["luck"].sum(axis=0) / CARD, spread("independent_variance")),
        by_seat=[
            SeatIncome(
                seat=seat + 1,
                games=seats[seat],
                **{name: by_seat[name][seat] / seats[seat] for name in cards},
            )
            for seat in np.flatnonzero(seats)
        ],
    )


def _bins(by_luck: Floats, independent_spread: float) -> list[LuckBin]:
    step = int(np.clip(round(independent_spread / 2), 1, (REACH - 1) // _BINS_EACH_WAY))
    edges = step * np.arange(-_BINS_EACH_WAY, _BINS_EACH_WAY + 1)
    sums = dict(zip(BY_LUCK, np.add.reduceat(by_luck, [0, *(edges + REACH)]).T, strict=True))
    ends = list(pairwise([None, *edges.tolist(), None]))
    labels = [luck_range(*pair) for pair in ends]
    shares = np.diff([0, *ndtr(edges / max(independent_spread, 1e-9)), 1])
    wins = rates(labels, Counts(sums["wins"], sums["fair_wins"], sums["contested"]), None)
    low, high = binomial_range(np.full(len(shares), sums["seats"].sum()), shares)
    return [
        LuckBin(
            label=label,
            least=ends[row][0],
            below=ends[row][1],
            seats=sums["seats"][row],
            independent_seats=shares[row] * sums["seats"].sum(),
            independent_low=low[row],
            independent_high=high[row],
            wins=wins[row] if wins[row].trials else None,
        )
        for row, label in enumerate(labels)
    ]


def signed(cards: int) -> str:
    return ("+" if cards > 0 else "") + wording.number(cards)


def luck_range(least: int | None, below: int | None) -> str:
    ends = " to ".join(signed(end) for end in (least, below) if end is not None)
    return f"below {ends}" if least is None else f"{ends} or more" if below is None else ends


@result_table(seat=int, games=int, received=float, expected=float, blocked=float, withheld=float)
def income_by_seat(data: CohortData, found: LuckFindings) -> list[tuple[Any, ...]]:
    return [tuple(dict(seat).values()) for seat in (found.luck.by_seat if found.luck else ())]


@result_table(
    least=int | None, below=int | None, seats=int, independent_seats=float, share_won=float
)
def seats_by_luck(data: CohortData, found: LuckFindings) -> Iterator[tuple[Any, ...]]:
    for each in found.luck.bins if found.luck else ():
        won = each.wins.observed / each.wins.trials if each.wins else None
        yield each.least, each.below, each.seats, each.independent_seats, won
