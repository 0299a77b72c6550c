"""Scores in cards for the roller, the leader, the last on points and each group."""

import numpy as np

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.common.family import Family, Weight
from diceaudit.analyses.common.subjects import chosen_groups, group_cells
from diceaudit.rules import Rule
from diceaudit.stats.batch import SEVEN, Batch, Tallies
from diceaudit.stats.cards import SCORE_SUMS, CardScores, add_discards, add_sides
from diceaudit.stats.checks import Checks, Name, Rates
from diceaudit.stats.sums import NO_CONTEXT, Sums, Whole
from diceaudit.stats.tables import event_counts

SCORES = ("roller", "leader", "trailer", "discards")
SCORE_NAMES: dict[str, Name] = {
    "roller": ("cards-to-roller", "cards to the roller"),
    "leader": ("cards-to-leader", "cards to the leader on points"),
    "trailer": ("cards-to-trailer", "cards to the last on points"),
    "discards": ("cards-discarded", "cards lost to sevens from big hands"),
}
HAND_NAMES: list[Name] = [
    ("sevens-no-big-hand", "sevens while no hand is over the limit"),
    ("sevens-big-hand", "sevens while a hand is over the limit"),
]
SCORES_SHARE, HANDS_SHARE, GROUPS_SHARE = 0.55, 0.2, 0.25


def tally_benefit(batch: Batch) -> Tallies:
    if (positions := batch.positions) is None:
        return {}
    playing, points = positions.playing, positions.points
    seats = np.arange(1, playing.shape[1] + 1)
    sides = (
        batch.rolls.seats[:, None] == seats,
        points == (points * playing).max(axis=1, keepdims=True),
        points == np.where(playing, points, 255).min(axis=1, keepdims=True),
    )
    sums = np.zeros((len(SCORES), batch.day_count, SCORE_SUMS), np.int64)
    for own, side in zip(sums, sides, strict=False):
        add_sides(own, batch, positions, playing, np.where(side, batch.roll_days[:, None], -1))
    tallies = {}
    if batch.rule.dice.has_robber:
        at_risk, outcomes = positions.at_risk.sum(axis=1, dtype=np.int64), batch.replay.outcomes
        add_discards(sums[-1], batch.roll_days, at_risk, outcomes, batch.replay.chances)
        contexts = np.where(positions.known, at_risk > 0, NO_CONTEXT)
        sevens = outcomes == SEVEN, batch.units[:, SEVEN]
        tallies["sevens_by_hands"] = batch.event_table(contexts, 2, *sevens)
    days = batch.roll_days[positions.known & (batch.roll_days >= 0)]
    tallies["positioned"] = np.bincount(days, minlength=batch.day_count)
    return tallies | {"benefit": sums.transpose(1, 0, 2)}


def _score_sums(sums: Sums) -> Whole:
    """By [day, score, sum]."""
    return sums.arrays.get("benefit", np.zeros((len(sums.days), len(SCORES), SCORE_SUMS), np.int64))


def benefit_checks(rule: Rule, sums: Sums) -> list[Checks]:
    """All but the groups' scores, for which `GROUPS_SHARE` is left."""
    checks: list[Checks] = [
        CardScores(SCORES_SHARE, [SCORE_NAMES[score] for score in SCORES], _score_sums(sums))
    ]
    if rule.dice.has_robber:
        checks.append(Rates(HANDS_SHARE, HAND_NAMES, event_counts(sums, "sevens_by_hands", 2)))
    return checks


def group_benefit_checks(data: CohortData) -> list[Checks]:
    dice, groups = data.rule.dice, chosen_groups(data).subjects
    sums = groups.cells[:, :, group_cells(dice)["score"]]
    if not groups.keys:
        return []
    names = groups.names("cards", "cards to seats")
    share = GROUPS_SHARE * groups.weights.sum()
    scores = CardScores(share, names, sums, **groups.stakes())
    return [scores, groups.rest(GROUPS_SHARE)]


BENEFIT = Family(
    name="benefit",
    question="Do rolls favour anyone in cards?",
    weight=Weight(several_dice=0.06, one_die=0.01, version=1),
    advice="Look for code that reads the board, the hands or the score before a roll.",
    from_sums=benefit_checks,
    from_games=group_benefit_checks,
)
