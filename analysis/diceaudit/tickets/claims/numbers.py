"""`numbers`: some totals, taken together, came too often or too seldom. It finds which."""

import math

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.stats.odds import exact
from diceaudit.stats.odds.bounds import WORTH_REFINING, ScoredRolls, log_chance, rate_limits
from diceaudit.stats.odds.runs import Runs
from diceaudit.stats.sums import Whole
from diceaudit.tickets.answer import Answer, Chance, Peers, Roll
from diceaudit.tickets.claims import count
from diceaudit.tickets.claims.scanned import ScannedClaim
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.picked import Picked
from diceaudit.tickets.stored.peers import OtherGames

STEPS = 1000
"""Scores are rounded to whole steps, so that equal ones tie."""
UNANSWERED = """\
  **You asked about groups of numbers.** These dice have too few to group.
"""


class NumbersClaim(ScannedClaim):
    """It tries the totals up to each point, and the commonest two, three and so on.

    Each pays for the number of such sets that could have been picked.
    """

    kind = "numbers"
    forms = ("numbers",)
    event, wording, unanswered_wording = count.EVENT, count.WORDING, UNANSWERED
    marked = count.CountClaim.marked

    @classmethod
    def lacking(cls, game: ExaminedGame) -> str | None:
        return "totals" if len(game.rule.target) < 4 else None

    @classmethod
    def features(cls, game: ExaminedGame, runs: Runs) -> Whole:
        best = _scores(runs.counts, game.rule.target).max(axis=(0, 2))
        return np.rint(best * STEPS).astype(np.int64)[:, None]

    def measure(self, game: ExaminedGame) -> Answer:
        counts, shares = game.runs.counts[:1], game.rule.target
        scores = _scores(counts, shares)[:, 0]
        way, size = np.unravel_index(scores.argmax(), scores.shape)
        order = _orders(counts, shares)[way, 0]
        picked = _smaller(game.rule, order, int(size) + 2)
        observed, value, fields = count.CountClaim.counted(game, picked)
        sign = 1 if fields["direction"] == "many" else -1
        alike = sign * (game.runs.counts[:, picked.mask].sum(axis=1) - observed) >= 0
        anywhere = game.chance(value, int(alike.sum()))
        striking = self.chances(game, 0)["equally_striking"]
        if striking.value < anywhere.value:
            striking = Chance(value=anywhere.value, method=anywhere.method)
        return self.found(observed, anywhere, **fields, equally_striking=striking)

    @classmethod
    def log_limits(cls, rolls: ScoredRolls) -> Floats:
        """One for each size of set, and one for the ranges."""
        counts, due, trials = rolls.counts, rolls.due, rolls.trials
        orders = _orders(counts[None], due / trials)[:, 0]
        hits, expected = (np.cumsum(each[orders], axis=1)[:, 1:-2] for each in (counts, due))
        logs, costs = rate_limits(hits, expected, trials), _log_choices(len(counts))
        best = np.unravel_index((logs + costs).argmin(), logs.shape)
        if logs[best] < WORTH_REFINING and rolls.rule.memoryless:
            few = bool(hits[best] < expected[best])
            tail = exact.binomial_tail(trials, expected[best] / trials, int(hits[best]), few=few)
            # A set that comes seldom is the rest coming often, but a range is tried both ways.
            logs[best] = log_chance(tail * (2 - best[0]))
        ranges, sets = logs + costs
        return np.append(sets, ranges.min())

    @classmethod
    def peers(cls, game: ExaminedGame, answer: Answer, others: OtherGames) -> Peers | None:
        return count.CountClaim.peers(game, answer, others)

    @classmethod
    def highlight(cls, answer: Answer, rolls: list[Roll]) -> set[int]:
        return count.CountClaim.highlight(answer, rolls)


def _orders(counts: Whole | Floats, shares: Floats) -> Whole:
    """By [way, game, place]: the totals from the lowest, and from the furthest over its due."""
    due = counts.sum(axis=1, keepdims=True) * shares
    commonest = np.argsort((due - counts) / np.sqrt(due + 1e-12), axis=1, kind="stable")
    return np.stack([np.broadcast_to(np.arange(len(shares)), counts.shape), commonest])


def _log_choices(width: int) -> Floats:
    """By [way, size from 2]."""
    sets = [math.log(math.comb(width, size)) for size in range(2, width - 1)]
    return np.array([[math.log(len(sets))] * len(sets), sets])


def _scores(counts: Whole, shares: Floats) -> Floats:
    """By [way, game, size from 2]: the set's log likelihood ratio, less its cost."""
    orders, rolls = _orders(counts, shares), counts.sum(axis=1, keepdims=True)
    hits = np.take_along_axis(counts[None], orders, axis=2).cumsum(axis=2)[..., 1:-2]
    due = (rolls * shares[orders].cumsum(axis=2)[..., 1:-2]).clip(1e-9, rolls - 1e-9)
    ratio = sum(
        came * np.log(np.maximum(came, 1) / expected)
        for came, expected in ((hits, due), (rolls - hits, rolls - due))
    )
    return np.asarray(ratio - _log_choices(len(shares))[:, None])


def _smaller(rule: Rule, order: Whole, size: int) -> Picked:
    """The first totals of `order`, or else the rest."""
    part = order[:size] if 2 * size <= len(order) else order[size:]
    return Picked(rule, tuple(sorted(part.tolist())))
