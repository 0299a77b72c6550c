"""Exact odds for memoryless dice and plain decks, where one total's cards are all that matter.

Rolls count from 0 here, and totals are given as an outcome or a `Chosen`. Tails are summed from the
small end, never taken from 1, so that tiny chances keep their digits.
"""

import math
from functools import lru_cache

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.choice import Chosen

MAX_STEPS = 10**9
MOST_TRIES_SUMMED = 10_000  # SciPy is slower to import than so many terms are to add.
MAX_CARDS_TO_GUESS = 1_000  # Larger binomial coefficients overflow a float.


def has_exact_counts(rule: Rule) -> bool:
    return rule.memoryless or (rule.deck is not None and rule.on_target)


def is_exact(rule: Rule) -> bool:
    """Whether droughts and streaks of one total are exact too."""
    return has_exact_counts(rule) and not rule.needs_seats


def run_chance(
    rule: Rule, outcome: int | Chosen, length: int, rolls: int, *, absent: bool
) -> float | None:
    """The chance of `length` rolls running that all miss the outcome, or that all hit it.

    None where the recursion does not apply, or would take too long.
    """
    if length > rolls:
        return 0.0
    if not is_exact(rule):
        return None
    deck = rule.deck
    wanted, cards = _cards(rule, outcome) if deck else (0, 0)
    share, rest = _shares(rule, outcome)
    dealt = np.arange(min(wanted, deck.draw, rolls) + 1 if deck else 1)
    if len(dealt) * length * rolls > MAX_STEPS:
        return None

    # By cards of this outcome dealt since the reshuffle, and by the length of the open run.
    mass = np.zeros((len(dealt), length))
    mass[0, 0], reached = 1.0, 0.0
    for roll in range(rolls):
        if deck is None:
            hits, misses = mass * share, mass * rest
        else:
            place = roll % deck.draw
            if place == 0:
                mass[0], mass[1:] = mass.sum(axis=0), 0
            hits = mass * np.minimum(1, (wanted - dealt) / (cards - place))[:, None]
            misses, hits = mass - hits, np.roll(hits, 1, axis=0)
        longer, ended = (misses, hits) if absent else (hits, misses)
        reached += longer[:, -1].sum()
        mass[:, 1:], mass[:, 0] = longer[:, :-1], ended.sum(axis=1)
    return min(1.0, float(reached))


def any_streak_chance(
    rule: Rule, length: int, rolls: int, shares: Floats | None = None
) -> float | None:
    """The chance that some total comes `length` times running; None unless the rule is simple.

    `shares` stand in for the rule's, to tell apart results that share a total.
    """
    if length == 1 or length > rolls:
        return float(length <= rolls)
    shares = rule.target if shares is None else shares
    if not rule.memoryless or len(shares) * length * rolls > MAX_STEPS:
        return None
    # By the last outcome, and by how many times it has come, less one.
    mass = np.zeros((len(shares), length - 1))
    mass[:, 0], reached = shares, 0.0
    for _ in range(rolls - 1):
        last, longer = mass.sum(axis=1), mass * shares[:, None]
        reached += longer[:, -1].sum()
        mass[:, 1:], mass[:, 0] = longer[:, :-1], (last.sum() - last) * shares
    return min(1.0, float(reached))


