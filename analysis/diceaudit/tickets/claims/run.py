"""What droughts and streaks share: both are runs of rolls that miss some totals, or hit them."""

import math
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from diceaudit.rules.base import Floats
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.bounds import SMALLEST, WORTH_REFINING, ScoredRolls, log_chance
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Answer, Chance, Peers, Trend
from diceaudit.tickets.claims.base import STATED, TOTAL, Asker, Claim
from diceaudit.tickets.claims.count import CountClaim
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked
from diceaudit.tickets.stored.peers import OtherGames


class RunClaim(ScannedClaim):
    """Its features are each total's longest run."""

    pattern = f"(:{TOTAL})?(={STATED})?"
    runs_on = True
    absent: ClassVar[bool]
    """Whether the run misses the total."""

    @classmethod
    def trend(cls, game: ExaminedGame, picked: Picked) -> Trend | None:
        """The rate that would be off, if such runs were a fault."""
        return None

    @classmethod
    def lacking(cls, game: ExaminedGame) -> str | None:
        return None if game.layout.ordered else "order"

    def instead(self, lacking: str) -> Claim | None:
        return None if self.total is None or lacking != "order" else CountClaim(self.total)

    @classmethod
    def longest(cls, runs: Runs) -> tuple[Whole, Whole]:
        return runs.droughts if cls.absent else runs.streaks

    @classmethod
    def features(cls, game: ExaminedGame, runs: Runs) -> Whole:
        return cls.longest(runs)[0]

    @classmethod
    def families(cls, game: ExaminedGame, sets: NDArray[np.bool_] | None) -> Whole:
        return game.alike(sets)

    def measure(self, game: ExaminedGame) -> Answer:
        picked = self.picked(game.rule)
        return self.run_of(game, picked or Picked(game.rule, (self.ranks(game).most_striking(),)))

    def run_of(self, game: ExaminedGame, picked: Picked) -> Answer:
        rule, layout, absent = game.rule, game.layout, self.absent
        length, start = (int(each[0, 0]) for each in self.longest(game.alone.of(picked.mask[None])))

        noticed = None
        if length and game.has_exact_counts:
            first = layout.indexes[start] - 1
            spread = exact.count_chances(rule, picked.chosen, length, first, layout.players)
            noticed = float(spread[0 if absent else length])
        there = (picked.mask[game.runs.games[:, start : start + length]] != absent).all(axis=1)
        chances = self._run_chances(game, picked, length)
        as_noticed = game.chance(noticed, int(there.sum()))
        if noticed is None and as_noticed.value > chances["anywhere"].value:
            as_noticed = Chance(value=chances["anywhere"].value, method="bound")
        return self.found(
            length,
            **picked.naming,
            expected=self._usual(game, picked),
            as_noticed=as_noticed if length else None,
            stretches=[game.stretch(start, length)] if length else [],
            still_open=absent and length > 0 and start + length == layout.rolls,
            trend=self.trend(game, picked),
            **chances,
        )

    def typical(self, game: ExaminedGame) -> Answer:
        if picked := self.picked(game.rule):
            chances = {"anywhere": None}
            if self.stated:
                chances = self._run_chances(game, picked, self.stated, supposed=True)
            return self.found(None, **picked.naming, expected=self._usual(game, picked), **chances)
        usual = float(np.median(self.ranks(game).values[1:].max(axis=1)))
        anywhere = self.any_run_chance(game, self.stated) if self.stated else None
        return self.found(None, anywhere, any_total=True, expected=usual, equally_striking=anywhere)

    @classmethod
    def any_run_chance(cls, game: ExaminedGame, length: int) -> Chance:
        return game.share(1 + int((cls.ranks(game).values[1:].max(axis=1) >= length).sum()))

    @classmethod
    def in_full_game(cls, answer: Answer, typical: ExaminedGame) -> Answer:
        if not (length := int(answer.observed or 0)):
            return answer
        picked = Picked(typical.rule, answer.outcomes)
        chances = cls._run_chances(typical, picked, length, supposed=True)
        anywhere = cls.any_run_chance(typical, length) if answer.any_total else chances["anywhere"]
        return answer.but(in_full_game=anywhere, odds=chances["equally_striking"])

    def interest(self, game: ExaminedGame, asker: Asker) -> float:
        picked = self.picked(game.rule)
        if picked is None and self.absent:
            return float(self.log_limits(game.scored).min()) if game.scored else 0.0
        return -float(self.longest(game.alone.of(picked.mask[None] if picked else None))[0].max())

    def rarity(self, game: ExaminedGame, asker: Asker) -> tuple[float, ...]:
        """A player remembers the longest, and not the rarest for the length of its game."""
        return (self.interest(game, asker),)

    @classmethod
    def _usual(cls, game: ExaminedGame, picked: Picked) -> float:
        return float(np.median(cls.ranks(game, picked).values[1:, picked.column]))

    @classmethod
    def _run_chances(
        cls, game: ExaminedGame, picked: Picked, length: int, supposed: bool = False
    ) -> dict[str, Any]:
        own, rolls = None, game.layout.rolls
        if length and game.unbroken:
            own = exact.run_chance(game.rule, picked.chosen, length, rolls, absent=cls.absent)
        return cls.chances(game, picked.column, own, picked, length if supposed else None)

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        sets = None if answer.any_total else Picked(game.rule, answer.outcomes).mask[None]
        return others.whole().count(
            lambda runs: cls.longest(runs.of(sets))[0].max(axis=1) >= (answer.observed or 0)
        )

    @classmethod
    def log_limits(cls, rolls: ScoredRolls) -> Floats:
        hits, chances, absent = rolls.hits, rolls.chances, cls.absent
        goes_on = hits != absent
        surprise = -np.log(np.where(goes_on, 1 - chances if absent else chances, 1).clip(SMALLEST))
        logs = math.log(len(hits)) - _largest_run_sums(surprise, goes_on)
        outcome = int(logs.argmin())
        if logs[outcome] < WORTH_REFINING and rolls.has_recursion:
            length = int(_largest_run_sums(goes_on * 1.0, goes_on)[outcome])
            chance = exact.run_chance(rolls.rule, outcome, length, len(hits), absent=absent)
            if chance is not None:
                logs[outcome] = log_chance(chance)
        return logs


def _largest_run_sums(values: Floats, goes_on: NDArray[np.bool_]) -> Floats:
    sums = values.cumsum(axis=0)
    return np.asarray((sums - np.maximum.accumulate(np.where(goes_on, 0, sums))).max(axis=0))
