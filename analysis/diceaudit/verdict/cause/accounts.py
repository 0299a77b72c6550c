"""Every account of how sound dice could leave these rolls: a rule, followed by some damage."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.mending import reversed_games, without_faces, without_opening
from diceaudit.rules import MAX_SEATS, DeckShape, Dice, Rule, parse_rule, rule_name
from diceaudit.rules.base import Floats
from diceaudit.rules.deck import Deck
from diceaudit.rules.memoryless import Flat, Independent
from diceaudit.verdict.cause import kinds
from diceaudit.verdict.cause.decks import SlipRates
from diceaudit.verdict.cause.kinds import Kind
from diceaudit.verdict.cause.sample import DamageSample

RATES = (0.005, 0.025, 0.1)
"""For each roll. Rarer damage is a share of games at the lowest rate."""
MOST_OPENING_ROLLS = 12
MOST_PLACES = 72
AT_ONCE = 2
"""In seconds."""
KNOWN_MODES = ("balanced", "full-deck", "catanova-balanced", "colonist-balanced")
OUT_OF_PLACE = ((0.05, 0.2), (0.25, 0.4), (0.4, 0.75))
"""The chance that a roll beside a reshuffle has crossed it, and its factor a step further off."""


@dataclass(frozen=True)
class Account:
    kind: Kind
    likelihoods: Callable[[DamageSample], Floats]
    """The log chance of each game, if it is exposed to the damage."""
    setting: str = ""
    rate: float = 1.0
    """The chance that the damage strikes any one roll of an exposed game."""
    undo: Callable[[pa.Table], pa.Table] | None = None
    """Where a reading gives the true record back."""


def accounts(sample: DamageSample) -> Iterator[Account]:
    rule = sample.rule
    if sample.faces.any():
        for way in (1, -1):
            yield Account(kinds.SORTED_DICE, partial(_sorted_dice, way), undo=without_faces)
    yield from (_other_mode(other) for other in other_rules(sample) if not isinstance(other, Flat))
    yield Account(kinds.DEDUPLICATED, _distinct_rows)
    if rule.deck and not sample.forbidden.any():
        return  # A deck soon forbids a roll that is out of place.
    yield Account(kinds.UNORDERED, _sorted_rolls)
    # One slip in a very long series is rarer than any of the usual rates.
    rates = (*RATES, 1 / longest) if (longest := sample.rolls.lengths.max()) > 1000 else RATES
    plainly = sample.plain_deck and not _repeats_take_time(sample)
    doubled = kinds.DOUBLED if plainly else kinds.DOUBLED_OR_STUCK
    yield from (_slips(doubled, rate, doubled=rate) for rate in (*rates, 0.5))
    yield from (_slips(kinds.MISTYPED, rate, mistyped=rate) for rate in rates)
    if rule.memoryless:
        yield Account(kinds.DEDUPLICATED, _no_repeats)
        for rate in (0.02, -0.02, 0.1, -0.1, 0.4, -0.4):
            yield Account(kinds.SORTED_TIES, partial(_sorted_ties, rate), rate=abs(rate))
        return
    for slips in (SlipRates(), SlipRates(RATES[0], RATES[0], RATES[0])):
        yield Account(kinds.REVERSED, partial(_reversed, slips), undo=reversed_games)
    yield Account(kinds.UNORDERED if sample.plain_deck else kinds.UNORDERED_OR_NOT, _shuffled)
    for rolls in [*range(1, MOST_OPENING_ROLLS + 1), None]:
        undo, setting = partial(_from_true_start, rolls), str(rolls or "players")
        yield Account(kinds.OPENING, partial(_after_opening, rolls), setting, undo=undo)
    if rule.deck and sample.plain_deck:
        yield from _deck_accounts(rule.deck.draw, rates)


def _deck_accounts(draw: int, rates: tuple[float, ...]) -> Iterator[Account]:
    yield from (_slips(kinds.LOST, rate, lost=rate) for rate in rates)
    yield from (
        _slips(kinds.FRESH_DECK, rate, fresh_deck=rate) for rate in rates if rate < RATES[-1]
    )
    for rate in RATES[:2]:
        yield _slips(kinds.SLIPS, 3 * rate, lost=rate, doubled=rate, mistyped=rate)
    for crossed, fading in OUT_OF_PLACE:
        yield _slips(kinds.REORDERED, 1, mistyped=crossed, fading=fading)
    for place in range(1, min(draw, MOST_PLACES)):
        yield _slips(kinds.LATE_START, 1, first_place=place)


def _repeats_take_time(sample: DamageSample) -> bool:
    """A row that is written twice comes at once."""
    waits = np.diff(sample.rolls.seconds.astype(np.int64), prepend=0)[sample.again]
    return bool(len(waits) and np.median(waits) > AT_ONCE)


def known_modes(dice: Dice) -> list[Rule]:
    modes = [parse_rule(name) for name in KNOWN_MODES] if dice == Dice() else []
    return [Independent(dice), *modes]


def other_rules(sample: DamageSample) -> list[Rule]:
    """The known modes, and the decks that would deal rolls which the sample's rule forbids."""
    rule = sample.rule
    rules, deck = [*known_modes(rule.dice), Flat(rule.dice)], rule.deck
    if deck and sample.forbidden.any():
        cards = rule.dice.combinations
        draws = range(2, min(cards * deck.copies, MOST_PLACES) + 1)
        shapes = [replace(deck, draw=draw) for draw in draws]
        shapes.append(replace(deck, per_seat=not deck.per_seat))
        doubled = (deck.draw, 2 * deck.draw, cards, 2 * cards)
        shapes += [DeckShape(draw, 2 * deck.copies) for draw in doubled]
        rules += [Deck(rule.dice, shape) for shape in shapes]
    return _comparable(sample, rules)


