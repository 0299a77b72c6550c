"""The scheme `weighted`: each rule as whole-number weights on its ordered outcomes.

An *outcome* here is the faces, less one each, read as the digits of a number: on two dice 1+1 is
0, 1+2 is 1 and 6+6 is 35. `dealer.js` is the same in JavaScript.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

from diceaudit.errors import InputError
from diceaudit.proofs.stream import WORD_RANGE, SeedStream
from diceaudit.rules import Dice, Rule, rule_name
from diceaudit.rules.backgammon import Backgammon
from diceaudit.rules.deck import Deck
from diceaudit.rules.memoryless import Independent, Rethrown
from diceaudit.rules.notation import Expression, Pool

_SEVEN = 7
_DOUBLES = range(0, 36, 7)


@dataclass(frozen=True)
class NumberedDice:
    count: int
    sides: int

    def faces(self, outcome: int) -> tuple[int, ...]:
        places = range(self.count - 1, -1, -1)
        return tuple(outcome // self.sides**place % self.sides + 1 for place in places)

    @cached_property
    def totals(self) -> list[int]:
        """By outcome. Only for dice that fit in a deck."""
        return [sum(self.faces(outcome)) for outcome in range(self.sides**self.count)]

    @cached_property
    def by_total(self) -> dict[int, list[int]]:
        outcomes = defaultdict(list)
        for outcome, total in enumerate(self.totals):
            outcomes[total].append(outcome)
        return outcomes


@cache
def numbered_dice(dice: Dice) -> NumberedDice:
    """Raises `InputError` unless they are NdS, with no more outcomes than a word has values."""
    first = dice.expression.pools[0]
    count, sides = first.count, len(first.faces)
    if dice.expression != Expression((Pool(count, range(1, sides + 1)),)):
        raise InputError(f"Proofs cover dice written NdS, such as 2d6 or d20, and not {dice}.")
    if sides**count > WORD_RANGE:
        raise InputError(f"Proofs do not cover {dice}, which can fall in more than 2^32 ways.")
    return NumberedDice(count, sides)


@dataclass(frozen=True)
class WholeWeights:
    rule: Rule
    dice: NumberedDice
    cards: Sequence[int]
    """A fresh deck, in order. Independent dice draw from one of each, and put it back."""
    draw: int = 0
    """The cards between reshuffles, or 0 for independent dice."""
    repeat: int = 1
    other: int = 1
    """The weights of a card that repeats the last total, and of any other."""


@cache
def whole_weights(rule: Rule) -> WholeWeights:
    """Raises `InputError` for a rule that has none."""
    if isinstance(rule, Independent | Rethrown | Backgammon):
        dice = numbered_dice(rule.dice)
        return WholeWeights(rule, dice, range(dice.sides**dice.count))
    if not isinstance(rule, Deck):
        raise InputError(
            f"Proofs do not cover the rule {rule_name(rule)}: they need whole-number weights, as "
            "independent dice, decks and backgammon have."
        )
    dice, repeat = numbered_dice(rule.dice), Fraction(f"{rule.repeat:.12g}")
    if rule.cards * max(repeat.numerator, repeat.denominator) > WORD_RANGE:
        raise InputError(f"Proofs do not cover repeat={rule.repeat:.12g}. Give it fewer decimals.")
    cards = sorted([*range(dice.sides**dice.count)] * rule.shape.copies)
    return WholeWeights(rule, dice, cards, rule.shape.draw, repeat.numerator, repeat.denominator)


class WeightedGame:
    """One game's decks and memory. Each roll is a `pick`, and then a `take`."""

    def __init__(self, weights: WholeWeights, stream: SeedStream) -> None:
        self._weights, self._below, rule = weights, stream.below, weights.rule
        self._per_seat = bool(rule.deck and rule.deck.per_seat)
        self._decks: dict[int, list[int]] = {}
        self._reshuffle_at = len(weights.cards) - weights.draw
        self._damped = weights.repeat != weights.other
        self._last: int | None = None
        self._no_double = rule.after_opening is not None
        self._house, self._rolled = rule.no_sevens, Counter[int]()

    def cards(self, seat: int) -> Sequence[int]:
        return self._decks.get(self._per_seat and seat) or self._weights.cards

    def pick(self, roll: int, seat: int) -> int:
        """The outcome of the roll with this number."""
        cards = self.cards(seat)
        if self._damped or self._house or self._no_double:
            for unusual in self._unusual_weights(seat):
                if (outcome := self._pick_among(cards, unusual, roll)) is not None:
                    return outcome
        return cards[self._below(roll, len(cards))]

    def take(self, outcome: int, seat: int) -> None:
        """It must be among the seat's `cards`."""
        weights = self._weights
        if weights.draw:
            key = self._per_seat and seat
            deck = self._decks.get(key) or self._decks.setdefault(key, list(weights.cards))
            del deck[bisect_left(deck, outcome)]
            if len(deck) == self._reshuffle_at:
                del self._decks[key]
        self._last, self._no_double = outcome, False
        if self._house:
            if self._bars_sevens(seat):
                self._rolled[0 if self._house.players else seat] += 1
            else:
                self._house = None

    def _bars_sevens(self, seat: int) -> bool:
        house = self._house
        if house is None:
            return False
        return self._rolled[0 if house.players else seat] < house.rounds * (house.players or 1)

    def _unusual_weights(self, seat: int) -> list[list[tuple[int, int]]]:
        """The outcomes that weigh something else, and then the same with sevens allowed again."""
        if self._no_double:
            return [[(outcome, 0) for outcome in _DOUBLES]]
        dice, repeats = self._weights.dice, []
        if self._damped and self._last is not None:
            weight = self._weights.repeat
            repeats = [(outcome, weight) for outcome in dice.by_total[dice.totals[self._last]]]
        if not (self._house and self._bars_sevens(seat)):
            return [repeats]
        return [sorted((dict(repeats) | dict.fromkeys(dice.by_total[_SEVEN], 0)).items()), repeats]

    def _pick_among(
        self, cards: Sequence[int], unusual: list[tuple[int, int]], roll: int
    ) -> int | None:
        """The running sum, taken a stretch of like weights at a time. None if all weigh nothing."""
        usual, stretches = self._weights.other, []
        total = usual * len(cards)
        for outcome, weight in unusual:
            start = bisect_left(cards, outcome)
            if held := bisect_right(cards, outcome, start) - start:
                stretches.append((start, held, weight))
                total += held * (weight - usual)
        if not total:
            return None
        x = self._below(roll, total)
        for start, held, weight in stretches:
            if x < start * usual:
                break
            if x < start * usual + held * weight:
                return cards[start]
            x -= held * (weight - usual)
        return cards[x // usual]
