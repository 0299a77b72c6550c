"""The audit's findings, as written to `findings.json`.

Intervals hold at level 1 - alpha however often the audit runs. Normal ranges hold 95% of sound
results at one look, and decide nothing.
"""

from datetime import date
from typing import Literal

from diceaudit.finding import Finding
from diceaudit.findings.audit.model_evidence import (
    Check,
    Diagnosis,
    DieVerdict,
    EvidencePoint,
    Exclusion,
    FamilySummary,
    Fit,
    RecordFaults,
    Seats,
    Twins,
    Verdict,
)
from diceaudit.findings.audit.model_experience import Experience
from diceaudit.findings.audit.model_fairness import Benefit, Groups, LuckSpread
from diceaudit.findings.audit.model_records import Provenance, Records
from diceaudit.rules import Dice


class EpochSpan(Finding):
    start: date | None
    """None for the games before the first epoch."""
    end: date | None
    """The last day, or None for the epoch that is still open."""
    reason: str


class Cohort(Finding):
    """The games played under one rule, within one epoch."""

    rule: str
    games: int
    rolls: int
    verdict: Verdict
    log10_evidence: float
    """The highest over day-end prefixes. Impossible rolls and turn faults are not in it."""
    impossible_rolls: int
    totals: dict[str, int]
    best_fit: str | None
    """The rival that explains an alarm. None without an alarm, or where no rival does."""
    onset: date | None
    checks: list[Check]
    """Each family's leading checks, strongest first."""

    label: str
    """The rule, with the epoch where there is more than one."""
    description: str
    dice: str
    reshuffle_after: int | None
    epoch: EpochSpan | None
    first_day: date | None
    last_day: date | None
    completed_games: int
    undated_games: int
    assumed_games: int
    """Games whose rule nobody named."""
    unscored_rolls: int

    headline: str
    """The verdict in a plain sentence."""
    rests_on: str
    rules_out: str | None
    """None on an alarm, where `diagnosis` speaks instead."""
    caveats: list[str]
    """For the first screen."""
    unavailable: dict[str, str]
    """Analyses that apply to these dice but that the records cannot support, with the reason."""

    check_count: int
    families: list[FamilySummary]
    evidence_path: list[EvidencePoint]
    alarm_day: date | None
    diagnosis: Diagnosis | None
    exclusions: list[Exclusion]
    fit: Fit | None
    seats: Seats | None
    twins: Twins
    record: RecordFaults
    each_die: list[DieVerdict]
    """For several series of a single die: a verdict on each, the strongest evidence first."""
    experience: Experience | None
    groups: Groups | None = None
    benefit: Benefit | None = None
    luck: LuckSpread | None = None

    @property
    def unit(self) -> tuple[str, str]:
        """What one record is called, and several."""
        return ("series", "series") if Dice.parse(self.dice).count == 1 else ("game", "games")


class Audit(Finding):
    format: Literal[1] = 1
    alpha: float
    verdict: Verdict
    records: Records
    cohorts: list[Cohort]
    """Alarms first, then by size."""

    title: str
    simulated: bool
    headline: str
    current_verdict: Verdict
    """The verdict on each rule's latest cohort alone."""
    last_day: date | None
    """When the latest game began."""
    provenance: Provenance
