"""Ranks every rival, and decides whether the best one accounts for the rolls."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from diceaudit.config import Settings
from diceaudit.inference.checks.catalogue import checks_from_sums
from diceaudit.inference.checks.rivals import face_mistakes, shuffle_mistakes
from diceaudit.inference.diagnosis.likelihood import Candidate, Sample, Score
from diceaudit.inference.diagnosis.rules import rule_candidates
from diceaudit.inference.evidence import Evidence, weigh
from diceaudit.rules import Rule
from diceaudit.rules.memoryless import Independent
from diceaudit.stats.classical import pearson
from diceaudit.stats.sums import Sums
from diceaudit.tallies.score import score_games

MISFIT_P_VALUE = 0.001
SHARE_TO_EXPLAIN = 0.8
"""A mistake must win this share of what the strongest general check wins, less `SLACK` nats."""
SLACK = 3.0


@dataclass(frozen=True)
class Ranking:
    rivals: list[Candidate]
    best: Candidate | None


def rank_rivals(declared: Rule, games: pa.Table, settings: Settings) -> Ranking:
    sample = Sample(declared, games)
    sums = _pooled_sums(declared, games, settings)
    candidates = [
        *rule_candidates(sample, settings.alpha),
        *_face_candidates(sample, settings.alpha),
        *_shuffle_candidates(declared, sums),
    ]
    by_name: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda one: -one.merit):
        by_name.setdefault(candidate.name, candidate)
    rivals = list(by_name.values())
    explained = _explains(rivals[0], sample, sums, settings)
    return Ranking(rivals, rivals[0] if explained else None)


def _explains(best: Candidate, sample: Sample, sums: Sums, settings: Settings) -> bool:
    """A rule must pass the audit itself. A mistake must leave no stronger sign unexplained."""
    if best.merit < -np.log(settings.alpha) or best.score.impossible_rolls or best.misfit:
        return False
    if best.rule:
        evidence = _evidence(best.rule, _pooled_sums(best.rule, sample.games, settings))
        return evidence.alarm_day(settings.alpha) is None
    checks = _evidence(sample.declared, sums).checks
    strongest = max((check.log_peak for check in checks if check.family != "rivals"), default=0)
    return best.score.log_ratio >= SHARE_TO_EXPLAIN * strongest - SLACK


def _pooled_sums(rule: Rule, games: pa.Table, settings: Settings) -> Sums:
    column = games.schema.get_field_index("started_at")
    undated = games.set_column(column, "started_at", pa.nulls(len(games), pa.timestamp("s")))
    return score_games(undated, rule, settings).sums


def _evidence(rule: Rule, sums: Sums) -> Evidence:
    return weigh(rule, checks_from_sums(rule, sums), len(sums.days))


def _face_candidates(sample: Sample, alpha: float) -> Iterator[Candidate]:
    dice, pairs, outcomes = sample.declared.dice, sample.replayed.pairs, sample.replayed.outcomes
    faces = pairs >= 0
    # Under another rule, these are mistakes made on top of using independent dice at all.
    penalty = 0.0 if isinstance(sample.declared, Independent) else float(-np.log(alpha))
    for mistake in face_mistakes(dice):
        shares, seen = mistake.totals, outcomes
        likelihoods = shares[outcomes]
        if faces.any():
            shares, seen = mistake.pairs, pairs[faces]
            likelihoods[faces] = shares[seen]
        fit = pearson(np.bincount(seen, minlength=len(shares)).astype(float), shares * len(seen))
        yield Candidate(
            mistake.name,
            mistake.name.partition(":")[0],
            mistake.label,
            sample.score_chances(likelihoods),
            penalty=penalty,
            misfit=fit is not None and fit.p_value < MISFIT_P_VALUE,
        )


def _shuffle_candidates(declared: Rule, sums: Sums) -> Iterator[Candidate]:
    for mistake, tilts in shuffle_mistakes(declared, sums):
        ratio = max(float(tilt.daily_log_ratios.sum()) for tilt in tilts)
        if tilts[0].table.observed.any():
            score = Score(ratio, int(sums["impossible"].sum()))
            penalty = float(np.log(len(tilts)))
            yield Candidate(mistake.name, mistake.name, mistake.label, score, penalty=penalty)
