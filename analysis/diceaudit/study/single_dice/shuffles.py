"""Shuffles made of swaps, worked out exactly.

A shuffle visits the positions in turn, and swaps each with one of its partners, chosen evenly.
"""

from collections import Counter
from collections.abc import Callable
from itertools import product

import numpy as np

from diceaudit.rules.base import Floats

Partners = Callable[[int], list[range]]

SHUFFLES: dict[str, Partners] = {
    "naive": lambda size: [range(size)] * size,
    "naive-short": lambda size: [range(size)] * (size - 1),
    "sattolo": lambda size: [range(place + 1, size) for place in range(size - 1)],
    "fisher-yates": lambda size: [range(place, size) for place in range(size - 1)],
}


def count_orders(shuffle: str, size: int) -> Counter[tuple[int, ...]]:
    """How many of the shuffle's equally likely runs turn 1, 2, 3... into each order."""
    orders: Counter[tuple[int, ...]] = Counter()
    for run in product(*SHUFFLES[shuffle](size)):
        order = list(range(1, size + 1))
        for place, partner in enumerate(run):
            order[place], order[partner] = order[partner], order[place]
        orders[tuple(order)] += 1
    return orders


def position_chances(shuffle: str, size: int) -> Floats:
    """By face and final position. Summing the runs a swap at a time puts a d20 in reach."""
    chances = np.eye(size)
    for place, partners in enumerate(SHUFFLES[shuffle](size)):
        swapped = np.zeros_like(chances)
        for partner in partners:
            order = np.arange(size)
            order[[place, partner]] = partner, place
            swapped += chances[:, order]
        chances = swapped / len(partners)
    return chances
