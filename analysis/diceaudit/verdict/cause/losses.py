"""How much would have to be missing from the record for sound dice to give a check's result."""

import numpy as np
from scipy.special import ndtri

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.scoring import score_games
from diceaudit.rules.base import Floats
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.stats.checks import Omnibus, Rates, Tilt
from diceaudit.stats.evidence import Weighed

SIMULATED_GAMES, GAMES_AT_ONCE = 2_000, 250
LONGEST_SIMULATED = 300
"""The scores of longer games are near enough to normal."""
FAR_FROM_NORMAL = 0.5
"""As a skewness."""
PLAIN_SHIFT = 1.0
"""In standard deviations. No plausible loss explains it, so no games are simulated for it."""
_NORMAL = ndtri((np.arange(20_000) + 0.5) / 20_000)


def least_share_to_shift(scores: Floats, shift: float) -> float:
    """The least share of games, dropped from the lowest score up, that lifts the mean so far.

    `shift` is in standard deviations. For normal scores, a share f gives φ(z_f) / (1 - f).
    """
    ranked = np.sort((scores - scores.mean()) / scores.std())
    lifted = np.cumsum(ranked[::-1])[::-1] / np.arange(len(ranked), 0, -1)
    return float(np.interp(shift, lifted, np.arange(len(ranked)) / len(ranked)))


def least_share_of_games(data: CohortData, check: Weighed, days: slice) -> float:
    """Of the games that bear on the check. 1 where no loss would explain it."""
    pooled = isinstance(check.checks, Rates | Omnibus | Tilt) or check.checks.kind == "score"
    if not pooled or check.family == "twins":
        return 1.0
    counts, games = check.summary(days), int(data.sums["games"][days].sum())
    length = data.sums["recorded"][days].sum() / games
    # A group or a player makes about a quarter of the rolls of the games that they are in.
    bearing = np.clip(counts.trials / (length / 4 if check.subject else 1), 1, games)
    if not isinstance(check.checks, Rates):
        return least_share_to_shift(_NORMAL, np.sqrt(2 * max(check.log_peak, 0) / bearing))
    variance = counts.expected * (1 - counts.expected / np.maximum(counts.trials, 1))
    excess = float((counts.hits - counts.expected) / np.sqrt(np.maximum(variance, 1e-12)))
    if abs(excess) < PLAIN_SHIFT * np.sqrt(games) and length <= LONGEST_SIMULATED:
        scores = np.sign(excess) * _sound_scores(data, check, round(length))
        if scores.any() and abs(_skew(scores)) > FAR_FROM_NORMAL:
            return least_share_to_shift(scores, abs(excess) / np.sqrt(games))
    return least_share_to_shift(_NORMAL, abs(excess) / np.sqrt(bearing))


def least_rolls(check: Weighed, days: slice) -> float:
    """The fewest rolls whose loss would explain the check, in all but its noise."""
    if not isinstance(check.checks, Rates):
        return check.log_peak  # Each roll that is dropped is worth a nat at most.
    counts = check.summary(days)
    chance, excess = counts.expected / np.maximum(counts.trials, 1), counts.hits - counts.expected
    beyond_noise = abs(excess) - 3 * np.sqrt(counts.expected * (1 - chance))
    worth = chance if excess > 0 else 1 - chance
    return float(np.maximum(beyond_noise, abs(excess) / 3) / np.maximum(worth, 1e-9))


def _sound_scores(data: CohortData, check: Weighed, length: int) -> Floats:
    """Hits less forecasts in sound games, each on a day of its own. Empty if none can be had."""
    family, found = data.families[check.family], [np.empty(0)]
    lengths = (max(1, round(0.7 * length)), max(1, round(1.3 * length)))
    scene, rng = Scene(lengths=lengths, games_a_day=1), np.random.default_rng(0)
    simulated = data.rule.affordable(SIMULATED_GAMES, 2 * length, GAMES_AT_ONCE)  # And scored.
    for _ in range(simulated // GAMES_AT_ONCE if family.from_sums else 0):
        games = simulate_games(data.rule, GAMES_AT_ONCE, rng, scene=scene)
        sums = score_games(games, data.rule, data.settings, describe=False).sums
        assert family.from_sums
        for group in family.from_sums(data.rule, sums):
            ids = [name for name, _ in group.names]
            if isinstance(group, Rates) and check.id in ids:
                counts = group.counts[:, ids.index(check.id)]
                found.append(counts.hits - counts.expected)
    return np.concatenate(found)


def _skew(scores: Floats) -> float:
    centred = scores - scores.mean()
    return float(np.mean(centred**3) / centred.std() ** 3) if np.ptp(scores) else 0.0
