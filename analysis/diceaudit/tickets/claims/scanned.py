"""Claims that are looked for in every game, each by ranking it among sound games."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from diceaudit.rules.base import Floats
from diceaudit.stats.odds.bounds import ScoredRolls
from diceaudit.stats.odds.ranking import RESOLVED, FeatureRanks
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.odds.scores import at_least_once
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Answer, Chance
from diceaudit.tickets.claims.base import UNUSUAL, Asker, Claim, about
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked


class ScannedClaim(Claim):
    """`overall_chance` allows for it."""

    growth: ClassVar[float] = 0
    """The power of a game's length by which its features grow, to set games side by side."""

    @classmethod
    @abstractmethod
    def features(cls, game: ExaminedGame, runs: Runs) -> Whole:
        """By game of `runs` and by feature, such as each total: larger is more striking."""

    @abstractmethod
    def measure(self, game: ExaminedGame) -> Answer:
        """The feature that is claimed or, if none is named, the game's most striking."""

    @classmethod
    @abstractmethod
    def log_limits(cls, rolls: ScoredRolls) -> Floats | list[float]:
        """Exact limits on the features' chances, on which a game escalates: see `bounds`."""

    def found(self, observed: float | None, anywhere: Chance | None, **fields: Any) -> Answer:
        return super().found(observed, anywhere, **{"in_scan": True} | fields)

    def answer(self, game: ExaminedGame, asker: Asker) -> Answer:
        found = self.measure(game)
        found = found.but(unusual=self.is_unusual(found))
        return found.but(borne_out=self.borne_out(found))

    def is_unusual(self, answer: Answer) -> bool:
        """What was not named has been picked for how it looks."""
        named = self.total is not None or self.seat is not None or answer.any_total
        chance = answer.anywhere if named else answer.equally_striking
        return chance is not None and chance.value < UNUSUAL

    def borne_out(self, answer: Answer) -> bool | None:
        return answer.unusual if self.stated is None else (answer.observed or 0) >= self.stated

    def interest(self, game: ExaminedGame, asker: Asker) -> float:
        return -float(self.features(game, game.alone).max()) / game.layout.rolls**self.growth

    @classmethod
    def most_striking(cls, game: ExaminedGame) -> Answer:
        """The scan's finding of this kind."""
        return about(cls().measure(game), game)

    @classmethod
    def families(cls, game: ExaminedGame, sets: NDArray[np.bool_] | None) -> Whole | None:
        """See `FeatureRanks`."""
        return None

    @classmethod
    def ranks(cls, game: ExaminedGame, picked: Picked | None = None) -> FeatureRanks:
        """For several totals, the features are those of the sets like theirs."""
        sets = picked.alike if picked else None
        key = cls.kind, picked if sets is not None else None
        if key not in game.ranks:
            game.ranks[key] = FeatureRanks(
                cls.features(game, game.runs.of(sets)), cls.families(game, sets)
            )
        return game.ranks[key]

    @classmethod
    def chances(
        cls,
        game: ExaminedGame,
        feature: int,
        exact: float | None = None,
        picked: Picked | None = None,
        supposed: int | None = None,
    ) -> dict[str, Any]:
        """`anywhere` and `equally_striking`.

        `exact` is the feature's chance, if that is known. `supposed` stands in for its value.
        """
        ranks = cls.ranks(game, picked)
        if supposed is not None:
            ranks = replace(ranks, values=ranks.values.copy())
            ranks.values[0, feature] = supposed
        rank = int(ranks.ranks[0, feature])
        anywhere = game.chance(exact, rank)
        striking = game.share(ranks.as_striking(feature))
        # Only some of a great many sets were ranked.
        scale = picked.choices / len(picked.alike) if picked and picked.alike is not None else 1
        if rank < RESOLVED:
            # Too rare to rank. Each feature is this rare in at most that share of games.
            features = ranks.ranks.shape[1]
            most = min(anywhere.value * features, max(anywhere.value, 2 * striking.value))
            striking = Chance(value=min(1, most * scale), method="bound")
        elif scale > 1:
            striking = Chance.of(at_least_once(striking.value, scale), exact=False)
        if striking.value < anywhere.value:
            striking = striking.model_copy(update={"value": anywhere.value})
        return {"anywhere": anywhere, "equally_striking": striking}
