"""How many other stored games had the same experience."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.rolls.arrays import Rolls
from diceaudit.sources.pasted import MAX_ROLLS
from diceaudit.stats.histogram_error import histogram_error
from diceaudit.stats.odds.runs import Runs, longest_repeats
from diceaudit.stats.sevens import sevens_by_seat
from diceaudit.store.tickets import GameSelection
from diceaudit.tickets.case import Case
from diceaudit.tickets.model import Answer, Peers

SIMILAR_LENGTH = 0.1
"""A count or a chart is compared only with games within this share of its length."""


def with_peers(case: Case, answers: list[Answer], sample: GameSelection) -> list[Answer]:
    others = sample.games.filter(pc.not_equal(sample.games["game_id"], case.game.game_id))
    rolls = Rolls(others)
    return [
        answer.model_copy(update={"peers": _peers(case, answer, rolls, sample.partial)})
        for answer in answers
    ]


def _peers(case: Case, answer: Answer, rolls: Rolls, sampled: bool) -> Peers | None:
    if answer.observed is None or answer.kind == "luck":
        return None
    by_counts = answer.kind in ("count", "shape")
    similar_length = by_counts or answer.kind == "sevens"
    kept = (rolls.lengths > 0) & (rolls.lengths <= MAX_ROLLS) & (rolls.whole | by_counts)
    if similar_length:
        kept &= np.abs(rolls.lengths - case.layout.rolls) <= SIMILAR_LENGTH * case.layout.rolls
    if answer.kind == "sevens":
        sevens, _ = sevens_by_seat(rolls.totals, rolls.seats, rolls.offsets)
        seated = np.zeros(len(kept), np.int64)
        seated[rolls.lengths > 0] = np.maximum.reduceat(
            rolls.seats, rolls.offsets[:-1][rolls.lengths > 0]
        )
        kept &= seated == max(case.layout.rollers)
        most, every = sevens[kept].max(axis=1), sevens[kept].sum(axis=1)
        as_large = most * (answer.out_of or 0) >= answer.observed * every
        same = int(((most >= answer.observed) & as_large).sum())
    else:
        same = 0
        for length in np.unique(rolls.lengths[kept]):
            starts = rolls.offsets[:-1][kept & (rolls.lengths == length)]
            totals = np.lib.stride_tricks.sliding_window_view(rolls.totals, length)[starts]
            runs = Runs(totals - np.uint8(case.rule.dice.lowest), len(case.rule.target))
            same += int(_had_it(case, answer, runs).sum())
    if not kept.any():
        return None
    return Peers(games=same, among=int(kept.sum()), sampled=sampled, similar_length=similar_length)


def _had_it(case: Case, answer: Answer, runs: Runs) -> NDArray[np.bool_]:
    observed, outcome = answer.observed or 0, (answer.total or 0) - case.rule.dice.lowest
    if answer.kind == "drought":
        values = runs.droughts[0][:, outcome]
    elif answer.kind == "streak":
        values = runs.streaks[0].max(axis=1) if answer.any_total else runs.streaks[0][:, outcome]
    elif answer.kind == "repeat":
        values = longest_repeats(runs.games)[:, 0]
    elif answer.kind == "shape":
        return np.asarray(histogram_error(runs.counts, case.rule.target) >= observed - 1e-9)
    else:
        values = runs.counts[:, outcome]
    return np.asarray(values <= observed if answer.direction == "few" else values >= observed)
