from itertools import product

import numpy as np
import pytest

from diceaudit.stats.cards import BOUND, CARD, CardScores, excess_interval


def sums_of(surprises):
    """Of scores whose forecast is zero, along the last axis."""
    trials = np.full(surprises.shape[:-1], surprises.shape[-1] / CARD)
    parts = [trials, surprises.sum(-1), 0 * trials, (surprises**2).sum(-1)]
    return np.rint(np.stack(parts, axis=-1) * CARD).astype(np.int64)


@pytest.mark.parametrize("rare", [-BOUND, BOUND, 2])
@pytest.mark.parametrize("chance", [0.02, 0.2, 0.5])
def test_the_e_value_averages_at_most_one_over_every_sequence(rare, chance):
    hits = np.array(list(product([0, 1], repeat=10)))
    surprises = np.where(hits, rare, -rare * chance / (1 - chance))
    chances = np.where(hits, chance, 1 - chance).prod(axis=1)
    log_e = CardScores(1, [], sums_of(surprises)[None]).log_paths()[0]
    assert 0.5 < np.exp(log_e) @ chances <= 1


def test_the_interval_covers_the_truth_at_every_look_and_is_not_much_wider_than_one_look():
    rng, truth, missed = np.random.default_rng(1), 0.1, 0
    for _ in range(100):
        surprises = rng.choice([-1, 0, 4], (12, 400), p=[0.5, 0.35, 0.15])
        looks = [excess_interval(sums, 0.1) for sums in sums_of(surprises).cumsum(axis=0)]
        missed += any(not low < truth < high for _, low, high in looks)
    assert missed <= 10
    estimate, low, high = looks[-1]
    assert estimate == pytest.approx(surprises.mean())
    assert 1 < (high - low) / (2 * 1.645 * surprises.std() / np.sqrt(surprises.size)) < 2.5
