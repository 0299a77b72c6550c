"""Whether a die's lean is that of advantage or disadvantage, recorded as if one die was thrown.

The better of two dice makes each face likelier in proportion to its rank, and the worse the
reverse. So any mixture of those with plain rolls is a straight line over the faces.
"""

import numpy as np
from scipy.special import xlogy

from diceaudit import wording
from diceaudit.analyses.common.outcomes import totals_table
from diceaudit.analyses.suspects.bet import PAIR_CELLS
from diceaudit.analyses.suspects.checks import outstanding
from diceaudit.rules.base import Floats
from diceaudit.sources.databases.address import POSTGRESQL, SQLITE
from diceaudit.sources.tables.readers import READERS
from diceaudit.stats.classical import pearson
from diceaudit.verdict.cause import kinds
from diceaudit.verdict.cause.found import CLEAR_LEAD, SHARE_TO_EXPLAIN, Found
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.diagnosis.faces import MISFIT_P_VALUE
from diceaudit.verdict.diagnosis.leading import leading

SLOPES = np.linspace(-1, 1, 41)
"""The share of rolls that are the better of two, less the share that are the worse."""
NEARLY_ALWAYS = 0.9


def kept_die(data: JudgedCohort) -> Found | None:
    """For an alarm that some check leads."""
    lead = leading(data).check
    if not (lead and is_tabled_die(data)):
        return None
    counts, faces = _counts_behind(data), len(data.rule.target)
    ratios = 1 + np.outer(SLOPES, (2 * np.arange(faces) + 1) / faces - 1)
    gains = np.log(ratios) @ counts
    best = int(gains.argmax())
    fit = pearson(counts, counts.mean() * ratios[best], fitted=1)
    needed = max(SHARE_TO_EXPLAIN * lead.log_peak, _best_load(counts) - CLEAR_LEAD)
    if gains[best] < needed or (fit and fit.p_value < MISFIT_P_VALUE):
        return None
    which, share = "better" if SLOPES[best] > 0 else "worse", abs(SLOPES[best])
    often = (
        "nearly always" if share > NEARLY_ALWAYS else f"about {wording.percent(share)} of the time"
    )
    where = "in the rolls that stand out, " if any(outstanding(data).values()) else ""
    return Found(kinds.KEPT_DIE, f"{where}the record gives the {which} of two dice {often}")


def is_tabled_die(data: JudgedCohort) -> bool:
    """A role-player's die, in a table. A chat log shows every die that was thrown."""
    dice, tables = data.rule.dice, [POSTGRESQL, SQLITE, *(reader.format for reader in READERS)]
    ranked = dice.count == 1 and data.rule.memoryless and not dice.symbols
    return ranked and (data.seatless or dice.sides == 20) and data.games.any_read_as(tables)


def _counts_behind(data: JudgedCohort) -> Floats:
    """Each face's, in the rolls of the strongest suspect if there is one."""
    if named := [one for winners in outstanding(data).values() for one in winners]:
        return max(named, key=lambda one: one.log_peak + one.log_stake).cells[0, :-PAIR_CELLS]
    return totals_table(data.rule, data.sums).cells()[leading(data).days].pooled().hits


def _best_load(counts: Floats) -> float:
    """What a loaded die wins instead: one face, or all up to some face, has a weight of its own."""
    faces, rolls = len(counts), counts.sum()
    loaded = np.vstack([np.eye(faces), np.tri(faces)[:-1]])
    hits, due = loaded @ counts, loaded.mean(axis=1) * rolls
    gains = xlogy(hits, hits / due) + xlogy(rolls - hits, (rolls - hits) / (rolls - due))
    return float(gains.max() - np.log(len(gains)))
