"""Claims that add a score up over some rolls, of one game or of all a player's."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from diceaudit.stats.odds.scores import Scores, Spread, at_least_once
from diceaudit.tickets.answer import Answer, Chance, Direction, Trend, Whose
from diceaudit.tickets.claims.base import UNUSUAL, Asker, Claim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked
from diceaudit.tickets.game.pool import Mask, RollPool

GLARING = 1e-4
"""So rare a thing is the answer, even if the player meant another."""


@dataclass(frozen=True)
class Quantity:
    """One thing that the player may mean. Its rolls are chosen by what was known before each."""

    name: str
    whose: Whose
    scores: Scores
    rolls: Mask
    meant: Direction | None = "many"
    """The way that a player who does not say would complain of."""
    picked: Picked | None = None
    obvious: bool = False
    """Any player would mean these totals, so they were not picked from many."""
    per: float | None = None
    """For a contrast between sides, which is given as its distance from the mean over this."""
    fixed: bool = True
    """Neither its rolls nor their scores depend on earlier dice."""
    known_spread: Spread | None = None
    may_escalate: bool = True
    unforecast: bool = False
    """It needs no forecast of the dice."""
    when: str | None = None
    """The condition of a watch for its totals: empty for every roll, or None if none can ask."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Further ones of the answer."""

    @property
    def choices(self) -> int:
        return self.picked.choices if self.picked and not self.obvious else 1

    @cached_property
    def own(self) -> Scores:
        return self.scores[self.rolls]

    @property
    def spread(self) -> Spread:
        return self.known_spread or self.own.spread

    @property
    def direction(self) -> Direction:
        return "few" if self.own.observed < self.spread.mean else "many"

    @property
    def tail(self) -> float:
        return self.spread.tail(self.own.observed, few=self.direction == "few")


class SummedClaim(Claim):
    pools = True

    @abstractmethod
    def measures(self, pool: RollPool, asker: Asker) -> list[Quantity] | str:
        """Of several, the most striking is the answer. Text is what the record lacks."""

    def answer(self, game: ExaminedGame, asker: Asker) -> Answer:
        return self.over(RollPool.of_game(game, asker.place), asker)

    def over(self, pool: RollPool, asker: Asker) -> Answer:
        found = self.measures(pool, asker)
        measures = [] if isinstance(found, str) else [each for each in found if each.rolls.any()]
        if not measures:
            answer = self.unanswered(pool.rule, found if isinstance(found, str) else "rolls")
            return answer.but(pooled=pool.of_history, games=len(pool.places), in_scan=False)
        best = min(
            measures, key=lambda each: (each.tail > GLARING, not self._bears(each), each.tail)
        )
        choices = sum(each.choices for each in measures)
        own, spread = best.own, best.spread
        left_out = int((pool.side(best.whose) & ~pool.scored).sum()) * (not best.unforecast)
        exact = spread.exact and best.fixed and (pool.memoryless or bool(best.known_spread))
        striking = at_least_once(spread.as_rare(best.tail), choices)
        figures = np.array([own.observed, spread.mean, *spread.normal])
        if best.per:
            figures = (figures - spread.mean) / best.per
        return self.found(
            float(figures[0]) if best.per else own.observed,
            Chance.of(best.tail, exact),
            **(best.picked.naming if best.picked else {}),
            **dict(zip(("expected", "low", "high"), figures[1:].round(9).tolist(), strict=True)),
            equally_striking=Chance.of(striking, exact and choices == 1),
            limit=min(1.0, own.limit * choices) if best.may_escalate else None,
            direction=best.direction,
            measure=best.name,
            whose=best.whose,
            rolls=len(own),
            games=len(np.unique(pool.game_of[best.rolls])),
            pooled=pool.of_history,
            unusual=self._is_unusual(best),
            # A figure may count rolls that we could not.
            borne_out=self._bears(best)
            or (None if left_out and self.stated is not None else False),
            left_out=left_out,
            trend=_trend(best, pool),
            in_scan=False,
            **best.fields,
        )

    def _is_unusual(self, measure: Quantity) -> bool:
        unnamed = measure.choices if self.total is None else 1
        return measure.tail * unnamed <= UNUSUAL / 2

    def _bears(self, measure: Quantity) -> bool:
        count, unusual = measure.own.observed, self._is_unusual(measure)
        return bears_out(self, count, measure.spread.mean, unusual, measure.meant)

    def as_meant(self, answer: Answer) -> Self:
        if self.stated is None or answer.expected is None:
            return self
        return replace(self, direction="many" if self.stated > answer.expected else "few")


def bears_out(
    claim: Claim, count: float, expected: float, unusual: bool, meant: Direction | None = None
) -> bool:
    """The player's figure is exact; or the count is unusual their way, and at least as far out."""
    if claim.stated is None:
        way = "few" if count < expected else "many"
        return unusual and (claim.direction or meant or way) == way
    beyond = expected < claim.stated < count or count < claim.stated < expected
    return count == claim.stated or (unusual and beyond)


def furthest_total(pool: RollPool, rolls: Mask, long_run: bool = False) -> Picked:
    counts = np.bincount(pool.outcomes[rolls], minlength=pool.chances.shape[1])
    due = rolls.sum() * pool.rule.target if long_run else pool.chances[rolls].sum(axis=0)
    # Square roots put rare totals and common ones on one scale.
    return Picked(
        pool.rule, (int(np.abs(np.sqrt(counts + 0.375) - np.sqrt(due + 0.125)).argmax()),)
    )


def _trend(measure: Quantity, pool: RollPool) -> Trend:
    return Trend(
        log_factors=measure.own.log_factors.tolist(),
        rolls=int((pool.side(measure.whose) & pool.scored).sum()),
        outcomes=measure.picked.outcomes if measure.picked and measure.when is not None else (),
        when=measure.when or None,
    )
