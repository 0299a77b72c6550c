"""A sound rule fed random numbers that have been used before."""

from collections.abc import Callable

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.options import Options
from diceaudit.simulation.batch import Array, SimulatedBatch
from diceaudit.simulation.dealing import deal_from_stream, keyed_uniforms
from diceaudit.simulation.defects.faces import thrown_by
from diceaudit.simulation.defects.mechanism import Mechanism, Rng, UnsuitedError, chance_option

CLOCK_TICKS_BETWEEN_DICE = 0.001

Seeding = Callable[[SimulatedBatch, Rng], tuple[Array, Array]]
"""For each roll, the seed of its stream and how many rolls that stream has served."""


def same_seed(rule: Rule, options: Options) -> Mechanism:
    games = options.integer("games", 100, 2, 10**9)
    return _seeded(lambda batch, _: (batch.numbers[:, None] // games, _turns(batch)))


def clock_seed(rule: Rule, options: Options) -> Mechanism:
    def by_die(batch: SimulatedBatch, rng: Rng) -> Array:
        ticks = rng.random((rule.dice.count, *batch.shape)) < CLOCK_TICKS_BETWEEN_DICE
        seeds = _clock(batch) + ticks.cumsum(axis=0)
        return np.floor(keyed_uniforms(seeds + rng.integers(2**62), 0) * rule.dice.sides)

    each = options.choice("each", ("roll", "game", "die"))
    if each == "die":
        return thrown_by(rule, by_die, least_dice=2)
    if each == "game":
        return _seeded(lambda batch, _: (batch.starts[:, None], _turns(batch)))
    return _seeded(lambda batch, _: (_clock(batch), np.zeros(1, np.int64)))


def forked_workers(rule: Rule, options: Options) -> Mechanism:
    workers = options.integer("workers", 4, 2, 10_000)
    games = options.integer("games", 100, 2, 10**9)
    interleaved = options.choice("serving", ("one", "several")) == "several"

    def seeding(batch: SimulatedBatch, rng: Rng) -> tuple[Array, Array]:
        fork, live = batch.numbers // games, batch.live
        worker = np.repeat(fork * workers + rng.integers(workers, size=len(batch)), batch.lengths)
        moment = _clock(batch)[live] if interleaved else np.arange(len(worker))
        queue = np.lexsort((moment, worker))
        served = np.empty(len(queue), np.int64)
        served[queue] = np.arange(len(queue)) - np.searchsorted(worker[queue], worker[queue])
        # Rolls past a game's planned end matter only if it overruns; they get unused numbers.
        counters = -1 - np.arange(live.size).reshape(live.shape)
        counters[live] = served
        return fork[:, None], counters

    return _seeded(seeding)


def rematch_seed(rule: Rule, options: Options) -> Mechanism:
    chance = chance_option(options, 0.01)

    def seeding(batch: SimulatedBatch, rng: Rng) -> tuple[Array, Array]:
        rematch = rng.random(len(batch)) < chance
        return np.cumsum(~rematch)[:, None], _turns(batch)

    return _seeded(seeding)


def reload_replays(rule: Rule, options: Options) -> Mechanism:
    return _reloaded(chance_option(options, 0.05), replays=True)


def reload_refills(rule: Rule, options: Options) -> Mechanism:
    if rule.memoryless:
        raise UnsuitedError("a rule with a deck or a memory to lose, such as balanced")
    return _reloaded(chance_option(options, 0.05), replays=False)


def _reloaded(chance: float, *, replays: bool) -> Mechanism:
    def deal(rule: Rule, batch: SimulatedBatch, rng: Rng) -> SimulatedBatch:
        reloads = rng.integers(batch.lengths) * (rng.random(len(batch)) < chance)
        counters = _turns(batch)
        if replays:
            counters = counters - reloads[:, None] * (counters >= reloads[:, None])
        uniforms = _uniforms(np.arange(len(batch))[:, None], counters, rng)
        return deal_from_stream(rule, batch, uniforms, reloads)

    return Mechanism(deal)


def _seeded(seeding: Seeding) -> Mechanism:
    return Mechanism(
        lambda rule, batch, rng: deal_from_stream(rule, batch, _uniforms(*seeding(batch, rng), rng))
    )


def _uniforms(seeds: Array, counters: Array, rng: Rng) -> Floats:
    """Two numbers for each roll. The offset keeps separate simulations from sharing streams."""
    keys = seeds + rng.integers(2**62)
    return np.stack([keyed_uniforms(keys, 2 * counters + call) for call in range(2)])


def _turns(batch: SimulatedBatch) -> Array:
    return np.arange(batch.shape[1])


def _clock(batch: SimulatedBatch) -> Array:
    return np.asarray(batch.starts[:, None] + batch.seconds)
