"""The findings that come from checks, which use every recorded roll."""

from datetime import date
from typing import Literal

from diceaudit.finding import Finding

Verdict = Literal["consistent", "inconsistent", "insufficient"]


class Interval(Finding):
    estimate: float
    low: float
    high: float


class Check(Finding):
    id: str
    family: str
    alarm: bool
    observed: int | float
    expected: float
    """For an omnibus, these two are a squared distance over its cells and about its mean."""
    log10_evidence: float
    """The highest that its own e-value has been, before weighting."""
    label: str
    kind: Literal["rate", "score", "omnibus", "rival", "twins", "fact"]
    weight: float
    ratio: Interval | None = None
    """How often the event comes, as a multiple of how often the rule says."""


class FamilySummary(Finding):
    family: str
    question: str
    checks: int
    """Those that have had something to score."""
    weight: float
    log10_evidence: float
    """The highest that its weighted share of the cohort's evidence has been."""
    alarm: bool


class EvidencePoint(Finding):
    day: date | None
    """None for undated games, which come first."""
    games: int
    """So far."""
    log10_evidence: float


class Rate(Finding):
    """An event's count beside the sum of the rule's roll-by-roll forecasts for it."""

    label: str
    trials: int
    observed: int
    expected: float
    low: float
    high: float
    """The normal range of `observed`."""
    ratio: Interval | None


class ClassicalTest(Finding):
    """Valid for one planned look only."""

    hypothesis: str
    method: str
    statistic: float
    degrees_of_freedom: int
    p_value: float
    sparse: bool
    """Some cell expects fewer than five, so the p-value is rough."""


class Fit(Finding):
    totals: list[Rate]
    pairs: list[list[Rate]] | None
    """By first die, then second."""
    first_die: list[Rate] | None
    second_die: list[Rate] | None
    doubles: Rate | None
    repeats: Rate | None
    classical: list[ClassicalTest]


class TableSevens(Finding):
    players: int
    seats: list[Rate]
    across_seats: ClassicalTest | None


class Seats(Finding):
    sevens: list[Rate]
    """By seat, over all table sizes."""
    across_seats: ClassicalTest | None
    by_table_size: list[TableSevens]


class Setting(Finding):
    name: str
    interval: Interval


class Rival(Finding):
    name: str
    kind: str
    label: str
    log10_ratio: float
    """Its likelihood over the declared rule's, on the games that the diagnosis read."""
    impossible_rolls: int
    setting: Setting | None = None


class Onset(Finding):
    day: date
    earliest: date
    latest: date


class Diagnosis(Finding):
    what_is_off: str
    explanation: str
    """The rival that fits, or that none does."""
    when: str | None
    look_at: str
    lead_check: str
    effect: Rate | None
    """From the onset."""
    onset: Onset | None
    best: Rival | None
    rivals: list[Rival]
    """Best first."""
    games_read: int
    missing_games_could_explain: bool
    least_share_missing: float
    """The share of games that would have to be lost for sound dice to give this evidence."""


class Exclusion(Finding):
    fault: str
    excluded: bool
    more_games: int | None
    """About how many more, of the same kind and sound, would exclude it."""


class Twin(Finding):
    game_id: str
    roll: int
    earlier_game_id: str
    """The same game, where its stream restarts."""
    earlier_roll: int
    length: int
    log10_chance: float
    """Of those rolls, under the rule."""
    day: date | None


class Twins(Finding):
    games: int
    """Games that repeat a stretch beyond chance; a lower bound where `capped`."""
    capped: bool
    shortest_found: int
    """A shared stretch of this many rolls is always noticed."""
    listed: list[Twin]


class FaultyRoll(Finding):
    game_id: str
    roll: int
    day: date | None
    reason: str


class RecordFaults(Finding):
    impossible: list[FaultyRoll]
    """The earliest; `Cohort.impossible_rolls` counts them all."""
    games_with_turns: int
    """Games whose turn order could be checked."""
    turn_faults: int
    out_of_turn: list[FaultyRoll]
    broken_games: int
    """Games with a gap, or recorded from part-way."""


class DieVerdict(Finding):
    game_id: str
    rolls: int
    verdict: Verdict
    log10_evidence: float
    log10_needed: float
    """For an alarm, allowing for the number of dice."""
    counts: list[int]
    faces: list[Rate]
    """With normal ranges but no ratios; empty for all but the first few dice."""
    classical: ClassicalTest | None
