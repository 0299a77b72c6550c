"""The other stored games of a rule, among which a claim counts those that had the same."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.rolls.arrays import Rolls
from diceaudit.sources.pasted import MAX_ROLLS
from diceaudit.stats.odds.runs import Runs
from diceaudit.store.tickets import GameSelection
from diceaudit.tickets.answer import Peers
from diceaudit.tickets.game.examined import ExaminedGame

SIMILAR_LENGTH = 0.1
"""Games are of similar length within this share of the examined game's."""


@dataclass(frozen=True)
class OtherGames:
    game: ExaminedGame
    rolls: Rolls
    kept: NDArray[np.bool_]
    """Which games of `rolls` are fit to compare with."""
    sampled: bool
    similar_length: bool = False

    @classmethod
    def of(cls, game: ExaminedGame, stored: GameSelection) -> Self:
        games = stored.games
        rolls = Rolls(games.filter(pc.not_equal(games["game_id"], game.record.game_id)))
        return cls(game, rolls, (rolls.lengths > 0) & (rolls.lengths <= MAX_ROLLS), stored.partial)

    def where(self, wanted: NDArray[np.bool_]) -> Self:
        return replace(self, kept=self.kept & wanted)

    def whole(self) -> Self:
        """Those recorded in order from their first roll, with no gap."""
        return self.where(self.rolls.whole)

    def of_similar_length(self) -> Self:
        length = self.game.layout.rolls
        similar = np.abs(self.rolls.lengths - length) <= SIMILAR_LENGTH * length
        return replace(self.where(similar), similar_length=True)

    def count(self, had_it: Callable[[Runs], NDArray[np.bool_]]) -> Peers | None:
        """`had_it` is given the games of one length at a time."""
        rolls, rule, same = self.rolls, self.game.rule, 0
        for length in np.unique(rolls.lengths[self.kept]):
            starts = rolls.offsets[:-1][self.kept & (rolls.lengths == length)]
            totals = np.lib.stride_tricks.sliding_window_view(rolls.totals, length)[starts]
            same += int(had_it(Runs(totals - np.uint8(rule.dice.lowest), len(rule.target))).sum())
        return self.of_which(same)

    def of_which(self, same: int) -> Peers | None:
        """None if no game is left to compare with."""
        among = int(self.kept.sum())
        if not among:
            return None
        return Peers(
            games=same, among=among, sampled=self.sampled, similar_length=self.similar_length
        )
