"""Games on which damage is tried, and each one's chance under a rule or a kind of damage."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.special import gammaln

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import offsets_of
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.deck import Deck
from diceaudit.rules.memoryless import Independent
from diceaudit.rules.replay import UNSCORED, Replay, replay
from diceaudit.stats.sums import Whole
from diceaudit.verdict.cause import decks
from diceaudit.verdict.cause.decks import Slips
from diceaudit.verdict.diagnosis.likelihood import FLOOR

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class DamageSample:
    """Every log likelihood is by game, and of the faces where a game has them."""

    rule: Rule
    games: pa.Table

    @cached_property
    def rolls(self) -> Rolls:
        return Rolls(self.games)

    @cached_property
    def replayed(self) -> Replay:
        return replay(self.rule, self.rolls, chances=False, past_impossible=True)

    @cached_property
    def declared(self) -> Floats:
        return self._logs(self.replayed)

    @cached_property
    def forbidden(self) -> Mask:
        return self.by_game(self.replayed.likelihoods == 0) > 0

    @property
    def plain_deck(self) -> bool:
        return isinstance(self.rule, Deck) and self.rule.repeat == 1 and self.rule.shared_draw > 0

    @cached_property
    def faces(self) -> Mask:
        """By roll."""
        return self.replayed.pairs >= 0

    @cached_property
    def cards(self) -> Whole:
        """Each roll's pair, or its outcome in a game without faces."""
        return np.where(self.faces, self.replayed.pairs, self.replayed.outcomes).astype(np.int64)

    @cached_property
    def fair(self) -> Floats:
        """Each roll's chance with fair independent dice."""
        dice = self.rule.dice
        return np.where(self.faces, 1 / dice.combinations, dice.fair_shares[self.replayed.outcomes])

    @cached_property
    def again(self) -> Mask:
        """Which rolls are the same as the last, and the same roller's."""
        seats, same = self.rolls.seats, np.zeros(len(self.cards), np.bool_)
        same[1:] = (self.cards[1:] == self.cards[:-1]) & (seats[1:] == seats[:-1])
        return same & (self.rolls.rank > 0)

    def by_game(self, by_roll: Floats | Mask) -> Floats:
        return np.bincount(self.rolls.game_of, by_roll, len(self.games))

    def under(self, rule: Rule) -> Floats:
        return self._logs(replay(rule, self.rolls, chances=False, past_impossible=True))

    def read_as(self, games: pa.Table) -> Floats:
        """The same games, row for row, but read in another way."""
        return DamageSample(self.rule, games).declared

    def with_slips(self, slips: Slips) -> Floats:
        """Without a plain deck to follow, only doubled and mistyped rolls are allowed for."""
        typos = np.where(self.faces, self.fair, 1 / len(self.rule.dice.totals))
        if not self.plain_deck:
            sound = np.where(self.replayed.status == UNSCORED, self.fair, self.replayed.likelihoods)
            once = (1 - slips.mistyped) * sound + slips.mistyped * typos
            chances = (1 - slips.doubled) * once + slips.doubled * self.again
            return self.by_game(np.log(np.maximum(chances, FLOOR)))
        found = np.zeros(len(self.games))
        for games, stock in self._stocks():
            own = self.rolls.per_roll(games)
            found[games] = decks.log_likelihoods(
                offsets_of(self.rolls.lengths[games]),
                *(values[own] for values in (self.cards, self.again, typos)),
                stock,
                self.rule.shared_draw,
                slips,
            )
        return found

    def in_any_order(self) -> tuple[Floats, Floats]:
        """The log chance of each game's counts, and the log number of ways to order them."""
        lengths, counts_chance = self.rolls.lengths, np.zeros(len(self.games))
        orders = gammaln(lengths + 1.0)
        for games, stock in self._stocks():
            own = self.rolls.per_roll(games)
            cells = self.rolls.game_of[own] * len(stock) + self.cards[own]
            counts = np.bincount(cells, minlength=len(games) * len(stock))
            counts = counts.reshape(len(games), -1)[games]
            orders[games] -= gammaln(counts + 1.0).sum(axis=1)
            if self.plain_deck:
                counts_chance[games] = _dealt_counts(counts, stock, self.rule.shared_draw)
        if not self.plain_deck:
            counts_chance = self.under(Independent(self.rule.dice)) + orders
        return counts_chance, orders

    def _stocks(self) -> list[tuple[Mask, Floats]]:
        """The games with faces and those without, each with the cards of a fresh deck."""
        dice, copies = self.rule.dice, self.rule.deck.copies if self.rule.deck else 1
        paired = self.by_game(self.faces) > 0
        stocks = [(~paired, dice.ways * copies)]
        if paired.any():
            stocks.append((paired, np.full(dice.combinations, float(copies))))
        return [(games, stock) for games, stock in stocks if games.any()]

    def _logs(self, replayed: Replay) -> Floats:
        """A roll that the rule cannot forecast counts as a fair one."""
        chances = np.where(replayed.status == UNSCORED, self.fair, replayed.likelihoods)
        return self.by_game(np.log(np.maximum(chances, FLOOR)))


def _dealt_counts(counts: Whole, stock: Floats, draw: int) -> Floats:
    """Takes every card of every deck begun as equally likely to be dealt, which is nearly so."""

    def log_choose(held: Floats, taken: Whole) -> Floats:
        return np.asarray(gammaln(held + 1) - gammaln(taken + 1) - gammaln(held - taken + 1))

    lengths = counts.sum(axis=1)
    held = np.outer(np.ceil(lengths / draw), stock)
    possible = np.minimum(counts, held).astype(np.int64)
    ways = log_choose(held, possible).sum(axis=1) - log_choose(held.sum(axis=1), lengths)
    return np.asarray(ways + np.log(FLOOR) * (counts - possible).sum(axis=1))
