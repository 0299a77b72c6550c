"""Follows recorded games under a rule: what it forecast for each roll, and what it forbade."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules.base import MAX_SEATS, Bytes, Floats, Integers, Rule, State
from diceaudit.rules.dice import Dice
from diceaudit.rules.engine import Advance, Weigh, drive
from diceaudit.rules.no_sevens import SEVEN, NoSevens
from diceaudit.rules.own.rule import PythonRule
from diceaudit.rules.pairs import NO_DOUBLE, UNORDERED, BackgammonDice, pair_ways, total_ways
from diceaudit.rules.rounds import Turns, early_and_late

UNSCORED, SCORED, IMPOSSIBLE = 0, 1, 2
_NEXT_INDEX, _KNOWN, _DEALT, _STATE = 0, 1, 2, 2 + MAX_SEATS
"""Where the parts of a bookmark begin."""
_STOPPED = -1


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
    @property
    def numbers(self) -> NDArray[np.uint32]: ...
    def per_game(self, name: str) -> NDArray[np.bool_]: ...


@dataclass(frozen=True)
class Replay:
    """One entry for each recorded roll."""

    status: Bytes
    """A game is `UNSCORED` while the rule's state is unknown, and after an `IMPOSSIBLE` roll."""
    outcomes: NDArray[np.int16]
    pairs: NDArray[np.int16]
    """Pair ids, or -1 without faces."""
    kinds: Bytes
    """The kind of each pair; see `rules.pairs`."""
    places: NDArray[np.int32]
    """Cards dealt from this roll's deck before it, or -1 without a deck."""
    chances: Floats
    """Each outcome's chance; zero on unscored rolls. Empty unless asked for."""
    likelihoods: Floats
    """The chance of what was recorded, faces included; 1 on unscored rolls."""

    @property
    def unordered(self) -> NDArray[np.bool_]:
        """Which rolls have faces, but no first and second die."""
        return (self.kinds & UNORDERED > 0) & (self.pairs >= 0)

    @property
    def ordered_pairs(self) -> NDArray[np.int16]:
        """For what needs each die: `pairs`, with -1 for the unordered ones too."""
        return np.where(self.unordered, -1, self.pairs) if self.kinds.any() else self.pairs


def replay(
    rule: Rule,
    rolls: Recorded,
    *,
    chances: bool = True,
    past_impossible: bool = False,
    bookmark: State | None = None,
) -> Replay:
    """With `past_impossible`, scoring goes on after an impossible roll, as diagnosis needs.

    With a `bookmark`, the rolls are one game's and go on from there. It moves to their end.
    """
    if house := rule.no_sevens:
        plain = rule.with_no_sevens(None)
        result = replay(plain, rolls, past_impossible=past_impossible, bookmark=bookmark)
        _bar_early_sevens(plain, house, rolls, result, past_impossible)
        if bookmark is not None and not past_impossible and IMPOSSIBLE in result.status:
            bookmark[_NEXT_INDEX] = _STOPPED
        return result if chances else replace(result, chances=result.chances[:0].copy())
    opens_apart, rule = rule.after_opening is not None, rule.after_opening or rule
    dice, deck, lookback = rule.dice, rule.deck, rule.lookback_after_reshuffle
    count, width = len(rolls.totals), len(dice.totals)
    pairs, kinds = _pairs(dice, rolls)
    result = Replay(
        status=np.zeros(count, np.uint8),
        outcomes=rolls.totals.astype(np.int16) - np.int16(dice.lowest),
        pairs=pairs,
        kinds=kinds,
        places=np.full(count, -1, np.int32),
        chances=np.zeros((count if chances else 0, width)),
        likelihoods=np.ones(count),
    )
    followed = rolls.per_game("ordered") & ~rolls.per_game("starts_midway")
    wanted = rolls.per_game("ordered") if opens_apart else followed | rule.memoryless
    with _yet_to_follow(rule, rolls, wanted, result, past_impossible) as (left, faces):
        drive(
            _replay,
            rule,
            int(np.diff(rolls.offsets).max(initial=0)),
            rolls.offsets,
            left,
            rolls.indexes,
            rolls.seats,
            result.outcomes,
            faces,
            result.kinds,
            dice.ways,
            pair_ways(dice),
            rule.memoryless,
            rule.needs_seats,
            (deck.draw, deck.copies, int(deck.per_seat)) if deck else (0, 1, 0),
            -1 if lookback is None else lookback,
            past_impossible,
            np.zeros(0, np.int32) if bookmark is None else bookmark,
            result.status,
            result.places,
            result.chances,
            result.likelihoods,
        )
    if opens_apart:
        firsts = rolls.offsets[:-1][followed & (np.diff(rolls.offsets) > 0)]
        _open_without_doubles(dice, result, firsts[rolls.indexes[firsts] == 1])
    return result


