"""Games that stop early. Each ending looks only at rolls already made, as a player would."""

from dataclasses import replace

import numpy as np

from diceaudit.rules import Rule
from diceaudit.simulation.batch import Array, Mask, SimulatedBatch
from diceaudit.simulation.scene import Scene

PATIENCE = 20
"""The rolls without their number after which an impatient player leaves."""


def end_games(
    rule: Rule, scene: Scene, batch: SimulatedBatch, rng: np.random.Generator
) -> SimulatedBatch:
    if scene.race:
        batch = replace(batch, lengths=_race_lengths(rule, batch, rng))
    if scene.abandoned:
        leaves = rng.random(len(batch)) < scene.abandoned
        batch = _abandon(batch, leaves, rng.integers(batch.lengths) + 1)
    if scene.drought_quits:
        fed_up = _first_drought(batch, awaited_outcome(rule))
        quits = (rng.random(len(batch)) < scene.drought_quits) & (fed_up < batch.lengths)
        batch = _abandon(batch, quits, fed_up) if scene.keep_drought_quits else batch.take(~quits)
    return batch


def awaited_outcome(rule: Rule) -> int:
    """What impatient players wait for: the total below the commonest, so 6 on two dice."""
    return max(0, int(rule.target.argmax()) - 1)


def _abandon(batch: SimulatedBatch, leaves: Mask, after: Array) -> SimulatedBatch:
    lengths = np.where(leaves, after, batch.lengths)
    return replace(batch, lengths=lengths, completed=batch.completed & ~leaves)


def _race_lengths(rule: Rule, batch: SimulatedBatch, rng: np.random.Generator) -> Array:
    """Each total is worth something to the table, and the game ends when enough has come."""
    worth = rng.exponential(size=(len(batch), len(rule.target)))
    income = np.take_along_axis(worth, batch.outcomes, axis=1).cumsum(axis=1)
    return _rolls_until(income >= (batch.lengths * (worth @ rule.target))[:, None])


def _first_drought(batch: SimulatedBatch, outcome: int) -> Array:
    rolls = np.arange(1, batch.shape[1] + 1)
    last_seen = np.maximum.accumulate(np.where(batch.outcomes == outcome, rolls, 0), axis=1)
    return _rolls_until(rolls - last_seen >= PATIENCE)


def _rolls_until(reached: Mask) -> Array:
    """How many rolls each game takes to get there; all of them if it never does."""
    return np.where(reached.any(axis=1), reached.argmax(axis=1) + 1, reached.shape[1])