def count_chances(
    rule: Rule, outcome: int | Chosen, rolls: int, start: int = 0, players: int = 1
) -> Floats:
    """The chance of each count of the outcome, 0 to `rolls`, in the rolls from `start`."""
    if rule.deck is None:
        return binomial(rolls, *_shares(rule, outcome))
    seats, turns = _turns(rule, start, rolls, players)
    _, draws = np.unique(turns // rule.deck.draw * players + seats, return_counts=True)
    chances, cards = np.ones(1), _cards(rule, outcome)
    for draw in draws:
        chances = np.convolve(chances, _hypergeometric(*cards, int(draw)))
    return np.pad(chances, (0, rolls + 1 - len(chances)))


def count_tail(
    rule: Rule, outcome: int | Chosen, rolls: int, count: int, *, few: bool, players: int = 1
) -> float:
    """The chance of `count` or fewer, or of `count` or more, in a game's first rolls."""
    if rule.deck is None:
        return binomial_tail(rolls, _shares(rule, outcome)[0], count, few=few)
    chances = count_chances(rule, outcome, rolls, players=players)
    return float((chances[: count + 1] if few else chances[count:]).sum() / chances.sum())


def binomial_tail(tries: int, share: float, hits: int, *, few: bool) -> float:
    """The chance of `hits` or fewer, or of `hits` or more."""
    if hits >= tries if few else hits <= 0:
        return 1.0
    if not 0 <= hits <= tries:
        return 0.0
    if tries <= MOST_TRIES_SUMMED:
        chances = binomial(tries, share, 1 - share)
        return min(1.0, float((chances[: hits + 1] if few else chances[hits:]).sum()))
    from scipy.special import betainc, betaincc

    least = hits + few
    return float((betaincc if few else betainc)(least, tries - least + 1, share))


def binomial(tries: int, share: float, rest: float) -> Floats:
    """The chance of each number of hits, where a try hits with `share` and misses with `rest`."""
    hits = np.arange(tries + 1)
    if not (share and rest):
        return np.where(hits == (tries if share else 0), 1.0, 0.0)
    logs = hits * math.log(share) + (tries - hits) * math.log(rest)
    return np.exp(_log_choose(tries, tries) + logs)


def mean_error(rule: Rule, rolls: int, start: int, players: int) -> float:
    counts = np.arange(rolls + 1)
    # Totals of one share stray alike, so one of them stands for all.
    shares = np.unique(rule.target, return_index=True, return_counts=True)
    misplaced = sum(
        alike * count_chances(rule, outcome, rolls, start, players) @ np.abs(counts - rolls * share)
        for share, outcome, alike in zip(*shares, strict=True)
    )
    return round(float(misplaced) / (2 * rolls), 14)


def guess_rate(rule: Rule, rolls: int, players: int) -> float | None:
    if rule.deck is None:
        return float(rule.target.max()) if rule.memoryless else None
    chances = guesses_from_deck(rule, rolls, players)
    return None if chances is None else float(chances.mean())


def guesses_from_deck(rule: Rule, rolls: int, players: int) -> Floats | None:
    """The chance of the best guess at each roll; None but for a plain deck that is small enough."""
    if rule.deck is None or not rule.on_target:
        return None
    cards = rule.dice.combinations * rule.deck.copies
    if cards > MAX_CARDS_TO_GUESS:
        return None
    stock = tuple(int(ways) * rule.deck.copies for ways in rule.dice.ways)
    left = cards - _turns(rule, 0, rolls, players)[1] % rule.deck.draw
    return np.asarray(np.minimum(1, _largest_stock(stock)[left] / left))


@lru_cache(maxsize=64)
def _largest_stock(stock: tuple[int, ...]) -> Floats:
    """The mean count of the commonest total, by the cards left in the deck."""
    # That mean is the sum, over limits, of the chance of passing each.
    cards = sum(stock)
    hands = np.exp(_log_choose(cards, cards))
    largest = np.zeros(cards + 1)
    for limit in range(max(stock)):
        within = np.ones(1)
        for held in stock:
            within = np.convolve(within, np.exp(_log_choose(held, min(held, limit))))
        largest += 1 - np.pad(within, (0, cards + 1 - len(within))) / hands
    return largest


def _shares(rule: Rule, outcome: int | Chosen) -> tuple[float, float]:
    """The chances that a roll hits the outcome, and that it misses."""
    if isinstance(outcome, Chosen):
        return outcome.share, outcome.rest
    return rule.target[outcome], 1 - rule.target[outcome]


def _cards(rule: Rule, outcome: int | Chosen) -> tuple[int, int]:
    """The cards of this outcome in a fresh deck, and all its cards."""
    copies = rule.deck.copies if rule.deck else 1
    ways = rule.dice.ways[outcome.taken if isinstance(outcome, Chosen) else outcome]
    return int(np.sum(ways)) * copies, rule.dice.combinations * copies


def _turns(rule: Rule, start: int, rolls: int, players: int) -> tuple[np.ndarray, np.ndarray]:
    """Whose deck each roll comes from, and how many rolls came from that deck before."""
    decks = players if rule.needs_seats else 1
    turns, seats = np.divmod(np.arange(start, start + rolls), decks)
    return seats, turns


@lru_cache(maxsize=1024)
def _hypergeometric(wanted: int, cards: int, draw: int) -> Floats:
    most = min(wanted, draw)
    others = _log_choose(cards - wanted, draw)[::-1][: most + 1]
    chances = np.exp(_log_choose(wanted, most) + others - _log_choose(cards, draw)[-1])
    return chances / chances.sum()


@lru_cache(maxsize=64)
def _log_choose(items: int, most: int) -> Floats:
    """The logarithms of C(items, k) for k from 0 to `most`; minus infinity past `items`."""
    logs = np.full(most + 1, -np.inf)
    for chosen in range(min(items, most) + 1):
        logs[chosen] = (
            math.lgamma(items + 1) - math.lgamma(chosen + 1) - math.lgamma(items - chosen + 1)
        )
    return logs