def fresh_bookmark(rule: Rule) -> State:
    """Before a game's first roll."""
    followed = rule.with_no_sevens(None)
    state = (followed.after_opening or followed).initial_state()
    return np.concatenate([[1, 1], np.zeros(MAX_SEATS), state]).astype(np.int32)


@contextmanager
def _yet_to_follow(
    rule: Rule, rolls: Recorded, wanted: NDArray[np.bool_], result: Replay, past_impossible: bool
) -> Iterator[tuple[NDArray[np.bool_], NDArray[np.int16]]]:
    """The games for the kernel, and their pairs.

    A rule in plain Python is not asked again about totals that it has followed. It cannot see
    faces, so those are scored afterwards.
    """
    if not isinstance(rule, PythonRule) or rule.form:
        yield wanted, result.pairs
        return
    record = rolls.indexes, rolls.seats, result.outcomes
    results = (result.likelihoods, result.status, result.chances)[: 2 + bool(len(result.chances))]
    with rule.followed.recalling(rolls.offsets, wanted, record, results, past_impossible) as left:
        yield left, np.full_like(result.pairs, -1)
    if (shown := (result.pairs >= 0) & (result.status == SCORED)).any():
        ways = pair_ways(rule.dice)[result.kinds[shown], result.pairs[shown]]
        result.likelihoods[shown] *= ways / rule.dice.ways[result.outcomes[shown]]


def _pairs(dice: Dice, rolls: Recorded) -> tuple[NDArray[np.int16], Bytes]:
    pairs, kinds = np.full(len(rolls.totals), -1, np.int16), np.zeros(len(rolls.totals), np.uint8)
    if not dice.has_pairs:
        return pairs, kinds
    first, second = rolls.die1, rolls.die2
    if (unordered := rolls.per_game("sorted_dice") | isinstance(dice, BackgammonDice)).any():
        kinds[np.repeat(unordered, np.diff(rolls.offsets))] = UNORDERED
        first, second = np.where((kinds > 0) & (first < second), (second, first), (first, second))
    ids = (first.astype(np.int16) - 1) * dice.sides + second - 1
    return np.where(first > 0, ids, pairs).astype(np.int16), kinds


def _open_without_doubles(dice: Dice, result: Replay, openings: Integers) -> None:
    """The other rolls owe nothing to these, so they are scored even after an impossible one."""
    result.kinds[openings] += NO_DOUBLE
    ways, pairs = total_ways(dice)[NO_DOUBLE], result.pairs[openings]
    own = pair_ways(dice)[result.kinds[openings], pairs]
    likelihoods = np.where(pairs >= 0, own, ways[result.outcomes[openings]]) / ways.sum()
    result.likelihoods[openings] = likelihoods
    result.status[openings] = np.where(likelihoods > 0, SCORED, IMPOSSIBLE)
    if len(result.chances):
        result.chances[openings] = ways / ways.sum()


def turns_of(rolls: Recorded) -> Turns:
    lengths = np.diff(rolls.offsets)
    players = np.repeat(rolls.per_game("players").astype(np.int64), lengths)
    midway = np.repeat(rolls.per_game("starts_midway"), lengths)
    return Turns(rolls.offsets, rolls.numbers, rolls.seats, players, ~midway, rolls.totals == 7)


