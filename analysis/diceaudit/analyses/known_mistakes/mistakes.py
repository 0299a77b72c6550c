"""Mistakes that real servers have made, and the chances that each gives."""

import re
from dataclasses import dataclass
from functools import reduce

import numpy as np

from diceaudit.rules import Dice, Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.batch import fits
from diceaudit.stats.checks import Tilt
from diceaudit.stats.sums import Sums
from diceaudit.stats.tables import CellTable, Mask

BYTE = 256
NEVER = 1e-3
"""The factor for what a rival forbids, so that one stray roll does not end its case."""


@dataclass(frozen=True)
class Mistake:
    name: str
    label: str
    """A noun phrase."""

    def tilt(self, share: float, table: CellTable, factors: Floats, variant: int = 0) -> Tilt:
        key = re.sub(":.*=", "-", self.name) + (f"-{variant + 1}" if variant else "")
        name = f"rival-{key}", f"rolls made rarer by {self.label}"
        return Tilt(share, [name], table, factors, self.label)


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
    places = CellTable.of(sums, "place" if single else "place_pair", deck.draw, cards)

    def tilts(mistake: Mistake, table: CellTable, ways: list[Floats]) -> tuple[Mistake, list[Tilt]]:
        return mistake, [
            mistake.tilt(1 / len(ways), table, np.maximum(factors[: deck.draw], NEVER), way)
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
        mistakes.append(
            tilts(modulo, CellTable.of(sums, "place_rank", deck.draw, cards), [factors])
        )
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
