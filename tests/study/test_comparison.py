import pytest

from diceaudit.study.measures.estimates import Measure
from diceaudit.study.trade_off.comparison import dominates, surely_within


def exact(value):
    return Measure(value=value)


def noisy(value):
    return Measure(value=value, exact=False, standard_error=0.01)


@pytest.mark.parametrize(
    ("one", "expected"),
    [
        ((exact(0.4), exact(0.4)), True),
        ((exact(0.4), exact(0.5 + 1e-15)), True),
        ((exact(0.5 - 1e-15), exact(0.5)), False),
        ((exact(0.1), exact(0.501)), False),
        ((noisy(0.46), noisy(0.46)), True),
        ((noisy(0.1), noisy(0.48)), False),
        ((noisy(0.48), exact(0.5)), False),
    ],
)
def test_dominance_allows_for_simulation_error(one, expected):
    assert dominates(one, (exact(0.5), exact(0.5))) is expected


def test_a_simulated_rate_must_clear_its_limit():
    assert surely_within(exact(0.2), 0.2)
    assert surely_within(noisy(0.16), 0.2)
    assert not surely_within(noisy(0.18), 0.2)
