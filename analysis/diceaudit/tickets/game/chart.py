"""The dice chart with its normal range, at the end of the game and after every roll."""

import numpy as np

from diceaudit.rules.totals import shown_totals
from diceaudit.tickets.answer import Whose
from diceaudit.tickets.game.examined import ExaminedGame, count_ranges
from diceaudit.tickets.game.pool import RollPool
from diceaudit.tickets.model import Bar, Steps

MOST_STEP_CELLS = 40_000


def final_chart(game: ExaminedGame) -> list[Bar]:
    counts, rule = game.runs.counts, game.rule
    low, high = game.normal_counts
    upcoming = game.forecast(game.layout.rolls)
    expected = game.layout.rolls * rule.target if rule.on_target else counts[1:].mean(axis=0)
    return [
        Bar(
            total=total,
            count=int(counts[0, outcome]),
            expected=expected[outcome],
            low=int(low[outcome]),
            high=int(high[outcome]),
            next_chance=None if upcoming is None else upcoming[outcome],
        )
        for outcome, total in enumerate(shown_totals(rule.dice))
    ]


def pooled_chart(pool: RollPool, whose: Whose) -> list[Bar]:
    rolls, bars = pool.side(whose) & pool.scored, []
    totals = shown_totals(pool.dice)
    for total, alone in zip(totals, np.eye(len(totals), dtype=np.bool_), strict=True):
        spread = pool.count_spread(alone, rolls) or pool.event(alone)[rolls].spread
        count, (low, high) = int(alone[pool.outcomes[rolls]].sum()), spread.normal
        bars.append(
            Bar(
                total=total, count=count, expected=spread.mean, low=low, high=high, next_chance=None
            )
        )
    return bars


def chart_steps(game: ExaminedGame) -> Steps | None:
    """None without an order to step through, or where the page would grow too heavy."""
    sound, width, rolls = game.runs.games[1:], len(game.rule.target), game.layout.rolls
    if not game.layout.ordered or rolls * width > MOST_STEP_CELLS:
        return None
    counts, rows = np.zeros((len(sound), width), np.int64), np.arange(len(sound))
    # How many games have passed each count of each outcome.
    passed = np.zeros((width, rolls + 1), np.int64)
    limits = np.zeros((2, rolls + 1, width), np.int64)
    for roll, outcomes in enumerate(sound.T.astype(np.int64), 1):
        cells = outcomes * (rolls + 1) + counts[rows, outcomes]
        passed += np.bincount(cells, minlength=passed.size).reshape(passed.shape)
        counts[rows, outcomes] += 1
        limits[:, roll] = count_ranges(game.rule, passed[:, :roll], len(sound))
    return Steps(
        low=limits[0].tolist(),
        high=limits[1].tolist(),
        next_chances=[game.forecast(roll) for roll in range(rolls + 1)],
    )
