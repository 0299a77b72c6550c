"""A server that commits to its seeds, and then does not keep to them."""

import numpy as np

from diceaudit.errors import InputError
from diceaudit.rules import Rule
from diceaudit.rules.options import Options
from diceaudit.simulation.batch import SimulatedBatch
from diceaudit.simulation.defects.mechanism import Mechanism, Rng, UnsuitedError


def altered_roll(rule: Rule, options: Options) -> Mechanism:
    from diceaudit.simulation.committing import HONEST, check_committable, deal_from_seeds

    try:
        check_committable(rule)
    except InputError:
        raise UnsuitedError("a rule that proofs cover") from None
    left = options.integer("games", 1, 1, 10**9)

    def deal(rule: Rule, batch: SimulatedBatch, rng: Rng) -> SimulatedBatch:
        nonlocal left
        struck = rng.permutation(len(batch))[:left]
        left -= len(struck)
        cheats = np.full(len(batch), HONEST)
        # In the first half, so that the game has not ended by then.
        cheats[struck] = rng.integers(np.maximum(batch.lengths[struck] // 2, 1))
        return deal_from_seeds(rule, batch, rng, cheats)

    return Mechanism(deal, commits=True)
