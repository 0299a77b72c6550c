"""Rivals that are the declared rule, with the odds of one event scaled."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array

from diceaudit.rules.base import Floats
from diceaudit.rules.deck import Deck
from diceaudit.rules.memoryless import Independent
from diceaudit.stats.batch import Batch
from diceaudit.stats.batching import batches
from diceaudit.stats.sums import Sums, Whole
from diceaudit.stats.tables import Mask
from diceaudit.verdict.diagnosis.events import Event, Marks, suspect_events
from diceaudit.verdict.diagnosis.likelihood import (
    FITTED_PENALTY,
    FLOOR,
    Candidate,
    FittedSetting,
    RivalSample,
    Score,
    plausible,
)

WEIGHTS = np.concatenate([np.arange(0, 200) / 100, np.geomspace(2, 100, 150).round(2)])
IN_SOME_GAMES = (0, 0.1, 0.2, 0.35, 0.5, 0.7, 1.4, 2, 3, 5, 10, 30)
"""The weights that are tried on a share of the games."""
_PLACES = 4


@dataclass(frozen=True)
class _Trials:
    """The rolls on which an event might or might not have come."""

    games: Whole
    chances: Floats
    hits: Mask
    game_count: int

    @cached_property
    def _by_chance(self) -> tuple[Floats, coo_array, Floats]:
        """The distinct chances, each game's trials at each, and each game's hits."""
        values, columns = np.unique(self.chances.round(_PLACES), return_inverse=True)
        trials = coo_array(
            (np.ones(len(columns)), (self.games, columns)), (self.game_count, len(values))
        )
        hits = np.bincount(self.games, self.hits, self.game_count).astype(float)
        return values, trials.tocsr(), hits

    def by_game(self, weight: float) -> Floats:
        values, trials, hits = self._by_chance
        weight = max(weight, FLOOR)
        return np.asarray(hits * np.log(weight) - trials @ np.log1p((weight - 1) * values))

    def fit(self, alpha: float) -> FittedSetting:
        values, trials, hits = self._by_chance
        return fit_weight("weight", hits.sum(), values, trials.sum(axis=0), alpha)


def fit_weight(
    name: str, hits: float, chances: Floats, times: Floats, alpha: float
) -> FittedSetting:
    """Weighing an event by w turns its chance p into w·p / (1 - p + w·p), so one replay does."""
    weights = np.maximum(WEIGHTS, 1e-9)
    log_likelihoods = hits * np.log(weights) - np.log1p(np.outer(weights - 1, chances)) @ times
    held = np.flatnonzero(plausible(log_likelihoods, alpha))
    # The truth can lie between the weights tried, so the interval runs to the first ones refused.
    low, high = WEIGHTS[np.clip([held[0] - 1, held[-1] + 1], 0, len(WEIGHTS) - 1)]
    return FittedSetting(name, float(WEIGHTS[log_likelihoods.argmax()]), low, high)


def weight_candidates(sample: RivalSample, sums: Sums, alpha: float) -> Iterator[Candidate]:
    if sums["impossible"].any() or not len(sample.rolls):
        return
    events = list(suspect_events(sample, sums))
    trials, plain = _trials(sample, events), sample.declared.with_no_sevens(None)
    for event in events:
        candidate = _weighted(event, trials, alpha)
        # On every game of a deck or of plain dice, a repeat weight is a rule with its own name.
        has_rule = event.kind == "repeat-weight" and isinstance(plain, Deck | Independent)
        if not (has_rule and sample.declared.dice.is_plain and candidate.score.share == 1):
            yield candidate
        if event.kind == "seat-weight":
            yield _undone(sample, event, trials[event.marks])


def _trials(sample: RivalSample, events: list[Event]) -> dict[Marks, _Trials]:
    """The sample is undated, so its batches keep its order."""
    mirrored = {
        marks: one.mirrored for one in events for marks in (one.marks, one.elsewhere) if marks
    }
    parts: dict[Marks, list[tuple[Whole, Floats, Mask]]] = {marks: [] for marks in mirrored}
    first_game = 0
    for batch in batches(sample.games, sample.declared):
        chances, came = batch.replay.chances, (np.arange(len(batch.outcomes)), batch.outcomes)
        for marks, found in parts.items():
            marked = np.broadcast_to(marks(batch), chances.shape)
            chance = np.einsum("ro,ro->r", chances, marked)
            if mirrored[marks]:
                chance = _with_mirror(chances * marked)[came] / np.maximum(
                    _with_mirror(chances)[came], 1e-300
                )
            live = (chance > 0) & (chance < 1 - 1e-9)
            found.append((first_game + batch.rolls.game_of[live], chance[live], marked[came][live]))
        first_game += len(batch.game_days)
    trials = {}
    for marks, found in parts.items():
        games, chance, hits = map(np.concatenate, zip(*found, strict=True))
        trials[marks] = _Trials(games, chance, hits, first_game)
    return trials


def _with_mirror(chances: Floats) -> Floats:
    return np.asarray(chances + chances[:, ::-1])


def _rescaled(chances: Floats, factors: Floats, mirrored: bool = False) -> Floats:
    scaled = chances * np.maximum(factors, FLOOR)
    if mirrored:
        return scaled * _with_mirror(chances) / np.maximum(_with_mirror(scaled), 1e-300)
    return np.asarray(scaled / np.maximum(scaled.sum(axis=1, keepdims=True), 1e-300))


def _weighted(event: Event, trials: dict[Marks, _Trials], alpha: float) -> Candidate:
    own = trials[event.marks]
    fitted = own.fit(alpha)
    weights, penalty = {event.marks: fitted.estimate}, FITTED_PENALTY + np.log(event.picked_from)
    tried = {
        weight: Score.of_games(own.by_game(weight)) for weight in (fitted.estimate, *IN_SOME_GAMES)
    }
    weight = weights[event.marks] = max(tried, key=lambda one: tried[one].merit)
    score, label = tried[weight], f"a weight of {weight:.2f} on {event.label}"
    if event.elsewhere:
        others = trials[event.elsewhere].fit(alpha).estimate
        gained = trials[event.elsewhere].by_game(others)
        if (others - 1) * (weight - 1) < 0 and gained.sum() > FITTED_PENALTY:
            weights[event.elsewhere], penalty = others, penalty + FITTED_PENALTY
            score = Score.of_games(score.by_game + gained)
            label += ", made up for on the other rolls"

    def forecast(batch: Batch) -> Floats:
        factors = np.ones_like(batch.replay.chances)
        for marks, factor in weights.items():
            factors *= np.where(marks(batch), factor, 1)
        return _rescaled(batch.replay.chances, factors, event.mirrored)

    return Candidate(
        f"{event.kind}:{event.options}weight={weight:g}",
        event.kind,
        label,
        score,
        setting=fitted if score.share == 1 else None,
        penalty=float(penalty),
        forecast=forecast,
        gist=f"{event.kind if event.kind == 'drought-weight' else event.label} {weight > 1}",
    )


def _undone(sample: RivalSample, event: Event, trials: _Trials) -> Candidate:
    """Rolled again every time, a total's chance p becomes p². Less often, it is a weight."""
    ratios = np.where(trials.hits, trials.chances, 1 + trials.chances)

    def forecast(batch: Batch) -> Floats:
        marked, chances = event.marks(batch), batch.replay.chances
        return _rescaled(chances, (chances * marked).sum(axis=1, keepdims=True) + ~marked)

    return Candidate(
        f"undo-redraw:{event.options.rstrip(',')}",
        "undo-redraw",
        f"{event.label} being undone and rolled once more",
        Score.of_games(sample.per_game(trials.games, np.log(ratios))),
        penalty=float(np.log(event.picked_from)),
        forecast=forecast,
        gist=f"{event.label} False",
    )
