"""Whether games known only by their counts are more even, or less, than independent rolls.

The rivals are urns. One keeps each ball drawn, which evens a game out; the other returns it with a
second of its kind. An urn gives every order of the same counts one chance, so counts are enough.
"""

import numpy as np
from scipy.special import gammaln

from diceaudit.stats.batch import Batch, Tallies
from diceaudit.stats.checks import Precomputed
from diceaudit.stats.evalues import mix_over_starts
from diceaudit.stats.sums import UNIT, Sums
from diceaudit.stats.tables import Counts

URN_SIZES = (2, 6, 24)
"""In copies of the smallest urn that has the rule's shares."""
PART_AT_STAKE = 0.5
"""Of each bet, on each game, so that a game which an urn cannot give does not end it."""


def tally_evenness(batch: Batch) -> Tallies:
    rolls, target = batch.rolls, batch.rule.target
    counted = ~rolls.per_game("ordered") & (rolls.lengths > 0)
    if not (batch.rule.memoryless and counted.any()):
        return {}

    cells = rolls.game_of * batch.width + batch.replay.outcomes
    counts = np.bincount(cells, minlength=len(counted) * batch.width).reshape(-1, batch.width)
    counts = batch.of_whole_games("counts", counts)
    counted &= counts.any(axis=1)
    counts, sizes, days = counts[counted], counts[counted].sum(axis=1), batch.game_days[counted]
    ratios = []
    for copies in URN_SIZES:
        # Huge urns, as of many dice, are scaled down: their logarithms would lose all precision.
        balls = np.rint(target / max(target.min(), 1e-4)) * copies
        urn, fits = balls.sum(), (counts <= balls).all(axis=1)
        kept = (gammaln(balls + 1) - gammaln(np.maximum(balls - counts, 0) + 1)).sum(axis=1)
        kept -= gammaln(urn + 1) - gammaln(np.maximum(urn - sizes, 0) + 1)
        balls = np.maximum(balls, 1)
        doubled = (gammaln(balls + counts) - gammaln(balls)).sum(axis=1)
        doubled -= gammaln(balls.sum() + sizes) - gammaln(balls.sum())
        ratios += [np.where(fits, kept, -np.inf), doubled]
    staked = np.log(PART_AT_STAKE) + np.array(ratios) - counts @ np.log(target)
    log_ratios = np.logaddexp(np.log1p(-PART_AT_STAKE), staked).T
    expected = np.outer(sizes, target)

    def by_day(values: np.ndarray, unit: int) -> np.ndarray:
        sums = np.zeros((batch.day_count, *values.shape[1:]), np.int64)
        np.add.at(sums, days, np.rint(np.minimum(values, 1e6) * unit).astype(np.int64))
        return sums

    return {
        "evenness": by_day(log_ratios, UNIT),
        "evenness_distance": by_day(((counts - expected) ** 2 / expected).sum(axis=1), UNIT),
        "evenness_freedom": by_day(np.full(len(days), batch.width - 1), 1),
    }


def evenness_check(share: float, sums: Sums) -> Precomputed:
    """Games known only by their counts can still be too even, or too uneven."""
    bets = 2 * len(URN_SIZES)
    ratios = sums.arrays.get("evenness", np.zeros((len(sums.days), bets))) / UNIT
    paths = mix_over_starts(ratios[:, None, :], np.full(bets, 1 / bets))
    distance, freedom = sums["evenness_distance"].sum() / UNIT, sums["evenness_freedom"].sum()
    counts = Counts(*(np.array([value], float) for value in (distance, freedom, freedom)))
    way = "even" if distance < freedom else "uneven"
    return Precomputed(
        share, [("evenness", f"the counts of single games, being too {way},")], paths, counts
    )
