"""Follows recorded games under a rule: what it forecast for each roll, and what it forbade."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules.base import MAX_SEATS, Bytes, Floats, Integers, Rule, State
from diceaudit.rules.engine import Advance, Weigh, compiled

UNSCORED, SCORED, IMPOSSIBLE = 0, 1, 2


class Recorded(Protocol):
    """Games end to end, as `rolls.arrays.Rolls` holds them. Values must fit the rule's dice."""

    @property
    def offsets(self) -> NDArray[np.int64]: ...
    @property
    def totals(self) -> Bytes: ...
    @property
    def die1(self) -> Bytes: ...
    @property
    def die2(self) -> Bytes: ...
    @property
    def seats(self) -> Bytes: ...
    @property
    def indexes(self) -> NDArray[np.uint32]: ...
    def per_game(self, name: str) -> NDArray[np.bool_]: ...


@dataclass(frozen=True)
class Replay:
    """One entry for each recorded roll."""

    status: Bytes
    """A game is `UNSCORED` while the rule's state is unknown, and after an `IMPOSSIBLE` roll."""
    outcomes: NDArray[np.int16]
    pairs: NDArray[np.int16]
    """Pair ids, or -1 without faces."""
    places: NDArray[np.int32]
    """Cards dealt from this roll's deck before it, or -1 without a deck."""
    chances: Floats
    """Each outcome's chance; zero on unscored rolls. Empty unless asked for."""
    likelihoods: Floats
    """The chance of what was recorded, faces included; 1 on unscored rolls."""


def replay(
    rule: Rule, rolls: Recorded, *, chances: bool = True, past_impossible: bool = False
) -> Replay:
    """With `past_impossible`, scoring goes on after an impossible roll, as diagnosis needs."""
    dice, deck, lookback = rule.dice, rule.deck, rule.lookback_after_reshuffle
    count, width = len(rolls.totals), len(dice.totals)
    pairs = np.full(count, -1, np.int16)
    if dice.has_pairs:
        ids = (rolls.die1.astype(np.int16) - 1) * dice.sides + rolls.die2 - 1
        pairs = np.where(rolls.die1 > 0, ids, pairs).astype(np.int16)
    result = Replay(
        status=np.zeros(count, np.uint8),
        outcomes=rolls.totals.astype(np.int16) - np.int16(dice.lowest),
        pairs=pairs,
        places=np.full(count, -1, np.int32),
        chances=np.zeros((count if chances else 0, width)),
        likelihoods=np.ones(count),
    )
    followed = rolls.per_game("ordered") & ~rolls.per_game("starts_midway")
    _replay(
        *compiled(rule),
        rolls.offsets,
        followed | rule.memoryless,
        rolls.indexes,
        rolls.seats,
        result.outcomes,
        result.pairs,
        dice.ways,
        dice.combinations if dice.has_pairs else 0,
        rule.memoryless,
        rule.needs_seats,
        (deck.draw, deck.copies, int(deck.per_seat)) if deck else (0, 1, 0),
        -1 if lookback is None else lookback,
        past_impossible,
        result.status,
        result.places,
        result.chances,
        result.likelihoods,
    )
    return result


@njit(cache=True, nogil=True, error_model="numpy")
def _replay(
    weigh: Weigh,
    advance: Advance,
    parameters: Floats,
    initial_state: State,
    offsets: Integers,
    followed: NDArray[np.bool_],
    indexes: Integers,
    seats: Bytes,
    outcomes: Integers,
    pairs: Integers,
    ways: Floats,
    pair_count: int,
    memoryless: bool,
    needs_seats: bool,
    deck_shape: tuple[int, int, int],
    lookback: int,
    past_impossible: bool,
    status: Bytes,
    places: Integers,
    chances: Floats,
    likelihoods: Floats,
) -> None:
    draw, copies, per_seat = deck_shape
    width, decks = len(ways), MAX_SEATS if per_seat else 1
    weights, state = np.empty(width), np.empty(len(initial_state), np.int32)
    dealt = np.zeros(decks, np.int64)
    pairs_dealt = np.zeros((decks, pair_count), np.int64)
    outcomes_dealt = np.zeros((decks, width), np.int64)
    for game in range(len(followed)):
        if not followed[game]:
            continue
        for cell in range(len(state)):  # Assigning a slice would take seconds to compile.
            state[cell] = initial_state[cell]
        dealt[:] = 0
        known, next_index, unbroken = True, 1, 0
        for roll in range(offsets[game], offsets[game + 1]):
            index, seat, outcome = int(indexes[roll]), max(0, int(seats[roll]) - 1), outcomes[roll]
            if not memoryless and (index != next_index or (needs_seats and not seats[roll])):
                if lookback < 0:
                    break
                known, unbroken = False, 0
            next_index = index + 1
            if not known:
                if (index - 1) % draw or unbroken < lookback:
                    unbroken += 1
                    continue
                # Deal out a whole deck that ends on the rolls just seen, to reach the reshuffle.
                for cell in range(len(state)):
                    state[cell] = initial_state[cell]
                for back in range(draw, 0, -1):
                    advance(parameters, state, seat, outcomes[roll - min(back, lookback)])
                known, dealt[0] = True, 0

            weigh(parameters, state, seat, weights)
            scale = 0.0
            for other in range(width):
                scale += weights[other]
            scale = 1.0 / scale
            if len(chances):
                for other in range(width):
                    chances[roll, other] = weights[other] * scale
            likelihood = weights[outcome] * scale

            deck, pair = seat if per_seat else 0, pairs[roll]
            if draw:
                if dealt[deck] == 0:
                    pairs_dealt[deck, :] = 0
                    outcomes_dealt[deck, :] = 0
                places[roll] = dealt[deck]
                dealt[deck] = dealt[deck] + 1 if dealt[deck] + 1 < draw else 0
            if pair >= 0 and likelihood > 0:
                alike = copies * ways[outcome] - outcomes_dealt[deck, outcome]
                likelihood *= max(0, copies - pairs_dealt[deck, pair]) / alike
                if draw:
                    pairs_dealt[deck, pair] += 1
                    outcomes_dealt[deck, outcome] += 1

            likelihoods[roll] = likelihood
            status[roll] = SCORED if likelihood > 0 else IMPOSSIBLE
            if likelihood == 0 and not past_impossible:
                break
            advance(parameters, state, seat, outcome)
