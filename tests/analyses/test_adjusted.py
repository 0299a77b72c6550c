import numpy as np
import pyarrow as pa
import pytest
from scipy.special import expit, logit

from diceaudit.analyses.groups.adjusted import adjusted_odds
from diceaudit.rolls.facts import FactByRoll


def fact(name, held, otherwise=0):
    return FactByRoll(name, pa.array(["no", "yes"]), np.where(held, 1, otherwise))


def fit(facts, hits, chances):
    return adjusted_odds(facts, np.ones(len(hits), bool), hits, chances, 0.05)


@pytest.mark.parametrize(("otherwise", "against"), [(0, "no"), (-1, None)])
def test_one_fact_gives_the_odds_ratio_and_woolfs_interval(otherwise, against):
    paid = np.repeat([True, True, False, False], [30, 270, 100, 500])
    hits = np.repeat([True, False, True, False], [30, 270, 100, 500])
    (odds,) = fit([fact("paid", paid, otherwise)], hits, np.full(900, 1 / 6))
    ratio, reach = (30 / 270) / (100 / 500), 1.959964 * (1 / 30 + 1 / 270 + 0.012) ** 0.5
    assert (odds.value, odds.against) == ("yes", against)
    expected = ratio * np.exp([0, -reach, reach])
    assert [odds.estimate, odds.low, odds.high] == pytest.approx(expected, rel=1e-4)


def test_neither_the_forecast_nor_a_companion_fact_is_blamed():
    rng = np.random.default_rng(1)
    chances = rng.uniform(0.02, 0.4, 100_000)
    paid = rng.random(len(chances)) < chances
    keen = rng.random(len(chances)) < np.where(paid, 0.8, 0.1)
    hits = rng.random(len(chances)) < expit(logit(chances) + paid * np.log(0.6))
    of_keen, of_paid = fit([fact("keen", keen), fact("paid", paid)], hits, chances)
    assert of_paid.estimate == pytest.approx(0.6, rel=0.08)
    assert of_keen.estimate == pytest.approx(1, rel=0.08)


def test_copies_constants_and_values_without_hits_give_no_estimate():
    rolls = np.arange(1200)
    paid, cursed = rolls % 5 == 0, rolls < 200
    facts = [
        fact("paid", paid),
        fact("copy", paid),
        fact("same", rolls >= 2, -1),
        fact("cursed", cursed),
    ]
    found = fit(facts, (rolls % 7 == 0) & ~cursed, np.full(1200, 1 / 6))
    assert [odds.fact for odds in found] == ["paid"]
