"""Who benefits, and how luck in cards was spread."""

from itertools import pairwise

import numpy as np
from scipy.special import ndtr

from diceaudit import wording
from diceaudit.findings.audit.case import Case
from diceaudit.findings.audit.model_evidence import Interval
from diceaudit.findings.audit.model_fairness import (
    Advantage,
    Benefit,
    LuckBin,
    LuckSpread,
    SeatIncome,
)
from diceaudit.findings.audit.rates import rates
from diceaudit.inference.checks.benefit import HAND_NAMES, SCORE_NAMES, Scores, excess_interval
from diceaudit.inference.evidence import Weighed
from diceaudit.rules.base import Floats
from diceaudit.stats.intervals import binomial_range
from diceaudit.stats.tables import Counts, event_counts
from diceaudit.tallies.benefit import CARD
from diceaudit.tallies.luck_spread import BY_LUCK, BY_SEAT, REACH

_BINS_EACH_WAY = 3
_FEWEST_ROLLS = 100
"""For a group's score to be worth listing."""


def build_benefit(case: Case) -> Benefit | None:
    if "positioned" not in case.sums:
        return None
    checks = [check for check in case.evidence.checks if isinstance(check.checks, Scores)]
    checks.sort(key=lambda check: ("group-" in check.id, check.index))
    advantages = [
        _advantage(case, check)
        for check in checks
        if "group-" not in check.id or check.summary().trials >= _FEWEST_ROLLS or case.alarms(check)
    ]
    hands = []
    if "sevens_by_hands" in case.sums:
        labels = [wording.capitalised(label) for _, label in HAND_NAMES]
        hands = rates(labels, event_counts(case.sums, "sevens_by_hands", 2).pooled(), case.alpha)
    trailer = [one for one in advantages if one.id == SCORE_NAMES["trailer"][0]]
    return Benefit(
        rolls=case.count("positioned"),
        advantages=advantages,
        sevens_by_hands=[rate for rate in hands if rate.trials],
        trailing=_trailing_answer(trailer[0], case.alpha) if trailer else None,
    )


def _advantage(case: Case, check: Weighed) -> Advantage:
    assert isinstance(check.checks, Scores)
    excess = excess_interval(check.checks.sums[:, check.index].sum(axis=0), case.alpha)
    estimate, low, high = (100 * value for value in excess)
    summary = check.summary()
    return Advantage(
        id=check.id,
        label=check.label,
        rolls=int(summary.trials),
        observed=float(summary.hits),
        expected=float(summary.expected),
        per_100_rolls=Interval(estimate=estimate, low=low, high=high),
        alarm=case.alarms(check),
    )


def _trailing_answer(trailer: Advantage, alpha: float) -> str:
    gain = trailer.per_100_rolls
    if trailer.alarm:
        answer = "Yes." if gain.estimate > 0 else "No, they get worse ones."
    elif gain.low > 0:
        answer = (
            "Perhaps: the records lean that way, but not enough for an alarm among so many checks."
        )
    else:
        answer = "The records do not show it."

    estimate, low, high = (
        f"{wording.significant(abs(cards))} {'more' if cards >= 0 else 'fewer'}"
        for cards in (gain.estimate, gain.low, gain.high)
    )
    return (
        f"{answer} Set against the other seats, whoever was last on points got {estimate} cards "
        f"per 100 rolls than the rule and the board predict ({100 * (1 - alpha):.10g}% interval: "
        f"{low} to {high}, from {wording.count(trailer.rolls, 'roll')})."
    )


def build_luck(case: Case) -> LuckSpread | None:
    if "luck_by_seat" not in case.sums:
        return None
    by_seat = dict(zip(BY_SEAT, case.sums["luck_by_seat"].sum(axis=0).T / CARD, strict=True))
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
        bins=_bins(case.sums["luck"].sum(axis=0) / CARD, spread("independent_variance")),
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
    ends = [("+" if edge > 0 else "") + wording.number(edge) for edge in edges.tolist()]
    labels = [f"below {ends[0]}", *map(" to ".join, pairwise(ends)), f"{ends[-1]} or more"]
    shares = np.diff([0, *ndtr(edges / max(independent_spread, 1e-9)), 1])
    wins = rates(labels, Counts(sums["wins"], sums["fair_wins"], sums["contested"]), None)
    low, high = binomial_range(np.full(len(shares), sums["seats"].sum()), shares)
    return [
        LuckBin(
            label=label,
            seats=sums["seats"][row],
            independent_seats=shares[row] * sums["seats"].sum(),
            independent_low=low[row],
            independent_high=high[row],
            wins=wins[row] if wins[row].trials else None,
        )
        for row, label in enumerate(labels)
    ]
