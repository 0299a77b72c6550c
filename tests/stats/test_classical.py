import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from diceaudit.analyses.common.outcomes import totals_table
from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.stats import classical
from diceaudit.stats.sums import UNIT


def test_pearson_and_independence_agree_with_scipy():
    table = np.array([[30.0, 20, 10], [25, 35, 22]])
    found, known = classical.pearson(table[0], np.full(3, 20.0)), stats.chisquare(table[0])
    assert (found.statistic, found.p_value) == pytest.approx(tuple(known))
    found, known = classical.independence(table), stats.chi2_contingency(table)
    assert (found.statistic, found.p_value, found.degrees_of_freedom) == pytest.approx(known[:3])


def test_homogeneity_agrees_with_statsmodels():
    residuals, variances = np.array([12.0, -3, 5]), np.array([40.0, 35, 20])
    known = combine_effects(residuals / variances, 1 / variances).test_homogeneity()
    assert classical.homogeneity(residuals, variances).p_value == pytest.approx(known.pvalue)


def test_the_martingale_form_is_pearsons_without_memory():
    shares, observed = parse_rule("independent").target, np.arange(5.0, 16)
    products = observed.sum() * np.outer(shares, shares)
    found = classical.martingale_chi_square(observed, observed.sum() * shares, products)
    assert found.statistic == pytest.approx(stats.chisquare(observed, observed.sum() * shares)[0])


def test_under_a_deck_it_averages_ten_where_the_textbook_test_averages_under_four():
    rule, scene = parse_rule("balanced"), Scene(games_a_day=10)
    table = simulate_games(rule, 4000, np.random.default_rng(5), scene=scene)
    sums = score_games(table, rule, Settings()).sums
    totals = totals_table(rule, sums)
    days = zip(totals.observed[:, 0], totals.expected[:, 0], sums["totals_products"], strict=True)
    both = [
        (
            classical.martingale_chi_square(seen, due, products / UNIT).statistic,
            classical.pearson(seen, seen.sum() * rule.target).statistic,
        )
        for seen, due, products in days
    ]
    # Three standard errors of a mean of 400 chi-squares on ten degrees of freedom.
    assert np.mean(both, axis=0) == pytest.approx([10, 3.8], rel=3 * np.sqrt(20 / 400) / 10)
