"""A fault in part of one long series, such as a running log or a generator's dump.

Other checks see a game whole, on the day that it began. This one follows long games block by block.
It never bets on the rolls that made a game long: where the dice end games, those are not fair.
"""

import numpy as np

from diceaudit.analyses.common.cohort import CohortData
from diceaudit.analyses.position.checks import LONG_SERIES_SHARE
from diceaudit.rules.base import Floats
from diceaudit.stats import evalues
from diceaudit.stats.batch import EXPECTED, OBSERVED
from diceaudit.stats.batching import batches
from diceaudit.stats.checks import Checks, Omnibus, Precomputed, Rates
from diceaudit.stats.sums import NO_CONTEXT, UNIT
from diceaudit.stats.tables import CellTable, Counts

BLOCK = 500
FOLLOWED = {200: 20, 1000: 200}
"""The first 20 games to pass roll 200 are followed from there, and the first 200 to pass 1,000."""
MOST_LONG_SERIES_ROLLS = 10_000_000


def long_series_checks(data: CohortData) -> list[Checks]:
    rule, days = data.rule, data.sums.days
    skipped: dict[str, int] = {}
    for rolls, most in FOLLOWED.items():
        for name in data.games.longer_than(rolls, most, MOST_LONG_SERIES_ROLLS):
            skipped.setdefault(name, rolls)
    if not skipped:
        return []
    games = data.games.as_begun(skipped)
    blocks, places = [], []
    for place, name in enumerate(games["game_id"].to_pylist()):
        before = 0
        for batch in batches(games.slice(place, 1), rule, in_pieces=True):
            rank, first = batch.rolls.rank + before, max(skipped[name], before)
            block = np.where(rank < first, NO_CONTEXT, rank // BLOCK - first // BLOCK)
            starts = np.diff(block, prepend=NO_CONTEXT) > 0
            blocks.append(batch.table(block, int(starts.sum()))[0])
            firsts = batch.rolls.indexes[starts].tolist()
            places += [(name, roll, np.searchsorted(days, batch.days[0])) for roll in firsts]
            before += len(rank)
    cells = np.concatenate(blocks)[:, None].astype(np.float64)
    table = CellTable(cells[:, :, OBSERVED], cells[:, :, EXPECTED] / UNIT)
    unnamed = [("", "")] * len(rule.target)
    rates, omnibus = Rates(0.5, unnamed, table.cells()), Omnibus(0.5, unnamed[:1], table)
    weighted = np.hstack([bets.log_paths() + np.log(bets.weights) for bets in (rates, omnibus)])
    by_block = evalues.log_sum(weighted)

    peak = int(by_block.argmax())
    lead = int(weighted[peak].argmax())
    windows = rates.log_windows(lead, peak) if lead < len(unnamed) else omnibus.log_windows(0, peak)
    start = int(windows.argmax())
    game_id, roll, _ = places[start]
    label = f"the totals from about roll {roll:,} of {data.worded('game')} {game_id}"

    so_far = np.searchsorted([row for *_, row in places], np.arange(len(days)), "right")
    peaks = np.maximum.accumulate([0.0, *by_block])[so_far]
    path = np.where(so_far > 0, _held_peak(peaks), 0)
    distance: Counts = omnibus.summary(slice(start, peak + 1))
    return [Precomputed(LONG_SERIES_SHARE, [("long-series", label)], path[:, None], distance)]


def _held_peak(log_peaks: Floats) -> Floats:
    """What a bettor can be sure to keep of a peak m: (m - 1 - log m) / log² m.

    It is the mean, over levels c with density about 1/(c log² c), of cashing out on reaching c.
    """
    x = np.maximum(log_peaks, 1e-3)
    return np.asarray(x + np.log1p(-(1 + x) * np.exp(-x)) - 2 * np.log(x))
