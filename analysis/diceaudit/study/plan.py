"""What the study measures, and how much it simulates."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from diceaudit.rules import Rule

ROLLS = 100
HEADLINE_ROLLS = 60
"""Where the article compares errors. It also gives each of 2 to 6 players equal turns."""
USUAL_LENGTHS = range(50, 91)
RUN_ROLLS = 70
"""The game in which droughts and streaks are looked for."""
STREAK = 3
WINDOWS = (12, 24, 36)
PLAYERS = 4
TABLE_SIZES = range(2, 7)
MARGIN = 3
"""Standard errors by which two figures must differ to be called different."""
ROUNDING = 1e-12

Result = TypeVar("Result")


@dataclass(frozen=True)
class StudyPlan:
    seed: int = 2024
    seeds: int = 10
    games: int = 10_000
    """For each seed."""
    cores: int = 1

    @property
    def lighter(self) -> "StudyPlan":
        """For the parts that simulate many rules."""
        return replace(self, games=max(1, self.games // 5))

    def each_seed(self, key: str, work: Callable[[np.random.Generator], Result]) -> list[Result]:
        """Streams depend on `key` and the seed alone, not on cores or on what else is studied."""
        streams = np.random.SeedSequence([self.seed, *key.encode()]).spawn(self.seeds)
        return self.share_out(work, map(np.random.default_rng, streams))

    def share_out(self, work: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
        with ThreadPoolExecutor(self.cores) as pool:
            return list(pool.map(work, items))


def studied_drought(rule: Rule) -> tuple[int, int]:
    """A total and a wait for it: 20 rolls without a 6, or three usual waits on other dice."""
    if rule.dice.has_robber:
        return 6, 20
    wait = round(3 / rule.target.max())
    return rule.dice.lowest + int(rule.target.argmax()), min(wait, RUN_ROLLS // 2)
