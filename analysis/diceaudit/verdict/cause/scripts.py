"""Games that open with the same fixed rolls, as tutorials do."""

from collections import Counter, defaultdict

import numpy as np
from scipy.special import gammaln

from diceaudit.rolls.mending import without_faces
from diceaudit.verdict.cause import kinds
from diceaudit.verdict.cause.found import Strays
from diceaudit.verdict.cause.sample import DamageSample, Mask

OPENINGS = (2, 3, 4, 6, 8, 12, 24, 48)
BEYOND_CHANCE = 14.0
"""In nats. Every opening of several lengths is looked at, so it is well over 1/alpha."""
COMMON_OPENING = np.log(0.002)
"""Leaving out the games with a likelier opening than this would itself bias the rest."""
FEWEST_SCRIPTED, FEWEST_OTHERS = 3, 10
"""With fewer of either, a script cannot be told from a seed that games share."""
AGREEING = 0.8


def find_scripted(sample: DamageSample) -> Strays | None:
    views = [sample, DamageSample(sample.rule, without_faces(sample.games))]
    tried = [(*_opening_alike(view, rolls), view) for view in views for rolls in OPENINGS]
    _, groups, view = max(tried, key=lambda one: one[0])
    groups = [one for one in groups if len(one) >= FEWEST_SCRIPTED or _parting(view, one)]
    found = np.zeros(len(sample.games), np.bool_)
    found[[game for group in groups for game in group]] = True
    if not groups or _took_over(sample, found):
        return None
    largest = max(groups, key=len)
    parting = _parting(view, largest)
    if parting and parting == sample.rule.shared_draw:
        return None  # They began with a deck that was not shuffled.
    if parting and len(largest) >= FEWEST_SCRIPTED and found.mean() <= 0.5:
        return Strays(kinds.SCRIPTED, found)
    return Strays(kinds.SCRIPTED_OR_SEEDS, found) if (~found).sum() >= FEWEST_OTHERS else None


def _opening_alike(sample: DamageSample, rolls: int) -> tuple[float, list[list[int]]]:
    """How far beyond chance groups of games share so many first rolls, and those groups."""
    games = np.flatnonzero((sample.rolls.lengths >= rolls) & sample.rolls.whole)
    places = sample.rolls.offsets[games, None] + np.arange(rolls)
    alike: dict[bytes, list[int]] = defaultdict(list)
    for row, cards in enumerate(sample.cards[places]):
        alike[cards.tobytes()].append(row)
    groups, surprise = [], 0.0
    for rows in alike.values():
        if len(rows) > 1:
            chance, size = np.log(sample.fair[places[rows[0]]]).sum(), len(rows)
            nats = gammaln(size + 1) - size * np.log(len(games)) - (size - 1) * chance
            if nats > BEYOND_CHANCE and chance < COMMON_OPENING:
                groups.append(games[rows].tolist())
                surprise += nats
    return surprise, groups


def _parting(sample: DamageSample, group: list[int]) -> int | None:
    """The rolls that its games share before they differ. None if they never do."""
    rolls, members = sample.rolls, np.array(group)
    for shared in range(np.sort(rolls.lengths[members])[-2]):
        members = members[rolls.lengths[members] > shared]
        cards = Counter(sample.cards[rolls.offsets[members] + shared].tolist())
        if max(cards.values()) < AGREEING * len(members):
            return shared
    return None


def _took_over(sample: DamageSample, found: Mask) -> bool:
    """Whether nearly every game of some period is among them, as with a fault of the server."""
    began = sample.began
    within = (began[found].min() <= began) & (began <= began[found].max())
    return bool(found.sum() >= FEWEST_OTHERS and found[within].mean() > 0.9)
