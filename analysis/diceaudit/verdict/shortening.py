"""Takes a part of each very long game in a sample, as explaining an alarm follows games whole."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.analyses.position.long_series import long_series
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import pack
from diceaudit.rolls.long_games import LONGEST_SAMPLED, shortened, stretch
from diceaudit.rolls.mending import with_columns
from diceaudit.stats.sums import Whole
from diceaudit.verdict.cohorts import JudgedCohort


def telling_parts(data: JudgedCohort, games: pa.Table) -> pa.Table:
    """Its beginning, or the part where a fault shows, if the rule can be followed from there."""

    def part(game: pa.Table) -> pa.Table:
        series, check = long_series(data), data.checks_by_id.get("long-series")
        placed = series and check and data.alarms(check) and data.rule.memoryless
        start = (
            series.rank if series and placed and series.game_id == game["game_id"][0].as_py() else 0
        )
        start = min(start, game["totals"][0].as_buffer().size - LONGEST_SAMPLED) // 8 * 8
        rolls = Rolls(stretch(game, start, start + LONGEST_SAMPLED))
        if not start:
            return rolls.games
        indexes = pack("indexes", rolls.indexes - rolls.indexes[0] + 1, rolls.offsets)
        return with_columns(rolls.games, indexes=indexes, starts_midway=pa.array([True]))

    return shortened(games, part)


def in_full(data: JudgedCohort, sample: pa.Table) -> pa.Table:
    """The sample with each part put back to its whole game."""
    for row in _may_be_parts(sample).tolist():
        game = data.games.named([sample["game_id"][row].as_py()])
        sample = pa.concat_tables([sample.slice(0, row), game, sample.slice(row + 1)])
    return sample


def share_read(data: JudgedCohort, games: pa.Table, days: slice = slice(None)) -> float:
    """How much of those days a sample holds."""
    if len(_may_be_parts(games)):
        rolls = pc.sum(pc.binary_length(games["totals"])).as_py()
        return min(1.0, float(rolls / data.sums["recorded"][days].sum()))
    return min(1.0, float(len(games) / data.sums["games"][days].sum()))


def _may_be_parts(games: pa.Table) -> Whole:
    """A part is a little short where chosen rolls have been taken out."""
    return np.flatnonzero(pc.binary_length(games["totals"]).to_numpy() > LONGEST_SAMPLED / 2)
