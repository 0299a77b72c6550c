"""Known mistakes, each tested by its own likelihood ratio.

Another reshuffle point needs no such test: it soon deals a card that the rule forbids, or one
that the `returning-card` checks count.
"""

import re
from dataclasses import dataclass
from functools import reduce

import numpy as np

from diceaudit.inference.checks.faces import pairs_table
from diceaudit.inference.checks.order import lag_table
from diceaudit.inference.checks.totals import totals_table
from diceaudit.rules import Dice, Rule, parse_rule
from diceaudit.rules.base import Floats
from diceaudit.rules.deck import Deck
from diceaudit.stats.batch import fits
from diceaudit.stats.checks import Checks, Tilt, filling_the_family
from diceaudit.stats.sums import Sums
from diceaudit.stats.tables import Mask, Table

BYTE = 256
RARER_BY = "rolls made rarer by "
NEVER = 1e-3
"""The factor for what a rival forbids, so that one stray roll does not end its case."""


@dataclass(frozen=True)
class Mistake:
    name: str
    label: str
    """A noun phrase."""


@dataclass(frozen=True)
class FaceMistake(Mistake):
    """Independent rolls with the wrong chances."""

    totals: Floats
    pairs: Floats
    """Empty where pairs are not audited."""


def face_mistakes(dice: Dice) -> list[FaceMistake]:
    def shares(faces: np.ndarray, weights: Floats | None = None) -> Floats:
        counts = np.bincount(faces % dice.sides, weights, dice.sides)
        return counts / counts.sum()

    def rounded(values: int) -> Floats:
        return shares(np.arange(values), np.array([0.5, *[1] * (values - 2), 0.5]))

    every = np.arange(dice.sides)
    by_faces = [
        ("modulo-bias", "one byte taken modulo the faces", shares(np.arange(BYTE))),
        ("rounded-faces", "rounding that halves the end faces", rounded(dice.sides)),
        ("rounded-modulo", "a rounded 0 to 100, modulo the faces", rounded(101)),
        *(
            (
                f"missing-face:face={face + 1}",
                f"dice that never show a {face + 1}",
                shares(every[every != face]),
            )
            for face in (every if dice.sides <= 20 else every[[0, -1]])
        ),
    ]
    mistakes = [
        FaceMistake(
            name,
            label,
            reduce(np.convolve, [faces] * dice.count),
            np.outer(faces, faces).ravel() if dice.has_pairs else np.empty(0),
        )
        for name, label, faces in by_faces
        if np.ptp(faces) > 0
    ]
    if dice.count > 1:
        short = np.append(np.full(len(dice.totals) - 1, 1 / (len(dice.totals) - 1)), 0)
        pairs = (short / dice.ways)[dice.pair_outcomes] if dice.has_pairs else np.empty(0)
        label = f"one flat draw from {dice.lowest} to {dice.highest - 1}"
        mistakes.append(FaceMistake(f"flat:top={dice.highest - 1}", label, short, pairs))
    return mistakes


def shuffle_mistakes(rule: Rule, sums: Sums) -> list[tuple[Mistake, list[Tilt]]]:
    """Each with a tilt for every way round that a sorted deck can be shuffled and dealt."""
    deck, dice, cards = rule.deck, rule.dice, rule.dice.combinations
    single = dice.count == 1
    if not (deck and deck.copies == 1 and (single or dice.has_pairs) and fits(deck.draw, cards)):
        return []
    places = Table.of(sums, "place" if single else "place_pair", deck.draw, cards)

    def tilts(mistake: Mistake, table: Table, ways: list[Floats]) -> tuple[Mistake, list[Tilt]]:
        return mistake, [
            Tilt(
                1 / len(ways), [_name(mistake, way)], table, np.maximum(factors[: deck.draw], NEVER)
            )
            for way, factors in enumerate(ways)
        ]

    def from_each_order(*ways: Floats) -> list[Floats]:
        return [way[:, ranks] for ranks in _sorted_orders(dice) for way in ways]

    naive, sattolo = naive_shuffle_chances(cards) * cards, 1 - np.eye(cards)
    mistakes = [
        tilts(
            Mistake(
                "naive-shuffle", "a shuffle of a sorted deck that swaps each card with any position"
            ),
            places,
            from_each_order(naive, naive[::-1], naive[:, ::-1], naive[::-1, ::-1]),
        ),
        tilts(
            Mistake(
                "sattolo-shuffle", "a shuffle of a sorted deck in which no card stays in its place"
            ),
            places,
            from_each_order(sattolo, sattolo[::-1]),
        ),
    ]
    if not single:
        left = cards - np.arange(cards)[:, None]
        bytes_each = BYTE // left + (np.arange(cards) < BYTE % left)
        # Ranks past the cards left cannot come; a neutral factor keeps them out of the summary.
        factors = np.where(np.arange(cards) < left, bytes_each * left / BYTE, 1.0)
        modulo = Mistake("modulo-bias", "one byte taken modulo the cards left, listed by first die")
        mistakes.append(tilts(modulo, Table.of(sums, "place_rank", deck.draw, cards), [factors]))
    return mistakes


def _sorted_orders(dice: Dice) -> list[Mask]:
    """Each card's place in a deck sorted by first die, by second die, or by total."""
    ids = np.arange(dice.combinations)
    if dice.count == 1:
        return [ids]
    by_total = np.argsort(np.argsort(dice.pair_outcomes, kind="stable"))
    return [ids, ids.reshape(dice.sides, -1).T.ravel(), by_total]


def naive_shuffle_chances(cards: int) -> Floats:
    """By [place, card], after each place in turn is swapped with any place of a sorted deck."""
    chances = np.eye(cards)
    for place in range(cards):
        here, anywhere = chances[place].copy(), chances.mean(axis=0)
        chances += (here - chances) / cards
        chances[place] = anywhere
    return chances


def rivals_checks(rule: Rule, sums: Sums) -> list[Checks]:
    dice, width = rule.dice, len(rule.dice.totals)
    checks: list[Checks] = [tilt for _, tilts in shuffle_mistakes(rule, sums) for tilt in tilts]
    if isinstance(rule, Deck) and fits(width, width):
        # The two rules that one server is known to have gone by.
        catanova = parse_rule("catanova-balanced")
        assert isinstance(catanova, Deck)
        weight = 1.0 if rule.repeat != 1 else catanova.repeat
        factors = np.where(np.eye(width), weight / max(rule.repeat, NEVER), 1)
        name = _name(Mistake(f"repeat-weight-{weight:g}", f"a repeat weight of {weight:g}"))
        checks.append(Tilt(1, [name], lag_table(rule, sums, 1), factors))
    if rule.memoryless:
        for mistake in face_mistakes(dice):
            share = 1.0 if mistake.totals.all() and mistake.pairs.all() else 0.05
            factors = np.maximum(mistake.totals / rule.target, NEVER)
            by_totals = _name(mistake, int(dice.has_pairs))
            checks.append(Tilt(share / 2, [by_totals], totals_table(rule, sums), factors))
            if dice.has_pairs:
                declared = (rule.target / dice.ways)[dice.pair_outcomes]
                factors = np.maximum(mistake.pairs / declared, NEVER)
                checks.append(Tilt(share, [_name(mistake)], pairs_table(rule, sums), factors))
    return filling_the_family(checks)


def _name(mistake: Mistake, variant: int = 0) -> tuple[str, str]:
    key = re.sub(":.*=", "-", mistake.name) + (f"-{variant + 1}" if variant else "")
    return f"rival-{key}", RARER_BY + mistake.label
