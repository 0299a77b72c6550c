"""The diagnosis, as written to `findings.json`."""

from datetime import date

from diceaudit.analyses.common.findings import Interval, Rate
from diceaudit.finding import Finding


class Setting(Finding):
    name: str
    interval: Interval
    in_label: bool = False
    """The rival's label names it already."""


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
    missing_games_could_explain: bool = False
    least_share_missing: float = 1.0
    """The share of games that would have to be lost for sound dice to give this evidence."""
