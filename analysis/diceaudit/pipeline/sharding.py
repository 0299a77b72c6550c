"""Shares work out between jobs."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import TypeVar

Item = TypeVar("Item")


def share_out(
    items: Sequence[Item], work: Callable[[Item], int], workers: int, least: int, most: int
) -> list[list[Item]]:
    """Even shards, one a worker; fewer if under `least` work each, and more if over `most`.

    Each job costs a second or two to start, so more shards than workers only slow a run.
    """
    total = sum(map(work, items))
    wanted = max(1, min(workers, total // least), ceil(total / most))
    shards: list[list[Item]] = [[] for _ in range(min(wanted, len(items)))]
    loads = [0] * len(shards)
    for item in sorted(items, key=work, reverse=True):
        lightest = loads.index(min(loads))
        shards[lightest].append(item)
        loads[lightest] += work(item)
    return shards
