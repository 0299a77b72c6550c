"""A small Catan-like game, played with plain loops, for the record builders to write down."""

import random
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field

HEXES = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x + y) <= 2]
NUMBERS = [0, 2, 3, 3, 4, 4, 5, 5, 6, 6, 8, 8, 9, 9, 10, 10, 11, 11, 12]
CORNERS = [(x, y, z) for x, y in HEXES for z in (0, 1)]


def touching(corner):
    x, y, z = CORNERS[corner]
    around = [(x, y), (x, y + 1), (x - 1, y + 1)] if z else [(x, y), (x, y - 1), (x + 1, y - 1)]
    return [HEXES.index(place) for place in around if place in HEXES]


def resource_of(tile):
    return tile % 5


@dataclass
class Table:
    hands: list
    bank: list
    buildings: dict = field(default_factory=dict)
    """Corner to (seat from 0, size)."""
    robber: int = 0

    def points(self, seat):
        return sum(size for owner, size in self.buildings.values() if owner == seat)

    def payout(self, total):
        """Each seat's cards by resource."""
        claims = [Counter() for _ in self.hands]
        for corner, (seat, size) in self.buildings.items():
            for tile in touching(corner):
                if NUMBERS[tile] == total and tile != self.robber:
                    claims[seat][resource_of(tile)] += size
        for resource, stock in enumerate(self.bank):
            claimants = [claim for claim in claims if claim[resource]]
            if sum(claim[resource] for claim in claimants) > stock:
                for claim in claimants:
                    claim[resource] = stock if len(claimants) == 1 else 0
        return claims


@dataclass
class Turn:
    seat: int
    pair: tuple
    deck: list
    before: Table
    paid: Table
    after: Table


def play(rolls=30, players=3, seed=1, *, balanced=True, stock=19):
    rng = random.Random(seed)
    free = rng.sample(range(len(CORNERS)), len(CORNERS))
    table = Table([[0] * 5 for _ in range(players)], [stock] * 5)
    table.buildings = {free.pop(): (seat % players, 1) for seat in range(2 * players)}
    turns, deck = [], []
    for roll in range(rolls):
        if len(deck) <= 12 or not balanced:
            deck = list(range(36))
        card = deck.pop(rng.randrange(len(deck)))
        seat, pair, before = roll % players, (card // 6 + 1, card % 6 + 1), deepcopy(table)
        for hand, claim in zip(table.hands, table.payout(sum(pair)), strict=True):
            for resource, cards in claim.items():
                hand[resource] += cards
                table.bank[resource] -= cards
        paid = deepcopy(table)
        if sum(pair) == 7:
            table.robber = rng.choice([tile for tile in range(19) if tile != table.robber])
        if sum(table.hands[seat]) >= 8 and free:
            table.bank = [a + b for a, b in zip(table.bank, table.hands[seat], strict=True)]
            table.hands[seat] = [0] * 5
            small = [corner for corner, own in table.buildings.items() if own == (seat, 1)]
            upgrade = bool(small) and rng.random() < 0.5
            table.buildings[small[0] if upgrade else free.pop()] = (seat, 1 + upgrade)
        turns.append(Turn(seat, pair, deck[:], before, paid, deepcopy(table)))
    return turns


def totals_of(turns):
    return [sum(turn.pair) for turn in turns]
