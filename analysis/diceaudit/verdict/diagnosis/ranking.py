"""Ranks every rival, and decides whether the best one accounts for the rolls."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import checks_from_sums
from diceaudit.analyses.common.family import family_weights
from diceaudit.analyses.known_mistakes.mistakes import face_mistakes, shuffle_mistakes
from diceaudit.analyses.registry import FAMILIES
from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.rules import Rule
from diceaudit.rules.memoryless import Independent
from diceaudit.stats.classical import pearson
from diceaudit.stats.evidence import Evidence, weigh
from diceaudit.stats.sums import Sums
from diceaudit.verdict.diagnosis.likelihood import Candidate, RivalSample, Score
from diceaudit.verdict.diagnosis.rules import rule_candidates

MISFIT_P_VALUE = 0.001
SHARE_TO_EXPLAIN = 0.8
"""A mistake must win this share of what the strongest general check wins, less `SLACK` nats."""
SLACK = 3.0


@dataclass(frozen=True)
class RivalRanking:
    rivals: list[Candidate]
    best: Candidate | None


def rank_rivals(declared: Rule, games: pa.Table, settings: Settings) -> RivalRanking:
    sample = RivalSample(declared, games)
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
    return RivalRanking(rivals, rivals[0] if explained else None)


def _explains(best: Candidate, sample: RivalSample, sums: Sums, settings: Settings) -> bool:
    """A rule must pass the audit itself. A mistake must leave no stronger sign unexplained."""
    if best.merit < -np.log(settings.alpha) or best.score.impossible_rolls or best.misfit:
        return False
    if best.rule:
        evidence = evidence_from_sums(best.rule, _pooled_sums(best.rule, sample.games, settings))
        return evidence.alarm_day(settings.alpha) is None
    checks = evidence_from_sums(sample.declared, sums).checks
    strongest = max((check.log_peak for check in checks if check.family != "rivals"), default=0)
    return best.score.log_ratio >= SHARE_TO_EXPLAIN * strongest - SLACK


def _pooled_sums(rule: Rule, games: pa.Table, settings: Settings) -> Sums:
    column = games.schema.get_field_index("started_at")
    undated = games.set_column(column, "started_at", pa.nulls(len(games), pa.timestamp("s")))
    return score_games(undated, rule, settings, describe=False).sums


def evidence_from_sums(rule: Rule, sums: Sums) -> Evidence:
    weights = family_weights(FAMILIES, rule.dice)
    return weigh(weights, checks_from_sums(FAMILIES, rule, sums), len(sums.days))


def _face_candidates(sample: RivalSample, alpha: float) -> Iterator[Candidate]:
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
