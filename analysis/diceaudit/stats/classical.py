"""Chi-square tests, valid for one planned look."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from diceaudit.rules.base import Floats

SPARSE_BELOW = 5


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    degrees_of_freedom: int
    sparse: bool

    @property
    def p_value(self) -> float:
        return float(chdtrc(self.degrees_of_freedom, self.statistic))


def pearson(observed: Floats, expected: Floats, fitted: int = 0) -> ChiSquare | None:
    """None where there is nothing to compare.

    With summed forecasts as `expected` it is conservative under a rule with memory, because the
    forecasts vary and a multinomial at their mean has the larger covariance.
    """
    live = expected > 0
    freedom = int(live.sum()) - 1 - fitted
    if freedom < 1:
        return None
    statistic = ((observed - expected)[live] ** 2 / expected[live]).sum()
    return ChiSquare(float(statistic), freedom, bool(expected[live].min() < SPARSE_BELOW))


def independence(table: Floats) -> ChiSquare | None:
    """Pearson's test that rows and columns are independent."""
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    if min(np.count_nonzero(rows), np.count_nonzero(columns)) < 2:
        return None
    fitted = np.count_nonzero(rows) + np.count_nonzero(columns) - 2
    return pearson(table, np.outer(rows, columns) / table.sum(), int(fitted))


def martingale_chi_square(observed: Floats, expected: Floats, products: Floats) -> ChiSquare | None:
    """Residuals from the summed forecasts, against their covariance diag(Σp) - Σp·pᵀ."""
    # The residuals sum to zero, so the commonest outcome adds nothing and is dropped.
    kept = np.flatnonzero((expected > 0) & (np.arange(len(expected)) != expected.argmax()))
    if not len(kept):
        return None
    covariance = (np.diag(expected) - products)[np.ix_(kept, kept)]
    residuals = (observed - expected)[kept]
    statistic = residuals @ np.linalg.pinv(covariance, hermitian=True) @ residuals
    sparse = bool(expected[kept].min() < SPARSE_BELOW)
    return ChiSquare(max(0.0, float(statistic)), len(kept), sparse)


def homogeneity(residuals: Floats, variances: Floats) -> ChiSquare | None:
    """Whether groups of rolls share one log odds ratio to the forecast: Cochran's Q."""
    residuals, variances = residuals[variances > 0], variances[variances > 0]
    if len(residuals) < 2:
        return None
    statistic = (residuals**2 / variances).sum() - residuals.sum() ** 2 / variances.sum()
    sparse = bool(variances.min() < SPARSE_BELOW)
    return ChiSquare(max(0.0, float(statistic)), len(residuals) - 1, sparse)
