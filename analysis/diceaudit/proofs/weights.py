"""The scheme `weighted`: each rule as whole-number weights on its ordered outcomes.

An *outcome* here is the faces, less one each, read as the digits of a number: on two dice 1+1 is
0, 1+2 is 1 and 6+6 is 35. `dealer.js` is the same in JavaScript.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import compress

from diceaudit.errors import InputError
from diceaudit.proofs.stream import WORD_RANGE, SeedStream
from diceaudit.rules import Dice, Rule, rule_name
from diceaudit.rules.backgammon import Backgammon
from diceaudit.rules.deck import Deck
from diceaudit.rules.memoryless import Independent, Rethrown
from diceaudit.rules.no_sevens import NoSevens
from diceaudit.rules.notation import Expression, Pool

_SEVEN, _NO_SEVEN = bytes([7]), bytes(total != 7 for total in range(256))
_NO_DOUBLES = [outcome for outcome in range(36) if outcome % 7]


@dataclass(frozen=True)
class NumberedDice:
    count: int
    sides: int

    def faces(self, outcome: int) -> tuple[int, ...]:
        places = range(self.count - 1, -1, -1)
        return tuple(outcome // self.sides**place % self.sides + 1 for place in places)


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

    @cached_property
    def totals(self) -> bytes:
        """Of each of the `cards`. Only for dice that fit in a deck."""
        return bytes(sum(self.dice.faces(card)) for card in self.cards)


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
        self._decks: dict[int, tuple[list[int], bytearray]] = {}
        """Those in use: their cards, and each card's total."""
        self._reshuffle_at = len(weights.cards) - weights.draw
        self._damped = weights.repeat != weights.other
        self._house, self._rolled = rule.no_sevens, dict[int, int]()
        self._no_double, self._last = isinstance(rule, Backgammon) and not rule.memoryless, 0

    def cards(self, seat: int) -> Sequence[int]:
        deck = self._decks.get(self._per_seat and seat)
        return deck[0] if deck else self._weights.cards

    def pick(self, roll: int, seat: int) -> int:
        """The outcome of that roll. What cannot be avoided is allowed: a seven, then a repeat."""
        weights, deck = self._weights, self._decks.get(self._per_seat and seat)
        cards = deck[0] if deck else weights.cards
        if self._no_double:
            cards = _NO_DOUBLES
        elif self._damped or self._house:
            totals = deck[1] if deck else weights.totals
            if self._house and self._bars_sevens(self._house, seat):
                others = list(compress(cards, totals.translate(_NO_SEVEN)))
                if (place := self._place(totals.replace(_SEVEN, b""), roll)) is not None:
                    return others[place]
            if (place := self._place(totals, roll)) is not None:
                return cards[place]
        return cards[self._below(roll, len(cards))]

    def take(self, outcome: int, seat: int) -> None:
        """It must be among the seat's `cards`."""
        weights, self._no_double = self._weights, False
        if weights.draw:
            key = self._per_seat and seat
            if key not in self._decks:
                self._decks[key] = list(weights.cards), bytearray(weights.totals)
            cards, totals = self._decks[key]
            place = bisect_left(cards, outcome)
            self._last = totals[place]
            del cards[place], totals[place]
            if len(cards) == self._reshuffle_at:
                del self._decks[key]
        if house := self._house:
            if self._bars_sevens(house, seat):
                roller = 0 if house.players else seat
                self._rolled[roller] = self._rolled.get(roller, 0) + 1
            else:
                self._house = None

    def _bars_sevens(self, house: NoSevens, seat: int) -> bool:
        rolled = self._rolled.get(0 if house.players else seat, 0)
        return rolled < house.rounds * (house.players or 1)

    def _place(self, totals: bytes | bytearray, roll: int) -> int | None:
        """The running sum, from one repeat to the next. None if all the cards weigh nothing."""
        last, repeat, other = self._last, self._weights.repeat, self._weights.other
        if not (whole := other * len(totals) + (repeat - other) * totals.count(last)):
            return None
        x, place = self._below(roll, whole), totals.find(last)
        while 0 <= place * other <= x:
            if x < place * other + repeat:
                return place
            x, place = x + other - repeat, totals.find(last, place + 1)
        return x // other
