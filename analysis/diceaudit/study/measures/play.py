"""Plays sound games while watching the forecasts, as a player who counts cards would."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats, State
from diceaudit.rules.engine import Advance, Integers, Weigh, compiled

Bytes = NDArray[np.uint8]


class Watched(NamedTuple):
    """One entry for each roll of games laid end to end."""

    outcomes: Bytes
    guesses: Bytes
    """The likeliest outcome; the lowest of them on a tie."""
    best: Floats
    """Its chance."""
    possible: Bytes
    """How many outcomes could have come."""


def watch_games(
    rule: Rule, lengths: Integers, players: Integers | int, rng: np.random.Generator
) -> Watched:
    """The games of `play_totals`, in one pass: replaying them would take twice as long."""
    best = rng.random(int(lengths.sum()))
    outcomes, guesses, possible = np.empty((3, len(best)), np.uint8)
    sizes = np.full(len(lengths), players, np.int64)
    weights = np.empty(len(rule.dice.totals))
    _watch(
        *compiled(rule), lengths.astype(np.int64), sizes, weights, outcomes, guesses, best, possible
    )
    return Watched(outcomes, guesses, best, possible)


@njit(cache=True, nogil=True, error_model="numpy")
def _watch(
    weigh: Weigh,
    advance: Advance,
    parameters: Floats,
    initial_state: State,
    lengths: Integers,
    players: Integers,
    weights: Floats,
    outcomes: Bytes,
    guesses: Bytes,
    best: Floats,
    possible: Bytes,
) -> None:
    """`best` comes in holding each roll's uniform draw."""
    state, roll = initial_state.copy(), 0
    for game in range(len(lengths)):
        state[:] = initial_state
        seat = 0
        for _ in range(lengths[game]):
            weigh(parameters, state, seat, weights)
            total, largest, guess, open_outcomes = 0.0, 0.0, 0, 0
            for outcome in range(len(weights)):
                weight = weights[outcome]
                guess = outcome if weight > largest else guess
                largest = max(largest, weight)
                open_outcomes += weight > 0
                total += weight
            point, drawn, up_to = best[roll] * total, 0, 0.0
            for outcome in range(len(weights) - 1):
                up_to += weights[outcome]
                drawn += up_to <= point
            outcomes[roll], guesses[roll] = drawn, guess
            best[roll], possible[roll] = largest / total, open_outcomes
            advance(parameters, state, seat, drawn)
            seat = seat + 1 if seat + 1 < players[game] else 0
            roll += 1
