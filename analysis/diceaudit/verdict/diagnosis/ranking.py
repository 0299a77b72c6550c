"""Ranks every rival, and decides whether the best one accounts for the rolls."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import checks_from_sums
from diceaudit.analyses.common.family import family_weights
from diceaudit.analyses.common.volume import tally_volume
from diceaudit.analyses.registry import ANALYSES, FAMILIES, ROW_TABLES
from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.rules import Rule
from diceaudit.rules.replay import Replay, replay
from diceaudit.stats.batch import Batch
from diceaudit.stats.batching import batches
from diceaudit.stats.evidence import Evidence, weigh
from diceaudit.stats.sums import Sums, add_sums
from diceaudit.verdict.diagnosis.faces import face_candidates
from diceaudit.verdict.diagnosis.likelihood import FLOOR, Candidate, RivalSample
from diceaudit.verdict.diagnosis.rules import rule_candidates
from diceaudit.verdict.diagnosis.shuffles import shuffle_candidates
from diceaudit.verdict.diagnosis.weights import weight_candidates

SHARE_TO_EXPLAIN = 0.8
"""A mistake must win this share of what the strongest general check wins, less `SLACK` nats."""
SLACK = 3.0
SHARE_OF_THE_LEAD = 0.5
"""Any rival must win this share of the leading check's evidence, which may need the store."""
FEWEST_STRUCK = 3
"""Nearly any rule can be fitted to an odd game or two."""


@dataclass(frozen=True)
class RivalRanking:
    rivals: list[Candidate]
    best: Candidate | None


def rank_rivals(
    declared: Rule, games: pa.Table, settings: Settings, lead_nats: float = 0.0
) -> RivalRanking:
    """`lead_nats` is the part of the leading check's evidence that these games should hold."""
    column = games.schema.get_field_index("started_at")
    undated = games.set_column(column, "started_at", pa.nulls(len(games), pa.timestamp("s")))
    sample = RivalSample(declared, undated)
    sums = cache(lambda: _sums(declared, undated, settings))
    rivals = _ranked(
        *rule_candidates(sample, settings.alpha), *face_candidates(sample, settings.alpha)
    )
    first = rivals[0] if rivals else None
    # A rule that wins all that the lead does, and passes, leaves nothing for the slower rivals.
    outright = (
        first and first.rule and first.score.share == 1 and first.score.log_ratio >= lead_nats
    )
    if first and outright and _explains(first, sample, sums, settings):
        return RivalRanking(rivals, first)
    weights = weight_candidates(sample, sums(), settings.alpha)
    rivals = _ranked(*rivals, *shuffle_candidates(sample), *weights)
    if not rivals:
        return RivalRanking([], None)
    best = rivals[0]
    if (outright and best is first) or best.score.log_ratio < SHARE_OF_THE_LEAD * lead_nats:
        return RivalRanking(rivals, None)
    return RivalRanking(rivals, best if _explains(best, sample, sums, settings) else None)


def _ranked(*candidates: Candidate) -> list[Candidate]:
    by_name: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda one: -one.merit):
        by_name.setdefault(candidate.name, candidate)
    return list(by_name.values())


def _explains(
    best: Candidate, sample: RivalSample, sums: Callable[[], Sums], settings: Settings
) -> bool:
    """A forecast must pass the audit itself. Any other must leave no stronger sign unexplained."""
    score = best.score
    if best.merit < -np.log(settings.alpha) or score.impossible_rolls or best.misfit:
        return False
    struck = score.struck > 0.5
    if score.share < 1 and score.struck.sum() < FEWEST_STRUCK:
        return False
    # Games that were picked because they fit are a fair test only if there was no doubt which.
    plain = np.minimum(score.struck, 1 - score.struck).sum() < 0.02 * struck.sum()
    if plain and (best.rule or best.forecast):
        part = RivalSample(sample.declared, sample.games.filter(struck))
        if not _passes(best, part, settings) or (score.share < 1 and _only_in_part(best, part)):
            return False
        if score.share == 1:
            return True
    checks = evidence_from_sums(sample.declared, sums()).checks
    strongest = max((check.log_peak for check in checks if check.family != "rivals"), default=0)
    return score.log_ratio >= SHARE_TO_EXPLAIN * strongest - SLACK


def _passes(best: Candidate, sample: RivalSample, settings: Settings) -> bool:
    rule = best.rule or sample.declared
    sums = (
        _sums(rule, sample.games, settings)
        if best.rule
        else _reweighed_sums(best, sample, settings)
    )
    return evidence_from_sums(rule, sums).alarm_day(settings.alpha) is None


def _only_in_part(best: Candidate, sample: RivalSample) -> bool:
    """Whether most rolls of the struck games keep to the declared rule, as in a damaged record."""
    if best.rule is None:
        return False
    rival = replay(best.rule, sample.rolls, chances=False, past_impossible=True).likelihoods
    ratios = sample.replayed.likelihoods / np.maximum(rival, FLOOR)
    return any(np.log(1 - kept + kept * ratios).sum() > SLACK for kept in (0.3, 0.6, 0.9))


def _sums(rule: Rule, games: pa.Table, settings: Settings) -> Sums:
    return score_games(games, rule, settings, describe=False).sums


@dataclass(frozen=True, kw_only=True)
class _Reweighed(Batch):
    other: Replay

    @cached_property
    def replay(self) -> Replay:
        return self.other


def _reweighed_sums(best: Candidate, sample: RivalSample, settings: Settings) -> Sums:
    """Every tally, with the mistake's forecasts in place of the rule's."""
    assert best.forecast
    tallies, parts = [tally_volume, *(each.tally for each in ANALYSES if each.tally)], []
    for own in batches(sample.games, sample.declared, settings):
        other = replace(own.replay, chances=best.forecast(own))
        batch = _Reweighed(own.rule, own.rolls, own.game_days, own.days, settings, other=other)
        tallied = {name: value for tally in tallies for name, value in tally(batch).items()}
        parts.append(Sums(own.days, {name: tallied[name] for name in tallied.keys() - ROW_TABLES}))
    return add_sums(parts, parts[0].days)


def evidence_from_sums(rule: Rule, sums: Sums) -> Evidence:
    weights = family_weights(FAMILIES, rule.dice)
    return weigh(weights, checks_from_sums(FAMILIES, rule, sums), len(sums.days))