def _comparable(sample: DamageSample, rules: list[Rule]) -> list[Rule]:
    """Against a deck without its weights, a weighted rule would win for those alone."""
    others = [rule for rule in dict.fromkeys(rules) if rule != sample.rule]
    return [rule for rule in others if not sample.stands_in or rule.on_target]


def _slips(kind: Kind, rate: float, **slips: float) -> Account:
    given = SlipRates(**slips)  # type: ignore[arg-type]
    return Account(kind, lambda sample: sample.with_slips(given), rate=rate)


def _other_mode(rule: Rule) -> Account:
    return Account(kinds.OTHER_MODE, lambda sample: sample.under(rule), rule_name(rule))


def _sorted_dice(way: int, sample: DamageSample) -> Floats:
    """The totals follow the rule, and each unordered pair of a total is as likely as its ways."""
    rolls, dice = sample.rolls, sample.rule.dice
    step = way * (rolls.die2.astype(np.int64) - rolls.die1)
    given_total = np.log((1 + (step != 0)) / dice.ways[sample.replayed.outcomes])
    found = sample.read_as(without_faces(sample.games)) + sample.by_game(given_total)
    return np.where(sample.by_game((step < 0) | ~sample.faces) > 0, -np.inf, found)


def _reversed(slips: SlipRates, sample: DamageSample) -> Floats:
    backwards = DamageSample(sample.rule, reversed_games(sample.games))
    found = backwards.with_slips(slips) if any(slips[:3]) else backwards.declared
    return np.where(sample.in_time, -np.inf, found)


def _sorted_ties(rate: float, sample: DamageSample) -> Floats:
    """Rises outnumber falls, or the reverse. Under the rule this ratio has a mean of at most 1."""
    steps = np.sign(np.diff(sample.rolls.totals.astype(np.int64), prepend=0))
    return sample.declared + sample.by_game(np.log1p(rate * steps * (sample.rolls.rank > 0)))


def _no_repeats(sample: DamageSample) -> Floats:
    """A row that equals the one before it is dropped."""
    seats = sample.rolls.seats
    alike = (sample.rolls.rank > 0) & (seats == np.roll(seats, 1))
    found = sample.by_game(np.log(sample.fair / (1 - alike * np.roll(sample.fair, 1))))
    return np.where(sample.by_game(sample.again) > 0, -np.inf, found)


def _distinct_rows(sample: DamageSample) -> Floats:
    """A row that equals any before it in its game is dropped."""
    holder = sample.rolls.game_of * (MAX_SEATS + 1) + sample.rolls.seats
    order = np.argsort(holder, kind="stable")
    seen = np.cumsum(sample.fair[order]) - sample.fair[order]
    seen -= seen[np.searchsorted(holder[order], holder[order])]
    logs = np.empty(len(order))
    logs[order] = np.log(sample.fair[order] / np.maximum(1 - seen, sample.fair[order]))
    first = np.zeros(len(order), np.bool_)
    first[np.unique(holder * (sample.cards.max() + 1) + sample.cards, return_index=True)[1]] = True
    return np.where(sample.by_game(~first) > 0, -np.inf, sample.by_game(logs))


def _shuffled(sample: DamageSample) -> Floats:
    counts, orders = sample.in_any_order
    return np.where(sample.in_time & (not sample.plain_deck), -np.inf, counts - orders)


def _sorted_rolls(sample: DamageSample) -> Floats:
    """By the total, also as text, or by one die; ties come in any order."""
    rolls, best = sample.rolls, np.full(len(sample.games), -np.inf)
    counts, orders = sample.in_any_order
    as_text = np.argsort(np.argsort(np.arange(256).astype(str)))[rolls.totals]
    for key in (rolls.totals, as_text, rolls.die1, rolls.die2):
        step = np.diff(key.astype(np.int64), prepend=0) * (rolls.rank > 0)
        rises, falls = sample.by_game(step > 0) > 0, sample.by_game(step < 0) > 0
        place = np.arange(len(step))
        tied = place - np.maximum.accumulate(place * ((step != 0) | (rolls.rank == 0)))
        # The orders of the keys themselves, of which a sorted game shows just one.
        spared = sample.by_game(np.log((rolls.rank + 1) / (tied + 1)))
        best = np.where(rises != falls, np.maximum(best, counts - orders + spared), best)
    return best


def _opening(rolls: int | None, games: pa.Table) -> np.ndarray:
    """`rolls`, or one for each player; but every game keeps a roll."""
    held = Rolls(games)
    return np.minimum(rolls or held.table_sizes, held.lengths - 1)


def _from_true_start(rolls: int | None, games: pa.Table) -> pa.Table:
    return without_opening(games, _opening(rolls, games))


def _after_opening(rolls: int | None, sample: DamageSample) -> Floats:
    extra = sample.rolls.rank < sample.rolls.per_roll(_opening(rolls, sample.games))
    rest = sample.read_as(_from_true_start(rolls, sample.games))
    return rest + sample.by_game(np.log(sample.fair) * extra)
