"""How much was recorded, and how much of it can be scored or described."""

import numpy as np

from diceaudit import wording
from diceaudit.analyses.common.cohort import CohortData
from diceaudit.rules.replay import IMPOSSIBLE, UNSCORED
from diceaudit.stats.batch import LONGEST_DESCRIBED, Batch, Tallies

ROLLS_FOR_EACH_TOTAL = 10
UNKNOWN_ROUNDS = (
    "without seats or a number of players, the record does not show when the first rounds end "
    "(if every table is of one size, add it to the rule, as in players=4)"
)


def tally_volume(batch: Batch) -> Tallies:
    """How much was recorded, scored or not."""
    rolls, status = batch.rolls, batch.replay.status
    days = rolls.per_roll(batch.game_days)
    cells = batch.day_count * batch.width
    recorded = np.bincount(days * batch.width + batch.replay.outcomes, minlength=cells)
    ordered = rolls.per_game("ordered")
    return {
        **batch.count_games(
            games=np.ones_like(ordered),
            completed_games=rolls.per_game("completed"),
            unordered_games=~ordered,
            broken_games=~batch.whole & ordered,
        ),
        "described_games": batch.per_day(batch.described_days >= 0),
        "recorded": recorded.reshape(batch.day_count, batch.width),
        "unscored": np.bincount(days[status == UNSCORED], minlength=batch.day_count),
        "impossible": np.bincount(days[status == IMPOSSIBLE], minlength=batch.day_count),
    }


def _lacks_table_sizes(data: CohortData) -> bool:
    """Where the rule needs them. It shows in that no game is described, though some would be."""
    unseated = data.rule.no_sevens and data.rule.needs_seats and "seat" not in data.sums
    partial = data.count("broken_games") + data.count("unordered_games")
    whole = data.count("completed_games") > partial
    return bool(unseated and whole and not data.count("described_games"))


def why_unscored(data: CohortData) -> str:
    reasons = {
        "a game's scoring stops at an impossible roll": data.count("impossible"),
        "the rule's memory is unknown after a gap or a late start": data.count("broken_games"),
        "a rule with memory cannot be followed from counts alone": data.count("unordered_games"),
    }
    given = [reason for reason, games in reasons.items() if games]
    if data.rule.no_sevens:
        given += [UNKNOWN_ROUNDS] * (not given or _lacks_table_sizes(data))
    elif data.rule.needs_seats and (not given or "seat" not in data.sums):
        given.append("this rule depends on who rolls, and some records do not say")
    return "; ".join(given)


NO_ORDER = "The records give counts, but not the order of the rolls."


def is_rare_kind(data: CohortData) -> bool:
    """A log holds dozens of kinds of dice that were thrown too seldom to draw a chart of."""
    return data.seatless and data.count("recorded") < ROLLS_FOR_EACH_TOTAL * len(data.rule.target)


def is_described(data: CohortData) -> bool:
    return bool(data.count("described_games")) and not is_rare_kind(data)


def why_undescribed(data: CohortData) -> str | None:
    if data.counts_only:
        return NO_ORDER
    if data.count("described_games"):
        return None
    if _lacks_table_sizes(data):
        return f"{wording.capitalised(UNKNOWN_ROUNDS)}."
    longest = wording.count(LONGEST_DESCRIBED, "roll")
    return data.worded(f"No game is both completed and recorded whole, in at most {longest}.")
