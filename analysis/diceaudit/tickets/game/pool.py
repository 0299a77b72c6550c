"""The rolls of one game, or of all a player's, end to end and each beside its forecast."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.chosen import random_rolls
from diceaudit.rolls.facts import facts_by_roll
from diceaudit.rolls.games import to_table
from diceaudit.rules import MAX_SEATS, Dice, Rule, parse_rule
from diceaudit.rules.base import Floats
from diceaudit.rules.choice import Chosen
from diceaudit.rules.pairs import NO_DOUBLE, PIPS, BackgammonDice
from diceaudit.rules.replay import SCORED
from diceaudit.stats.batch import Batch
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.scores import Scores, Spread
from diceaudit.stats.sums import UNIT, Whole
from diceaudit.tickets.answer import Tally, Whose
from diceaudit.tickets.game.examined import ExaminedGame

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class RollPool:
    """Arrays are by roll. The games share their dice, but may differ in rule."""

    batches: list[Batch]
    places: Whole
    """By game: the player's seat, or in a session their number; 0 if unknown."""
    of_history: bool = False
    all_of: Whose = "table"
    """Whose rolls these are said to be, where the record does not tell."""

    @classmethod
    def of_game(cls, game: ExaminedGame, place: int | None) -> Self:
        table = game.table
        batch = _batch(table.rule, to_table([table.played]))
        return cls([batch], np.array([place or 0]), all_of=table.whose)

    @classmethod
    def of_player(cls, games: pa.Table, player: str) -> Self:
        batches = [_batch(rule, played) for rule, played in by_rule(games)]
        ids = [each for batch in batches for each in batch.rolls.games["player_ids"].to_pylist()]
        return cls(batches, np.array([each.index(player) + 1 for each in ids]), True)

    def each(self, column: Callable[[Batch], Any]) -> NDArray[Any]:
        return np.concatenate([column(batch) for batch in self.batches])

    @property
    def rule(self) -> Rule:
        """The one with most rolls."""
        return max(self.batches, key=lambda batch: len(batch.rolls)).rule

    @property
    def dice(self) -> Dice:
        return self.batches[0].rule.dice

    @property
    def memoryless(self) -> bool:
        return all((each.rule.after_opening or each.rule).memoryless for each in self.batches)

    @cached_property
    def seatless(self) -> bool:
        return bool(self.each(lambda batch: batch.rolls.per_game("seatless")).all())

    @property
    def has_robber(self) -> bool:
        return self.dice.has_robber and not self.seatless

    @cached_property
    def game_of(self) -> Whole:
        return np.repeat(np.arange(len(self.places)), self.each(lambda b: b.rolls.lengths))

    @cached_property
    def game_ids(self) -> list[str]:
        return [one for each in self.batches for one in each.rolls.games["game_id"].to_pylist()]

    @cached_property
    def rollers(self) -> Whole:
        return self.each(lambda batch: batch.rolls.rollers).astype(np.int64)

    @cached_property
    def scored(self) -> Mask:
        return self.each(lambda batch: batch.replay.status == SCORED)

    @cached_property
    def outcomes(self) -> Whole:
        return self.each(lambda batch: batch.outcomes).astype(np.int64)

    @cached_property
    def chances(self) -> Floats:
        return self.each(lambda batch: batch.replay.chances)

    @cached_property
    def shared_openings(self) -> Mask:
        """Backgammon's first rolls, of which each player throws one die."""
        return self.each(lambda batch: batch.replay.kinds & NO_DOUBLE > 0)

    def side(self, whose: Whose) -> Mask:
        if whose in ("table", self.all_of):
            return np.ones(len(self.rollers), np.bool_)
        places = self.places[self.game_of]
        return (self.rollers > 0) & (places > 0) & ((self.rollers == places) == (whose == "mine"))

    def usual_side(self) -> Whose:
        if self.all_of != "table":
            return self.all_of
        return "mine" if not self.pays_everybody and self.side("mine").any() else "table"

    @property
    def pays_everybody(self) -> bool:
        return self.has_robber or bool(self.playing.any())

    def where(self, fact: str, value: str) -> Mask:
        def holds(batch: Batch) -> Mask:
            for each in facts_by_roll(batch.rolls):
                if each.name == fact and value in (values := each.values.to_pylist()):
                    return np.asarray(each.codes == values.index(value))
            return np.zeros(len(batch.rolls), np.bool_)

        return self.each(holds)

    def event(self, totals: Mask) -> Scores:
        """`totals` is by outcome."""
        return Scores.of_event(totals[self.outcomes], self.chances @ totals)

    def repeats(self) -> tuple[Scores, Mask]:
        """Of the roll before, and the rolls that have one."""
        last = self.each(lambda batch: batch.earlier(batch.replay.outcomes, 1))
        chance = self.chances[np.arange(len(last)), last.clip(0)]
        return Scores.of_event(last == self.outcomes, chance), last >= 0

    def in_order(self, whose: Whose) -> NDArray[np.uint8]:
        """That side's totals, from the earliest game on. Counts have no order, and are left out."""
        days = self.each(
            lambda batch: batch.rolls.games["started_at"].cast(pa.int64()).fill_null(0)
        )
        ordered = self.each(lambda batch: batch.rolls.per_game("ordered"))[self.game_of]
        rolls = np.flatnonzero(self.side(whose) & ordered)
        rolls = rolls[np.argsort(days[self.game_of[rolls]], kind="stable")]
        return (self.outcomes[rolls] + self.dice.lowest).astype(np.uint8)

    @cached_property
    def table_sizes(self) -> Whole:
        """By roll. A game may end before all have rolled, so those who are named count too."""
        named = self.each(lambda b: pc.list_value_length(b.rolls.games["player_ids"]).fill_null(0))
        least = 2 if isinstance(self.dice, BackgammonDice) else 0
        sizes = np.maximum(self.each(lambda batch: batch.rolls.table_sizes), named).clip(least)
        return np.asarray(sizes[self.game_of] * (not self.seatless))

    def count_spread(self, totals: Mask, rolls: Mask) -> Spread | None:
        """Exact, where every rule is memoryless or a plain deck. `rolls` must owe nothing to dice.

        Forecasts would do too, but a deck dealt to its end could then seem to have run short.
        """
        if not all(exact.has_exact_counts(each.rule) for each in self.batches):
            return None
        parts, first = [], 0
        for batch in self.batches:
            own = rolls[first : (first := first + len(batch.rolls))]
            parts.append(_count_spread(batch, Chosen("", totals, batch.rule.target), own))
        chances = reduce(np.convolve, (part.chances for part in parts))
        return Spread(sum(p.lowest for p in parts), chances, all(p.exact for p in parts))

    @cached_property
    def has_faces(self) -> Mask:
        return self.scored & self.each(lambda batch: batch.replay.pairs >= 0)

    @cached_property
    def _pair_chances(self) -> Floats:
        def of(batch: Batch) -> Any:
            pairs = batch.pair_forecasts
            return pairs.units if pairs else np.zeros((len(batch.rolls), self.dice.combinations))

        return self.each(of) / UNIT

    def doubles(self) -> Scores:
        """For rolls that have faces."""
        same = self.each(lambda batch: batch.rolls.die1 == batch.rolls.die2)
        return Scores.of_event(same, self._pair_chances[:, :: self.dice.sides + 1].sum(axis=1))

    def progress(self) -> tuple[str, Scores]:
        """How far each roll moves: pips in backgammon, where a double counts twice, or results."""
        if isinstance(self.dice, BackgammonDice) and (self.has_faces == self.scored).all():
            pairs = self.each(lambda batch: batch.replay.pairs)
            return "pips", Scores.of(PIPS, self._pair_chances, pairs)
        return "results", Scores.of(np.rint(self.dice.values), self.chances, self.outcomes)

    @cached_property
    def playing(self) -> Mask:
        """By roll and seat, like `points`. All false without a board."""
        return self._by_seat("playing").astype(np.bool_) & self.scored[:, None]

    @cached_property
    def points(self) -> Whole:
        return self._by_seat("points").astype(np.int64)

    def seats(self, whose: Whose) -> Mask:
        """By roll and seat: those of that side that are playing."""
        own = np.arange(1, MAX_SEATS + 1) == self.places[self.game_of][:, None]
        return self.playing & own.any(axis=1)[:, None] & (own == (whose == "mine"))

    def cards(self, weights: NDArray[Any]) -> Scores:
        """What each total would pay the seats, with these weights by roll and seat.

        They stand beside the roll-by-roll forecast. Over many games, the long-run shares would
        make every player look lucky under a rule that deals fewer sevens than it aims at.
        """
        values, first = np.zeros(self.chances.shape, np.int64), 0
        for batch in self.batches:
            own = slice(first, first := first + len(batch.rolls))
            if batch.positions:
                paid = batch.positions.paid
                values[own] = np.einsum("rso,rs->ro", paid, weights[own, : paid.shape[1]] * 1)
        return Scores(values, self.chances, self.outcomes)

    def cards_ahead(self, side: Mask, rest: Mask) -> tuple[Scores, Mask, float]:
        """One side's cards a seat less the rest's, the rolls that have both, and a mean scale.

        The scale is what makes the scores whole numbers.
        """
        few, many = side.sum(axis=1, keepdims=True), rest.sum(axis=1, keepdims=True)
        scales = (few * many)[:, 0]
        mean = float(scales.sum() / max(1, np.count_nonzero(scales)))
        return self.cards(side * many - rest * few), scales > 0, mean

    def _by_seat(self, name: str) -> NDArray[np.uint8]:
        def of(batch: Batch) -> Any:
            cells = np.zeros((len(batch.rolls), MAX_SEATS), np.uint8)
            if batch.positions:
                cells[:, : batch.positions.cells.shape[1]] = getattr(batch.positions, name)
            return cells

        return self.each(of)


