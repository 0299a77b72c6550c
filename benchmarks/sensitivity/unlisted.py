"""Defects that `simulate` does not offer. For most of them no check was written."""

from dataclasses import replace

import numpy as np

from diceaudit.rules import parse_rule
from diceaudit.simulation.boards import SEVEN
from diceaudit.simulation.dealing import deal_from_stream, keyed_uniforms
from diceaudit.simulation.defects.faces import thrown_by
from diceaudit.simulation.defects.mechanism import Mechanism
from diceaudit.simulation.defects.weights import weighing

OUTCOMES = np.arange(11)
TWO_DICE = parse_rule("independent")


def _sevens_when(weight, condition):
    return weighing(
        weight, lambda batch, earlier: condition(batch, earlier)[:, None] & (OUTCOMES == SEVEN)
    )


def _dealt_from(shuffle):
    """A 24-of-36 deck whose order is `shuffle(last orders, rng)`, a row for each game."""

    def deal(rule, batch, rng):
        orders = [np.tile(np.arange(36), (len(batch), 1))]
        while 24 * (len(orders) - 1) < batch.shape[1]:
            orders.append(shuffle(orders[-1], rng))
        pairs = np.hstack([order[:, :24] for order in orders[1:]])[:, : batch.shape[1]]
        outcomes = rule.dice.pair_outcomes[pairs].astype(np.uint8)
        return replace(batch, outcomes=outcomes, pairs=pairs.astype(np.int16))

    return Mechanism(deal)


def _six_riffles(orders, rng):
    for _ in range(6):
        places = np.argsort(rng.random(orders.shape) < 0.5, axis=1, kind="stable").argsort(axis=1)
        orders = np.take_along_axis(orders, places, axis=1)
    return orders


def _sorted_by_small_keys(orders, rng):
    return np.argsort(rng.integers(16, size=orders.shape), axis=1, kind="stable")


def _last_card_unshuffled(orders, rng):
    return np.argsort(rng.random(orders.shape) + (np.arange(36) == 35), axis=1)


def _low_bits(batch, rng):
    state, faces = batch.keys % 2**31, np.empty((2, *batch.shape))
    for roll, die in np.ndindex(batch.shape[1], 2):
        state = (state * 1103515245 + 12345) % 2**31
        faces[die, :, roll] = state % 6
    return faces


def _fibonacci(batch, rng):
    numbers = rng.random((len(batch), 2 * batch.shape[1]))
    for call in range(5, numbers.shape[1]):
        numbers[:, call] = (numbers[:, call - 2] + numbers[:, call - 5]) % 1
    return np.floor(6 * np.stack([numbers[:, ::2], numbers[:, 1::2]]))


def _stale_die(batch, rng):
    faces = rng.integers(6, size=(2, *batch.shape))
    stale = rng.random(batch.shape)[:, 1:] < 0.02
    faces[0, :, 1:] = np.where(stale, faces[1, :, :-1], faces[0, :, 1:])
    return faces


def _slipped(batch, rng):
    """One game in a hundred has the dice of the game before, less the first."""
    dice = rng.integers(6, size=(len(batch), 2 * batch.shape[1]))
    twins = np.flatnonzero(rng.random(len(batch) - 1) < 0.01)
    dice[twins + 1, :-1] = dice[twins, 1:]
    return np.stack([dice[:, ::2], dice[:, 1::2]])


def _slipped_replay(batch, rng):
    """One game in twenty starts its stream again between the two dice of roll 26."""
    dice = rng.integers(6, size=(len(batch), 2 * batch.shape[1]))
    restarted = rng.random(len(batch)) < 0.05
    dice[restarted, 51:] = dice[restarted, :-51]
    return np.stack([dice[:, ::2], dice[:, 1::2]])


def _after_a_slow_turn(batch, earlier):
    roll = earlier.shape[1]
    return batch.seconds[:, roll] - batch.seconds[:, max(roll - 1, 0)] >= 30


def _few_seeds(rule, batch, rng):
    calls = np.arange(2 * batch.shape[1]).reshape(2, 1, -1)
    return deal_from_stream(rule, batch, keyed_uniforms(batch.keys[:, None] % 2**16, calls))


def _echo(batch, earlier):
    return (earlier[:, -10:][:, :1, None] == OUTCOMES).any(axis=1) & (earlier.shape[1] >= 10)


def _hot_total(batch, earlier):
    return batch.keys[:, None] % 11 == OUTCOMES


SIX_RIFFLES = _dealt_from(_six_riffles)
SMALL_SORT_KEYS = _dealt_from(_sorted_by_small_keys)
LAST_CARD_UNSHUFFLED = _dealt_from(_last_card_unshuffled)
LOW_BITS = thrown_by(TWO_DICE, _low_bits)
FIBONACCI = thrown_by(TWO_DICE, _fibonacci)
STALE_DIE = thrown_by(TWO_DICE, _stale_die)
SLIPPED = thrown_by(TWO_DICE, _slipped)
SLIPPED_REPLAY = thrown_by(TWO_DICE, _slipped_replay)
FEW_SEEDS = Mechanism(_few_seeds)
DISTANT_ECHO = weighing(1.3, _echo)
HOT_TOTAL = weighing(1.5, _hot_total)
GENTLE_OPENING = _sevens_when(0.5, lambda batch, earlier: earlier.shape[1] < batch.sizes)
HARSH_ENDGAME = _sevens_when(
    1.3, lambda batch, earlier: np.full(len(batch), earlier.shape[1] >= 60)
)
ONE_CHEAT = _sevens_when(0.3, lambda batch, earlier: batch.rollers[:, earlier.shape[1]] == 7)
SLOW_SEVENS = _sevens_when(1.3, _after_a_slow_turn)
NIGHT_SERVER = _sevens_when(1.3, lambda batch, earlier: batch.starts % 86_400 < 3 * 3600)