def _bar_early_sevens(
    plain: Rule, house: NoSevens, rolls: Recorded, result: Replay, past_impossible: bool
) -> None:
    """Corrects a replay under the `plain` rule, whose deck is the same: a seven's card stays in."""
    chances, status, lengths = result.chances, result.status, np.diff(rolls.offsets)
    ordered = np.repeat(rolls.per_game("ordered"), lengths)
    turns = turns_of(rolls)
    players, sevens, midway = turns.players, turns.sevens, ~turns.from_the_start
    early, late = (ordered & known for known in early_and_late(house, turns))
    if not ordered.all():
        # Bare counts at a table of known size have as many early rolls, whichever they were.
        size = house.players or players
        bare = ~ordered & ~midway & (size > 0) & (status != UNSCORED)
        bare &= turns.in_game(rolls.seats > 0) == 0
        held, others = np.repeat(lengths, lengths), turns.in_game(~sevens)
        bare &= others >= np.minimum(held, house.rounds * size)
        place = turns.before(~sevens)
        taken = bare & ~sevens & (place < house.rounds * size)
        early, late = early | taken, late | (bare & ~taken)
        # The chance that the counts, in a random order, open without a seven.
        result.likelihoods[taken] *= (others - place)[taken] / (held - place)[taken]

    others_chance = chances[early].sum(axis=1, where=np.arange(chances.shape[1]) != SEVEN)
    barred = np.flatnonzero(early)[others_chance > 0]
    others_chance = others_chance[others_chance > 0]
    chances[barred, SEVEN] = 0
    chances[barred] /= others_chance[:, None]
    result.likelihoods[barred] *= ~sevens[barred] / others_chance
    status[barred[sevens[barred]]] = IMPOSSIBLE

    unknown = ~(early | late)
    if plain.deck:  # Checks follow a deck from its first card, so the rest of it goes too.
        roll = np.arange(len(status))
        first_card = np.maximum(roll - result.places, 0)  # A piece may begin within a deck.
        unknown = np.maximum.accumulate(np.where(unknown, roll, -1)) >= first_card
    unscored = unknown & (status != IMPOSSIBLE)
    if not past_impossible:
        unscored |= turns.before(status == IMPOSSIBLE) > 0
    status[unscored], chances[unscored], result.likelihoods[unscored] = UNSCORED, 0, 1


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
    kinds: Bytes,
    ways: Floats,
    ways_of_pairs: Integers,
    memoryless: bool,
    needs_seats: bool,
    deck_shape: tuple[int, int, int],
    lookback: int,
    past_impossible: bool,
    bookmark: State,
    status: Bytes,
    places: Integers,
    chances: Floats,
    likelihoods: Floats,
) -> None:
    draw, copies, per_seat = deck_shape
    width, decks = len(ways), MAX_SEATS if per_seat else 1
    weights, state = np.empty(width), np.empty(len(initial_state), np.int32)
    dealt = np.empty(decks, np.int64)
    pairs_dealt = np.empty((decks, ways_of_pairs.shape[1]), np.int64)
    outcomes_dealt = np.empty((decks, width), np.int64)
    pairs_dealt[:] = outcomes_dealt[:] = 0
    for game in range(len(followed)):
        if not followed[game]:
            continue
        for cell in range(len(state)):  # Assigning a slice would take seconds to compile.
            state[cell] = initial_state[cell]
        dealt[:] = 0
        known, next_index, unbroken = True, 1, 0
        if len(bookmark):
            known, next_index = bookmark[_KNOWN] > 0, int(np.uint32(bookmark[_NEXT_INDEX]))
            if bookmark[_NEXT_INDEX] == _STOPPED:
                break
            for cell in range(decks):
                dealt[cell] = bookmark[_DEALT + cell]
            for cell in range(len(state)):
                state[cell] = bookmark[_STATE + cell]
            bookmark[_NEXT_INDEX] = _STOPPED
        # Unsigned indexes spare the tests for negative ones.
        for roll in range(np.uint64(offsets[game]), np.uint64(offsets[game + 1])):
            index, seat = int(indexes[roll]), max(0, int(seats[roll]) - 1)
            outcome = np.uint16(outcomes[roll])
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
                    advance(parameters, state, seat, outcomes[np.int64(roll) - min(back, lookback)])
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

            deck, pair = np.uint64(seat if per_seat else 0), np.uint16(pairs[roll])
            if draw:
                if dealt[deck] == 0:
                    pairs_dealt[deck, :] = 0
                    outcomes_dealt[deck, :] = 0
                places[roll] = dealt[deck]
                dealt[deck] = dealt[deck] + 1 if dealt[deck] + 1 < draw else 0
            if pairs[roll] >= 0 and likelihood > 0:
                alike = copies * ways[outcome] - outcomes_dealt[deck, outcome]
                held = copies * ways_of_pairs[kinds[roll], pair]
                likelihood *= max(0, held - pairs_dealt[deck, pair]) / alike
                if draw:
                    pairs_dealt[deck, pair] += 1
                    outcomes_dealt[deck, outcome] += 1

            likelihoods[roll] = likelihood
            status[roll] = SCORED if likelihood > 0 else IMPOSSIBLE
            if likelihood == 0 and not past_impossible:
                break
            advance(parameters, state, seat, outcomes[roll])
        else:
            if len(bookmark):
                bookmark[_NEXT_INDEX], bookmark[_KNOWN] = next_index, known
                for cell in range(decks):
                    bookmark[_DEALT + cell] = dealt[cell]
                for cell in range(len(state)):
                    bookmark[_STATE + cell] = state[cell]
