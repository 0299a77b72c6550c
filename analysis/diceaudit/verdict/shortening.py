"""Takes a part of each very long game in a sample, as explaining an alarm follows games whole."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.analyses.common.cohort import checks_from_sums, once_a_cohort
from diceaudit.analyses.scoring import score_games
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import pack
from diceaudit.rolls.long_games import LONGEST_SAMPLED, shortened, stretch
from diceaudit.rolls.mending import with_columns
from diceaudit.stats.evidence import weigh
from diceaudit.stats.sums import Whole
from diceaudit.verdict.cohorts import JudgedCohort


def telling_parts(data: JudgedCohort, games: pa.Table) -> pa.Table:
    """The part with most evidence, or the beginning if the rule can only be followed from there."""

    def part(game: pa.Table) -> pa.Table:
        if not data.rule.memoryless:
            return _part_from(game, 0)
        length, known = game["totals"][0].as_buffer().size, _telling_starts(data)
        if (key := (game["game_id"][0].as_py(), length)) not in known:
            last = (length - LONGEST_SAMPLED) // 8 * 8
            starts = [*range(0, last, LONGEST_SAMPLED), last]
            known[key] = max(starts, key=lambda start: _log_peak(data, _part_from(game, start)))
        return _part_from(game, known[key])

    return shortened(games, part)


@once_a_cohort
def _telling_starts(data: JudgedCohort) -> dict[tuple[str, int], int]:
    """By a game's id and length, which depends on whether its chosen rolls are left in."""
    return {}


def _part_from(game: pa.Table, start: int) -> pa.Table:
    rolls = Rolls(stretch(game, start, start + LONGEST_SAMPLED))
    if not start:
        return rolls.games
    indexes = pack("indexes", rolls.indexes - rolls.indexes[0] + 1, rolls.offsets)
    return with_columns(rolls.games, indexes=indexes, starts_midway=pa.array([True]))


def _log_peak(data: JudgedCohort, part: pa.Table) -> float:
    sums = score_games(part, data.rule, data.settings, describe=False).sums
    return weigh(data.weights, checks_from_sums(data.all_families, data.rule, sums), 1).log_peak


def in_full(data: JudgedCohort, sample: pa.Table) -> pa.Table:
    """The sample with each part put back to its whole game."""
    for row in _may_be_parts(sample).tolist():
        game = data.games.named([sample["game_id"][row].as_py()])
        sample = pa.concat_tables([sample.slice(0, row), game, sample.slice(row + 1)])
    return sample


def share_read(data: JudgedCohort, games: pa.Table, days: slice = slice(None)) -> float:
    """How much of those days a sample holds."""
    if has_parts(games):
        rolls = pc.sum(pc.binary_length(games["totals"])).as_py()
        return min(1.0, float(rolls / data.sums["recorded"][days].sum()))
    return min(1.0, float(len(games) / data.sums["games"][days].sum()))


def has_parts(sample: pa.Table) -> bool:
    return bool(len(_may_be_parts(sample)))


def _may_be_parts(games: pa.Table) -> Whole:
    """A part is a little short where chosen rolls have been taken out."""
    return np.flatnonzero(pc.binary_length(games["totals"]).to_numpy() > LONGEST_SAMPLED / 2)
