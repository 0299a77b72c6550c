"""The totals that a claim is about: one, a range such as `1-3`, or a set such as `1,20`."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from diceaudit import wording
from diceaudit.errors import InputError
from diceaudit.rules import Rule
from diceaudit.rules.choice import Chosen, choose, results_under
from diceaudit.rules.totals import (
    Shown,
    as_word,
    results_phrase,
    shown_totals,
    span_name,
    total_named,
)

MOST_ALIKE = 60


@dataclass(frozen=True)
class Picked:
    rule: Rule
    outcomes: tuple[int, ...]

    @classmethod
    def read(cls, rule: Rule, written: Shown, claim: str) -> Self:
        """`claim` is its kind, for refusals."""
        dice, title = rule.dice, f"The claim {claim}:{written}"
        if re.search("[a-z]", str(written)) and (total := total_named(dice, written)):
            return cls(rule, (total - dice.lowest,))
        items = [_as_a_choice(rule, item) for item in str(written).split(",")]
        try:
            taken = choose(rule, ",".join(items)).taken
        except InputError as error:
            raise InputError(
                f"{title} names a total that {dice} cannot show. Use one {results_phrase(dice)}. "
                "Write several as 6,8 and a range as 5-9. For other dice, give --die."
            ) from error
        results = results_under(rule)
        totals, possible = dice.totals_of(results.results), results.chances > 0
        inside, outside = (set(totals[possible & side].tolist()) for side in (taken, ~taken))
        for total in sorted(inside & outside):
            raise InputError(
                f"{title} names part of a band, and {dice} is counted in whole ones. "
                f"Use {claim}:{as_word(dice.name(total))}."
            )
        if not outside:
            raise InputError(f"{title} takes in every total of {dice}. Name only some.")
        return cls(rule, tuple(sorted(total - dice.lowest for total in inside)))

    @property
    def several(self) -> bool:
        return len(self.outcomes) > 1

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.rule.target)), self.outcomes)

    @property
    def chosen(self) -> Chosen:
        return Chosen("", self.mask, self.rule.target)

    @property
    def column(self) -> int:
        """Its place among `alike`."""
        return 0 if self.several else self.outcomes[0]

    @cached_property
    def ranges(self) -> list[tuple[Shown, Shown]]:
        """The first and last total of each part. Two neighbours, and symbols, stand apart."""
        parts = list[tuple[int, int]]()
        for _, places in groupby(enumerate(self.outcomes), lambda pair: pair[1] - pair[0]):
            run = [outcome for _, outcome in places]
            joined = len(run) > 2 and not self.rule.dice.symbols
            parts += [(run[0], run[-1])] if joined else zip(run, run, strict=True)
        return [self._named(first, last) for first, last in parts]

    def _named(self, first: int, last: int) -> tuple[Shown, Shown]:
        """A range that ends in a band has one name, such as `5 or less`."""
        dice, totals = self.rule.dice, shown_totals(self.rule.dice)
        if first == last or all(isinstance(totals[end], int) for end in (first, last)):
            return totals[first], totals[last]
        name = span_name(dice, dice.lowest + np.arange(first, last + 1))
        return name, name

    @property
    def naming(self) -> dict[str, Any]:
        """The fields of an answer that say which totals."""
        parts = [low if low == high else f"{low} to {high}" for low, high in self.ranges]
        total = parts[0] if len(parts) == 1 else wording.listing(list(map(str, parts)), "or")
        return {"total": total, "ranges": self.ranges, "outcomes": self.outcomes}

    @property
    def choices(self) -> int:
        """How many like it there were to pick from: ranges as long, or sets as large."""
        width, size = len(self.mask), len(self.outcomes)
        return width - size + 1 if len(self.ranges) == 1 else math.comb(width, size)

    @cached_property
    def alike(self) -> NDArray[np.bool_] | None:
        """Those, or some of them, by [set, outcome] and with this one first. None for one total."""
        if not self.several:
            return None
        width, size, rng = len(self.mask), len(self.outcomes), np.random.default_rng(0)
        sets: Sequence[Iterable[int]]
        if len(self.ranges) == 1:
            sets = [range(low, low + size) for low in rng.permutation(self.choices)]
        elif self.choices <= MOST_ALIKE:
            sets = list(combinations(range(width), size))
        else:
            sets = [rng.choice(width, size, replace=False) for _ in range(MOST_ALIKE)]
        distinct = dict.fromkeys([self.outcomes, *(tuple(sorted(each)) for each in sets)])
        return np.array([np.isin(np.arange(width), each) for each in list(distinct)[:MOST_ALIKE]])


def _as_a_choice(rule: Rule, item: str) -> str:
    """A claim has no spaces, which a symbol's name or `5 or less` needs."""
    if rule.dice.symbols:
        total = total_named(rule.dice, item)
        return rule.dice.name(total) if total else item
    return re.sub("-?(to)-?", r" \1 ", re.sub("-?or-?(more|less)", r" or \1", item))
