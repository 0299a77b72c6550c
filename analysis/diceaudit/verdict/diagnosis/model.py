"""The diagnosis, as written to `findings.json`."""

from datetime import date

from pydantic import Field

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
    share: float = 1.0
    """About how many of those games it strikes, where the others keep to the rule."""


class Onset(Finding):
    day: date
    earliest: date
    latest: date


class Fault(Finding):
    what_is_off: str
    look_at: str
    lead_check: str
    effect: Rate | None
    onset: Onset | None
    """None if it may have been there from the first game."""
    last_day: date | None
    """None unless it seems to have ended, or another fault follows."""
    best: Rival | None


class Diagnosis(Finding):
    """Of several faults, the sentences tell of all; `effect`, `onset` and the rivals, the first."""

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
    faults: list[Fault] = Field(default_factory=list)
    """In order of time."""
    carried_by_suspects: bool = False
    """The cohort passes without the games or players that are off on their own."""
    missing_games_could_explain: bool = False
    least_share_missing: float = 1.0
    """The share of games that would have to be lost for sound dice to give this evidence."""
