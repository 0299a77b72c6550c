"""What the audit is measured against: the best possible test, and the usual one.

Neither uses the audit's own tallies or inference.
"""

from collections.abc import Callable

import numpy as np
from scipy.stats import chi2

from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import Rule, parse_rule
from diceaudit.rules.replay import replay

ALPHA = 0.01
FEWEST_BLOCKS = 6

Ratios = Callable[[Rule, Rolls], np.ndarray]
"""Each roll's likelihood under the defect, over its likelihood under the declared rule."""


def limit(ratios: Ratios, rule: Rule, rolls: Rolls) -> float:
    """Median games for the likelihood-ratio test, which starts afresh after each alarm."""
    with np.errstate(divide="ignore"):
        by_game = np.add.reduceat(np.log(ratios(rule, rolls)), rolls.offsets[:-1])
    waits, evidence, games = [], 0.0, 0
    for gain in by_game:
        evidence, games = evidence + gain, games + 1
        if evidence >= -np.log(ALPHA):
            waits.append(games)
            evidence, games = 0.0, 0
    return float(np.median(waits)) if len(waits) >= FEWEST_BLOCKS else np.inf


def totals_by_game(rule: Rule, rolls: Rolls) -> np.ndarray:
    width = len(rule.target)
    cells = rolls.game_of * width + rolls.totals - rule.dice.lowest
    return np.bincount(cells, minlength=len(rolls.lengths) * width).reshape(-1, width)


def pooled_chi_square(rule: Rule, counts: np.ndarray) -> float:
    """The games at which Pearson's test of pooled totals rejects half of all blocks."""
    running = np.vstack([np.zeros_like(counts[:1]), counts.cumsum(axis=0)])
    critical = chi2.isf(ALPHA, len(rule.target) - 1)
    sizes = np.unique(np.geomspace(1, len(counts) // FEWEST_BLOCKS, 200).astype(int))
    too_few = 0
    for games in sizes:
        observed = np.diff(running[::games], axis=0)
        expected = observed.sum(axis=1, keepdims=True) * rule.target
        too_few += np.median(((observed - expected) ** 2 / expected).sum(axis=1)) < critical
    # Counting the sizes that fail averages out noise, where the first to succeed would be lucky.
    return float(sizes[too_few]) if too_few < len(sizes) else np.inf


def rule_ratios(truth: str) -> Ratios:
    def ratios(rule: Rule, rolls: Rolls) -> np.ndarray:
        true, declared = (replay(each, rolls, chances=False) for each in (parse_rule(truth), rule))
        return true.likelihoods / declared.likelihoods

    return ratios


def weight_ratios(total: int, weight: float, seat: int | None = None) -> Ratios:
    def ratios(rule: Rule, rolls: Rolls) -> np.ndarray:
        chance = replay(rule, rolls).chances[:, total - rule.dice.lowest]
        weights = np.where(seat is None or rolls.seats == seat, weight, 1)
        return np.where(rolls.totals == total, weights, 1) / (1 + (weights - 1) * chance)

    return ratios


def face_ratios(*shares: float) -> Ratios:
    relative = np.array([0, *shares]) * len(shares) / sum(shares)
    return lambda _, rolls: relative[rolls.die1] * relative[rolls.die2]


def doubles_ratios(chance: float) -> Ratios:
    return lambda _, rolls: 1 - chance + 6 * chance * (rolls.die1 == rolls.die2)


def undo_ratios(rule: Rule, rolls: Rolls) -> np.ndarray:
    """Seat 1 redraws every seven once."""
    chance = replay(rule, rolls).chances[:, 7 - rule.dice.lowest]
    return np.where(rolls.seats == 1, chance + (rolls.totals != 7), 1)


def byte_modulo_ratios(rule: Rule, rolls: Rolls) -> np.ndarray:
    """One byte modulo the cards left of 36, which lie in sorted order."""
    dealt = replay(rule, rolls, chances=False)
    ranks = dealt.pairs.astype(np.int64)
    for back in range(1, 36):
        ranks -= (dealt.places >= back) & (np.roll(dealt.pairs, back) < dealt.pairs)
    left = 36 - dealt.places
    return (256 // left + (ranks < 256 % left)) * left / 256
