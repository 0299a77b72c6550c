"""The scan of subjects and the omnibus over players, against slower routes."""

import numpy as np
import pytest
from scipy import stats

from diceaudit.analyses.common.subject_rows import SubjectDays
from diceaudit.analyses.groups.omnibus import SHAPES, PlayersOmnibus, omnibus_steps
from diceaudit.stats import evalues, standing_out
from diceaudit.stats.sums import UNIT


def test_a_lead_is_the_best_likelihood_ratio_and_keeps_up_with_the_full_test():
    rng, trials, chance = np.random.default_rng(1), np.full(30, 200), 1 / 6
    hits = rng.binomial(trials, np.where(np.arange(30) < 25, chance, 0.3))
    odds = chance / (1 - chance) * np.exp(standing_out.THETAS)
    ratios = stats.binom.logpmf(hits[:, None], 200, odds / (1 + odds))
    ratios -= stats.binom.logpmf(hits[:, None], 200, chance)
    later = standing_out.LOG_LATER_START
    best = [
        max(later, *(ratios[start:end].sum(0).max() + later * (start > 0) for start in range(end)))
        for end in range(1, 31)
    ]
    twice = (np.tile(each, 2) for each in (hits, trials * UNIT // 6, trials))
    followed = standing_out.Leads(np.repeat([0, 1], 30), standing_out.no_winnings(2, 1))
    followed.of_rate(*twice)
    leads = followed.highest
    assert leads == pytest.approx(best * 2, abs=0.01)
    factors = evalues.rate_log_factors(hits, np.full(30, chance), trials, evalues.FINE.thetas)
    full = evalues.mix_over_starts(factors[:, None], evalues.FINE.prior)[:, 0]
    assert full[-1] > 30
    assert (leads[25:30] > full[25:]).all()


def test_the_omnibus_over_players_is_a_negative_binomial_against_a_poisson_on_each_day():
    rng = np.random.default_rng(2)
    trials = rng.integers(2, size=(5, 8)) * np.array([[6], [60], [600], [6000], [6]])
    hits, totals = rng.binomial(trials, 0.18), np.zeros((5, 6))
    players, days = np.nonzero(trials)
    cells = np.column_stack(
        [each[players, days] for each in (trials, hits, trials // 6 * UNIT)] * 2
    )
    steps = [
        omnibus_steps(SubjectDays(players[some], days[some], cells[some]), totals, 8)
        for some in (players < 2, (players >= 2) & (days < 3), (players >= 2) & (days >= 3))
    ]
    omnibus = PlayersOmnibus(sum(steps))
    seen, due = hits.cumsum(1)[..., None], trials.cumsum(1)[..., None] / 6
    ratios = stats.nbinom.pmf(seen, SHAPES, SHAPES / (SHAPES + due)) / stats.poisson.pmf(seen, due)
    assert seen.max() > 1024
    assert omnibus.log_paths[:, 0] == pytest.approx(np.log(ratios.prod(0).mean(1)), abs=1e-6)
