"""Whether a watch's alarm may be put down to the dice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diceaudit.analyses.common.chosen import chosen_rolls
from diceaudit.analyses.common.findings import Cause
from diceaudit.config import Watch
from diceaudit.rules.base import Floats
from diceaudit.stats import watches
from diceaudit.stats.sums import Whole
from diceaudit.stats.tables import Counts
from diceaudit.verdict.cause.attribution import attribute
from diceaudit.verdict.cause.intact import may_be_missing
from diceaudit.verdict.cause.losses import least_share_to_shift
from diceaudit.verdict.cause.picks import MOST_PICKED
from diceaudit.verdict.cause.selection import rolls_in_gaps
from diceaudit.verdict.cohorts import JudgedCohort
from diceaudit.verdict.watches.model import WatchDoubt

_QUANTILES = (np.arange(4000) + 0.5) / 4000


class WatchedCohort(NamedTuple):
    """A cohort's days from the watch's date."""

    data: JudgedCohort
    seatless: bool
    counts: Counts
    coverage: Whole
    doubt: Cause | None
    """From the cohort's own alarm, if that found the record damaged or may have."""
    may_hide_picks: bool


def may_hide_picks(data: JudgedCohort) -> bool:
    """Under a deck they would be forbidden rolls."""
    return data.has_robber and not (data.rule.deck or chosen_rolls(data))


def share_chosen(parts: Sequence[WatchedCohort]) -> float | None:
    """The least share of the watched rolls that players would have picked, if it is plausible."""
    parts = [part for part in parts if part.counts.trials.any()]
    counts = evidence_in(parts)[3]
    excess = counts.hits - counts.expected
    if not (excess and all(part.may_hide_picks for part in parts)):
        return None
    share = abs(excess) / (counts.trials - counts.expected if excess > 0 else counts.expected)
    return float(share) if share <= MOST_PICKED else None


def record_doubt(data: JudgedCohort) -> Cause | None:
    if data.verdict != "inconsistent":
        return None
    found = attribute(data)
    return found.cause if found.cause != "dice" else "either" if found.damage else None


def evidence_in(parts: Sequence[WatchedCohort]) -> tuple[Whole, Whole, Floats, Counts]:
    """The days, with each one's games and log factors, and the counts over them all."""
    days = np.unique([day for part in parts for day in part.data.sums.days]).astype(np.int64)
    games, factors = np.zeros_like(days), np.zeros((len(days), len(watches.EFFECTS.thetas)))
    sessions, pooled = np.zeros_like(days), np.zeros(3)
    for part in parts:
        rows = np.searchsorted(days, part.data.sums.days)
        if part.seatless:  # A session is stored once for each kind of dice.
            sessions[rows] = np.maximum(sessions[rows], part.data.sums["games"])
        else:
            games[rows] += part.data.sums["games"]
        factors[rows] += watches.log_factors(part.counts)
        pooled += [each.sum() for each in vars(part.counts).values()]
    return days, games + sessions, factors, Counts(*pooled)


def cause_of(
    watch: Watch, alpha: float, parts: Sequence[WatchedCohort]
) -> tuple[Cause, WatchDoubt | None]:
    """For a watch in alarm. It must stand without the records that are in doubt."""

    def alarms(some: Sequence[WatchedCohort]) -> bool:
        return bool((watches.log_evidence_path(evidence_in(some)[2]) >= -np.log(alpha)).any())

    parts = [part for part in parts if part.counts.trials.any()]
    sound = [part for part in parts if not part.doubt]
    if not alarms(sound):
        plain = all(part.doubt != "either" for part in parts)
        return "record" if plain else "either", "faulty-record"
    logged = [part for part in sound if not part.data.games.any_hand_kept()]
    doubt = _lookalike(watch, logged) if alarms(logged) else "announced"
    # As in the audit, games of Cities & Knights that mark no Alchemist leave a doubt.
    if not doubt and share_chosen(logged) and any(p.data.games.any_event_die() for p in logged):
        doubt = "chosen"
    return "either" if doubt else "dice", doubt


def _lookalike(watch: Watch, parts: Sequence[WatchedCohort]) -> WatchDoubt | None:
    """A fault of the record that would give the same counts, up to the day of most evidence."""
    if "seconds_idle" in watch.columns:
        return "late-times"
    days, _, factors, _ = evidence_in(parts)
    last = days[watches.log_evidence_path(factors).argmax()]
    spans = [(part, slice(np.searchsorted(part.data.sums.days, last, "right"))) for part in parts]
    hits, expected, trials = np.sum(
        [[each.sum() for each in vars(part.counts[rows]).values()] for part, rows in spans], axis=0
    )
    coverage = np.sum([part.coverage[rows].sum(axis=0) for part, rows in spans], axis=0)
    excess, chance, games = hits - expected, expected / trials, coverage[watches.MATCHED_GAMES]
    if "previous_total" in watch.columns and 0 < excess <= coverage[watches.REPEATED_HITS]:
        return "doubled"
    from scipy.stats import binom  # Slow to import, and only an alarm needs it.

    # A sound game's score is about binomial, which for a rare event is far from normal.
    scores = np.sign(excess) * binom.ppf(_QUANTILES, round(trials / games), chance)
    shift = abs(excess) / np.sqrt(expected * (1 - chance) * games)
    missing = max(may_be_missing(part.data) for part in parts)
    if scores.std() and least_share_to_shift(scores, shift) <= missing:
        return "missing-games"
    lost = sum(rolls_in_gaps(part.data, rows) for part, rows in spans if rows.stop)
    # As for the audit's own checks, the loss need not explain the count's noise.
    beyond_noise = max(abs(excess) - 3 * np.sqrt(expected * (1 - chance)), abs(excess) / 3)
    return "gaps" if beyond_noise <= lost * (chance if excess > 0 else 1 - chance) else None
