"""Each fact's effect with the other facts held fixed: a logistic model offset by the forecast."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit, ndtri

from diceaudit.rolls.facts import FactByRoll
from diceaudit.rules.base import Floats
from diceaudit.stats.sums import Whole

MOST_FACTS, MOST_VALUES = 12, 6
FEWEST_EXPECTED = 10
"""A value that expects fewer hits or misses is pooled with the rolls that have none."""
_OFFSET_STEP = 0.5
_WIDEST_ERROR = 5.0


@dataclass(frozen=True)
class OddsRatio:
    fact: str
    value: str
    against: str | None
    """The fact's commonest value; None where that is the pool of rare and missing ones."""
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class _Term:
    fact: str
    value: str | None
    against: str | None
    levels: Whole
    level: int


def adjusted_odds(
    facts: Sequence[FactByRoll],
    trials: NDArray[np.bool_],
    hits: NDArray[np.bool_],
    chances: Floats,
    alpha: float,
) -> list[OddsRatio]:
    """Arrays are by roll, and only `trials` count. The intervals hold for one look.

    A value that cannot be told apart from those before it is left out.
    """
    trials = trials & (chances > 0) & (chances < 1)
    hits, chances = hits[trials], chances[trials]
    by_fact = [terms for fact in facts if (terms := _terms(fact, trials, chances))][:MOST_FACTS]
    if not by_fact:
        return []
    # Rolls with the same facts and nearly the same forecast become one binomial count.
    keys = np.rint(logit(chances) / _OFFSET_STEP).astype(np.int64)
    for own in by_fact:
        keys = keys * (MOST_VALUES + 1) + own[0].levels
    _, firsts, cells, sizes = np.unique(keys, True, True, True)
    terms = [term for own in by_fact for term in own]
    design = np.column_stack(
        [np.ones(len(firsts)), *(term.levels[firsts] == term.level for term in terms)]
    )
    kept = _independent_columns(design)
    successes, offsets = np.bincount(cells, hits), logit(np.bincount(cells, chances) / sizes)
    estimates, errors = _fit(successes.astype(float), sizes, design[:, kept], offsets)
    reach = ndtri(1 - alpha / 2) * np.array([0, -1, 1])
    return [
        OddsRatio(term.fact, term.value, term.against, *np.exp(estimate + reach * error).tolist())
        for column, estimate, error in zip(kept[1:], estimates[1:], errors[1:], strict=True)
        if (term := terms[column - 1]).value is not None and error < _WIDEST_ERROR
    ]


def _terms(fact: FactByRoll, trials: NDArray[np.bool_], chances: Floats) -> list[_Term]:
    codes, size = fact.codes[trials] + 1, len(fact.values) + 1
    support = np.minimum(np.bincount(codes, chances, size), np.bincount(codes, 1 - chances, size))
    largest = np.argsort(-support[1:], kind="stable")[:MOST_VALUES]
    named = largest[support[1:][largest] >= FEWEST_EXPECTED]
    level_of = np.zeros(size, np.int64)
    level_of[named + 1] = np.arange(1, len(named) + 1)
    levels, labels = level_of[codes], [None, *fact.values.take(named).to_pylist()]
    counts = np.bincount(levels, minlength=len(labels))
    # The pool is the yardstick only where a single value is named, as in a list of payers.
    base = 1 if len(named) > 1 else 0
    others = [level for level in np.flatnonzero(counts).tolist() if level != base]
    if np.bincount(level_of, support)[base] < FEWEST_EXPECTED:
        return []
    return [_Term(fact.name, labels[level], labels[base], levels, level) for level in others]


def _independent_columns(design: Floats) -> list[int]:
    products, kept = design.T @ design, list[int]()
    for column in range(design.shape[1]):
        tried = [*kept, column]
        if np.linalg.matrix_rank(products[np.ix_(tried, tried)]) == len(tried):
            kept = tried
    return kept


def _fit(successes: Floats, sizes: Whole, design: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    # Imported here, as it takes a second and most records have no facts.
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    counts = np.column_stack([successes, sizes - successes])
    with warnings.catch_warnings():
        # It warns of a model with a term for every cell, and of a value with no hits. The first
        # is sound, and the second shows in an error too wide to report.
        warnings.simplefilter("ignore")
        fit = GLM(counts, design, Binomial(), offset=offsets).fit(maxiter=25)
        return fit.params, fit.bse
