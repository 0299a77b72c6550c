"""Evidence that games share their rolls.

For each game, each earlier game (or its own past), each two starting rolls and each length, one bet
says that the later stretch copies the earlier. It pays 1/chance if right and nothing if wrong. The
stakes are fixed and sum to one, so the bets that are seen to win bound the e-value from below.

A stretch shorter than a key is never found, and those lengths hold at least 4/5 of the stakes. That
pays for the same bets again on a stream that is out of step by one die, at no cost to the others.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.twins.clock import same_second
from diceaudit.analyses.twins.index import dice_of
from diceaudit.analyses.twins.search import twin_candidates
from diceaudit.analyses.twins.stretches import Match, Symbols, longest_match, symbols
from diceaudit.rules import Rule
from diceaudit.rules.base import Floats
from diceaudit.rules.replay import replay
from diceaudit.stats.batching import batches
from diceaudit.stats.checks import Checks, Rates
from diceaudit.stats.evalues import rank_weights
from diceaudit.stats.tables import Counts, event_counts

STRETCH_SHARE, CLOCK_SHARE = 0.7, 0.3
OPENING_WEIGHT = 0.5
_USUAL_SPREAD = 20


@dataclass(frozen=True)
class SharedStretch:
    game_id: str
    earlier_game_id: str
    match: Match
    roll: int
    earlier_roll: int
    day: int
    """Its row among the cohort's days."""
    log_chance: float
    log_evidence: float


@dataclass(frozen=True)
class Stretches(Checks):
    stretches: list[SharedStretch]
    games: Floats
    """By day."""
    kind = "twins"

    def summary(self, days: slice = slice(None)) -> Counts:
        rows = range(len(self.games))[days]
        odd = [one for one in self.stretches if one.log_evidence > 0 and one.day in rows]
        return Counts(np.array([len(odd)], float), np.zeros(1), self.games[days].sum(keepdims=True))

    def log_paths(self) -> Floats:
        won = np.full(len(self.games), -np.inf)
        for stretch in self.stretches:
            won[stretch.day] = np.logaddexp(won[stretch.day], stretch.log_evidence)
        # The floor keeps the logarithm finite, and is far too small to matter.
        return np.maximum(np.logaddexp.accumulate(won), -30.0)[:, None]


def measure_stretches(data: CohortData, pairs: list[tuple[str, str]]) -> list[SharedStretch]:
    """Each game's strongest stretch, from (later, earlier) pairs of ids that share a key."""
    if not pairs:
        return []
    rule, sums = data.rule, data.sums
    games = _followed(rule, dice_of(data.games, {game_id for pair in pairs for game_id in pair}))
    games_so_far = np.cumsum(sums["games"])
    strongest: dict[str, SharedStretch] = {}
    for later_id, earlier_id in pairs:
        later, earlier = games[later_id], games[earlier_id]
        match = longest_match(rule, later.symbols, None if later is earlier else earlier.symbols)
        if match is None:
            continue
        day = int(np.searchsorted(sums.days, later.day))
        # A forbidden roll is reported as such; here it counts for nothing.
        chances = later.chances[match.start :][: match.length]
        log_chance = float(np.log(chances[chances > 0]).sum())
        stretch = SharedStretch(
            later_id,
            earlier_id,
            match,
            int(later.numbers[match.start]),
            int(earlier.numbers[match.earlier_start]),
            day,
            log_chance,
            log_stake(match, int(games_so_far[day])) - log_chance,
        )
        if later_id not in strongest or stretch.log_evidence > strongest[later_id].log_evidence:
            strongest[later_id] = stretch
    return sorted(strongest.values(), key=lambda stretch: (stretch.day, stretch.game_id))


class _Followed(NamedTuple):
    day: int
    symbols: Symbols
    chances: Floats
    numbers: NDArray[np.uint32]


def _followed(rule: Rule, games: pa.Table) -> dict[str, _Followed]:
    parts, days = defaultdict(list), {}
    for batch in batches(games, rule, in_pieces=True):
        rolls = batch.rolls
        replayed = replay(rule, rolls, chances=False, past_impossible=True, bookmark=batch.bookmark)
        columns = symbols(replayed), replayed.likelihoods, rolls.numbers
        for row, game_id in enumerate(rolls.per_game("game_id")):
            own, days[game_id] = slice(*rolls.offsets[row : row + 2]), rolls.days[row]
            parts[game_id].append([column[own] for column in columns])
    return {
        game_id: _Followed(day, *map(np.concatenate, zip(*parts.pop(game_id), strict=True)))
        for game_id, day in days.items()
    }


def log_stake(match: Match, rank: int) -> float:
    """The stake on one bet. `rank` may overstate the later game's, which only lowers the stake."""

    def start_weight(start: int) -> float:
        spread = _USUAL_SPREAD / ((start + _USUAL_SPREAD - 1) * (start + _USUAL_SPREAD))
        return (1 - OPENING_WEIGHT) * spread if start else OPENING_WEIGHT

    games = float(rank_weights(np.array(rank))) / rank
    length = 1 / (match.length * (match.length + 1))
    return float(
        np.log(games * start_weight(match.start) * start_weight(match.earlier_start) * length)
    )


@once_a_cohort
def shared_stretches(data: CohortData) -> tuple[list[SharedStretch], bool]:
    """Each game's strongest, and whether the search stopped at its limit."""
    pairs, capped = twin_candidates(data.games)
    return measure_stretches(data, pairs), capped


def twins_checks(data: CohortData) -> list[Checks]:
    sums, (stretches, _) = data.sums, shared_stretches(data)
    ordered = (sums["games"] - sums["unordered_games"]).astype(float)
    shared = ("shared-stretch", data.worded("games that repeat a stretch of rolls"))
    together = ("same-second", data.worded("totals equal to another game's in the same second"))
    return [
        Stretches(STRETCH_SHARE, [shared], stretches, ordered),
        Rates(CLOCK_SHARE, [together], event_counts(same_second(data), "same_second")),
    ]
