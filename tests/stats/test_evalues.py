from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

from diceaudit.analyses.position.long_series import _held_peak
from diceaudit.analyses.twins.checks import log_stake
from diceaudit.analyses.twins.stretches import Match
from diceaudit.stats import evalues, intervals
from diceaudit.stats.onset import date_fault, windows_of_faulty_games
from diceaudit.stats.tables import Counts


def test_a_rate_is_the_likelihood_ratio_when_the_chance_is_constant():
    odds = 0.2 / 0.8 * np.exp(evalues.FINE.thetas)
    ratios = stats.binom.pmf(31, 100, odds / (1 + odds)) / stats.binom.pmf(31, 100, 0.2)
    found = evalues.rate_log_evidence(np.array(31), np.array(0.2), np.array(100))
    assert np.exp(found) == pytest.approx(ratios @ evalues.FINE.prior)


def test_mean_evidence_is_at_most_one_when_chances_react_and_play_stops_early():
    """Ten rolls at most; a hit makes the next less likely, and the third hit ends the game."""
    rate = omnibus = total = 0.0
    for rolls in range(1, 11):
        for hits in product((0, 1), repeat=rolls):
            if sum(hits[:-1]) >= 3 or (sum(hits) < 3 and rolls < 10):
                continue
            forecasts = np.array([0.5, *(0.1 if hit else 0.6 for hit in hits[:-1])])
            chance = np.prod(np.where(hits, forecasts, 1 - forecasts))
            total += chance
            rate += chance * np.exp(evalues.rate_log_evidence(sum(hits), forecasts.mean(), rolls))
            observed = np.array([[sum(hits), rolls - sum(hits)]], float)
            expected = np.array([[forecasts.sum(), rolls - forecasts.sum()]])
            omnibus += chance * np.exp(evalues.omnibus_log_evidence(observed, expected)[0])
    assert total == pytest.approx(1)
    assert 0.8 < rate <= 1
    assert 0.3 < omnibus <= 1


def test_the_omnibus_is_its_integral():
    observed, expected = np.array([70.0, 20, 30]), np.array([40.0, 40, 40])

    def mixed(shape, hits, due):
        def bet(rate):
            return (
                stats.gamma.pdf(rate, shape, scale=1 / shape)
                * rate**hits
                * np.exp(due - due * rate)
            )

        return integrate.quad(bet, 0, 6, points=[0.5, 1, 1.5, 2])[0]

    shapes = evalues.CONCENTRATIONS[:12]
    each = [
        np.prod([mixed(s, *cell) for cell in zip(observed, expected, strict=True)]) for s in shapes
    ]
    found = evalues.omnibus_log_evidence(observed[None], expected[None])[0]
    assert found == pytest.approx(np.log(each @ evalues._CONCENTRATION_PRIOR[:12]), abs=1e-3)


@pytest.mark.parametrize("size", [0.5, 2000])
def test_mixing_over_starts_is_the_sum_over_every_start(size):
    factors = np.random.default_rng(1).normal(0, 0.5, (30, 2, 3))
    factors[20:, 0, 1] += size
    prior, weights = np.array([0.2, 0.3, 0.5]), evalues.start_weights(30)
    found = evalues.mix_over_starts(factors, prior)
    for day, check in product((0, 19, 29), (0, 1)):
        terms = [
            np.log(weights[start] * prior[bet]) + factors[start : day + 1, check, bet].sum()
            for start, bet in product(range(day + 1), range(3))
        ]
        unspent = np.log(1 - weights[: day + 1].sum())
        assert found[day, check] == pytest.approx(special.logsumexp([*terms, unspent]))


def test_a_fault_that_reverses_never_gains_evidence_from_rounding():
    factors = np.array([[[2e4, -2e4]], [[-1.5e4, 1e4]]])
    found = evalues.mix_over_starts(factors, np.array([0.5, 0.5]))
    assert found[1, 0] <= 1e4


def test_keeping_a_peak_costs_exactly_the_stake():
    """A martingale's peak passes m with chance at most 1/m, so its log is exponential."""
    with np.errstate(over="ignore"):
        kept = integrate.quad(lambda x: np.exp(_held_peak(np.array(x)) - x), 0, np.inf)[0]
    assert kept == pytest.approx(1, abs=1e-4)


def test_growing_sets_have_fixed_weights_that_never_pass_one():
    np.testing.assert_array_equal(evalues.start_weights(10), evalues.start_weights(9999)[:10])
    assert 0.99 < evalues.start_weights(9999).sum() < 1
    assert 0.9 < evalues.rank_weights(np.arange(1, 10**6)).sum() < 1
    bets = product(range(60), range(60), range(1, 12))
    one_pair = sum(np.exp(log_stake(Match(*bet), 1)) for bet in bets)
    assert 0.5 < one_pair / evalues.rank_weights(np.array(1)) < 1


def test_the_omnibus_finds_a_late_fault_that_pooling_dilutes():
    expected = np.full((200, 20), 50.0)
    observed = expected.copy()
    observed[192:] += np.resize([12, -12], 20)
    assert evalues.omnibus_log_evidence(observed.sum(0)[None], expected.sum(0)[None]) < 1
    assert evalues.omnibus_path(observed, expected)[-1] > 100


def test_intervals_cover_a_drifting_chance_at_every_look():
    rng = np.random.default_rng(4)
    chances = np.linspace(0.1, 0.3, 12)
    hits = rng.binomial(200, chances, (300, 12)).cumsum(axis=1).astype(float)
    trials = np.broadcast_to(200.0 * np.arange(1, 13), hits.shape)
    low, high = intervals.chance_interval(hits, trials, 0.2)
    truth = chances.cumsum() / np.arange(1, 13)
    missed = ((truth < low) | (truth > high)).any(axis=1).mean()
    assert 0 < missed <= 0.2


@pytest.mark.parametrize(("rolls", "enough"), [(60, False), (600, True)])
def test_halving_and_doubling_take_hundreds_of_rolls_to_exclude(rolls, enough):
    counts = Counts(*map(np.array, (rolls / 6, rolls / 6, float(rolls))))
    assert (intervals.trials_to_exclude_halving_and_doubling(counts, 0.01) == 0) is enough


def test_trials_to_exclude_are_what_the_interval_then_needs():
    more = intervals.trials_to_exclude(100, 600, 1 / 6, 1.1 / 6, 0.01)
    trials = np.array([600 + 0.9 * more, 600 + more])
    _, high = intervals.chance_interval(trials / 6, trials, 0.01)
    assert high[1] < 1.1 / 6 < high[0]


def test_normal_ranges_are_binomial_quantiles():
    trials, chance = np.array([0.0, 1, 70, 70, 7e7]), np.array([0.5, 0.5, 1 / 36, 0.999, 1 / 6])
    low, high = intervals.binomial_range(trials, chance)
    np.testing.assert_array_equal(low, stats.binom.ppf(0.025, trials, chance))
    np.testing.assert_array_equal(high, stats.binom.ppf(0.975, trials, chance))


def test_a_fault_is_dated_only_if_it_was_not_always_there():
    days = np.arange(30.0)
    assert date_fault(90 - 3 * days, 0.01) is None
    assert date_fault(30 - 3 * abs(days - 20), 0.01) == (20, 19, 21)
    faulty = np.where(days >= 20, 50.0, 0)
    assert date_fault(windows_of_faulty_games(faulty, np.full(30, 100.0)), 0.01) == (20, 20, 20)
    assert date_fault(windows_of_faulty_games((days == 20) * 1.0, np.full(30, 100.0)), 0.01) is None
