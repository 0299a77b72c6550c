"""All that a player might notice in one game, and how unusual the game is as a whole."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from diceaudit.stats.odds.bounds import SMALLEST
from diceaudit.stats.odds.ranking import RESOLVED, overall_ranks
from diceaudit.tickets.answer import Answer, Chance
from diceaudit.tickets.claims.registry import scanned_claims
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked

USUAL_TABLES = range(1, 7)
MOST_GAMES_HAVE_IT = 0.5


@dataclass(frozen=True)
class GameScan:
    game: ExaminedGame

    @cached_property
    def claims(self) -> list[type[ScannedClaim]]:
        """The kinds that this record can show."""
        return [claim for claim in scanned_claims().values() if not claim.lacking(self.game)]

    def answers(self) -> list[Answer]:
        return list(self._answers)

    @cached_property
    def _answers(self) -> list[Answer]:
        """The most striking thing of each kind: the rarest first, then the commonplace by kind."""

        limits = self._log_limits

        def rarity(answer: Answer) -> tuple[float, float]:
            """What is beyond simulation is put in order by its limit."""
            limit, striking = (
                self.limit_of(min(limits.get(answer.kind, [0]))),
                answer.equally_striking,
            )
            beyond = limit < 1 / self.game.sound_games
            return limit if beyond else 1, min(
                striking.value if striking else 1, MOST_GAMES_HAVE_IT
            )

        return sorted((claim.most_striking(self.game) for claim in self.claims), key=rarity)

    @cached_property
    def rank(self) -> int:
        """How many games of `game.runs` hold something at least as striking."""
        return int(overall_ranks([claim.ranks(self.game) for claim in self.claims])[0])

    @property
    def off_the_scale(self) -> bool:
        """Whether some feature is rarer than this many simulated games can measure."""
        return any(claim.ranks(self.game).rarest[0] < RESOLVED for claim in self.claims)

    @cached_property
    def overall(self) -> Chance:
        if self.game.forbidden:
            return Chance(value=SMALLEST, method="bound")
        simulated = self.game.share(self.rank)
        if self.off_the_scale and self.limit is not None and self.limit < simulated.value:
            return Chance(value=self.limit, method="bound")
        return simulated

    @cached_property
    def limit(self) -> float | None:
        """See `bounds`. Where seats matter and are unknown, it holds for every usual table."""
        game, layout, record = self.game, self.game.layout, self.game.played
        if game.forbidden:
            return SMALLEST
        if (
            game.rule.needs_seats
            and layout.ordered
            and layout.from_the_start
            and not layout.rollers
        ):
            tables = [record.players] if record.players else USUAL_TABLES
            turns = np.arange(len(record.totals))
            seatings = (replace(record, seats=turns % n + 1) for n in tables)
            return max(
                GameScan(replace(game, played=each, followed=None)).limit or 1.0
                for each in seatings
            )
        return None if self.log_limit is None else max(SMALLEST, math.exp(min(0.0, self.log_limit)))

    @property
    def log_limit(self) -> float | None:
        """Not capped at a chance of 1, so it also puts ordinary games in order."""
        limits = self._log_limits.values()
        return min(map(min, limits)) + math.log(self._features) if limits else None

    def limit_of(self, log_chance: float) -> float:
        """Of one feature, allowing for all the others."""
        return max(SMALLEST, math.exp(min(0.0, log_chance + math.log(self._features))))

    def limit_of_answer(self, answer: Answer) -> float | None:
        """For a claim: the scan's own if it found the same, or else from an exact chance."""
        if self.limit is not None and self.limit < 1 / self.game.sound_games:
            top = self.answers()[0]
            kinds = {top.kind, answer.kind}
            alike = len(kinds) == 1 or kinds == {"count", "numbers"}
            same = (top.outcomes, top.seat, top.whose) == (
                answer.outcomes,
                answer.seat,
                answer.whose,
            )
            if alike and same:
                return self.limit
        if not (answer.outcomes and answer.anywhere and answer.anywhere.method == "exact"):
            return None
        picked = Picked(self.game.rule, answer.outcomes)
        choices = picked.choices if picked.several else 1
        return self.limit_of(math.log(2 * answer.anywhere.value) + math.log(choices))

    @property
    def _features(self) -> int:
        return max(1, sum(map(len, self._log_limits.values())))

    @cached_property
    def _log_limits(self) -> dict[str, list[float]]:
        rolls = self.game.scored
        return {each.kind: list(each.log_limits(rolls)) for each in self.claims} if rolls else {}
