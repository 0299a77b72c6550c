"""When a fault began, as a row of the cohort's days."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln

from diceaudit.rules.base import Floats
from diceaudit.stats.evalues import log_sum


class Start(NamedTuple):
    likeliest: int
    earliest: int
    latest: int


def date_fault(log_windows: Floats, alpha: float) -> Start | None:
    """From the evidence since each start day. None if the fault may always have been there.

    Half the prior goes to the first day and the rest evenly to the others. The range is the
    narrowest that holds the likeliest days with 1 - alpha of the posterior.
    """
    days = len(log_windows)
    if days < 2:
        return None
    log_posterior = log_windows - np.log(days - 1) * (np.arange(days) > 0)
    posterior = np.exp(log_posterior - log_sum(log_posterior))
    if posterior[0] > alpha:
        return None
    order = 1 + np.argsort(-posterior[1:], kind="stable")
    held = order[: np.searchsorted(np.cumsum(posterior[order]), 1 - alpha) + 1]
    return Start(int(order[0]), int(held.min()), int(held.max()))


def date_end(log_path: Floats, alpha: float) -> Start | None:
    """The first sound day, from the evidence up to each day. None if the fault may go on."""
    found, days = date_fault(log_path[::-1], alpha), len(log_path)
    return found and Start(days - found.likeliest, days - found.latest, days - found.earliest)


def date_change(faulty: Floats, games: Floats, alpha: float) -> Start | None:
    """The day from which another share of the games is faulty. None if there may be none."""
    by_day = np.stack([faulty, np.maximum(games - faulty, 0)])
    before = by_day.cumsum(axis=1) - by_day
    since = by_day.sum(axis=1, keepdims=True) - before
    return date_fault(betaln(*before + 0.5) + betaln(*since + 0.5), alpha)


def windows_of_faulty_games(faulty: Floats, games: Floats) -> Floats:
    """`log_windows` for a fault that is plain when it strikes, from faulty games by day."""
    first, last = np.flatnonzero(faulty)[[0, -1]]
    exposed = np.cumsum(games[last::-1])[::-1][: first + 1]
    return np.asarray(betaln(faulty.sum() + 0.5, np.maximum(exposed - faulty.sum(), 0) + 0.5))
