from itertools import permutations

import numpy as np
import pytest

from diceaudit.study.single_dice.shuffles import SHUFFLES, count_orders, position_chances


@pytest.mark.parametrize(
    ("shuffle", "runs", "to_2341", "to_1423", "two_first"),
    [("naive", 256, 14, 11, 75), ("naive-short", 64, 5, 1, 21), ("fisher-yates", 24, 1, 1, 6)],
)
def test_orders_of_four(shuffle, runs, to_2341, to_1423, two_first):
    orders = count_orders(shuffle, 4)
    assert (orders.total(), orders[2, 3, 4, 1], orders[1, 4, 2, 3]) == (runs, to_2341, to_1423)
    assert sum(count for order, count in orders.items() if order[0] == 2) == two_first


def test_fisher_yates_reaches_every_order_once_and_sattolo_only_the_cycles():
    assert count_orders("fisher-yates", 5) == dict.fromkeys(permutations(range(1, 6)), 1)
    assert len(count_orders("sattolo", 5)) == 24
    assert position_chances("sattolo", 20) == pytest.approx((1 - np.eye(20)) / 19)


@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_position_chances_match_the_enumeration(shuffle):
    orders, counted = count_orders(shuffle, 5), np.zeros((5, 5))
    for order, runs in orders.items():
        counted[np.array(order) - 1, range(5)] += runs
    assert position_chances(shuffle, 5) == pytest.approx(counted / orders.total())