def tally(scores: Scores, spread: Spread | None = None) -> Tally:
    spread = spread or scores.spread
    low, high = spread.normal
    return Tally(
        observed=scores.observed, expected=spread.mean, low=low, high=high, rolls=len(scores)
    )


def by_rule(games: pa.Table) -> Iterator[tuple[Rule, pa.Table]]:
    for name in sorted(set(games["rule"].to_pylist())):
        yield parse_rule(name), games.filter(pc.equal(games["rule"], name))


def _count_spread(batch: Batch, totals: Chosen, rolls: Mask) -> Spread:
    deck = batch.rule.deck
    if deck is None:
        return _binomial(int(rolls.sum()), round(totals.share, 12))
    # Any cards of one deck are as good as its first.
    order = np.lexsort((batch.rolls.seats * deck.per_seat, batch.rolls.game_of))
    decks = np.cumsum(batch.replay.places[order] == 0)
    sizes, draws = np.unique(np.bincount(decks[rolls[order]], minlength=1), return_inverse=True)
    chances = np.zeros((len(sizes), sizes.max() + 1))
    for row, size in zip(chances, sizes.tolist(), strict=True):
        row[: size + 1] = exact.count_chances(batch.rule, totals, size)
    return Spread.of(
        np.broadcast_to(np.arange(sizes.max() + 1), chances[draws].shape), chances[draws]
    )


@lru_cache(16)
def _binomial(rolls: int, share: float) -> Spread:
    return Scores.of_event(np.zeros(rolls, np.bool_), np.full(rolls, share)).spread


def _batch(rule: Rule, games: pa.Table) -> Batch:
    rolls = Rolls(random_rolls(games.combine_chunks()))
    return Batch(rule, rolls, np.zeros(len(games), np.int64), np.zeros(1, np.int64))
