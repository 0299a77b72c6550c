"""The findings on who rolls, who benefits, and how luck in cards was spread."""

from diceaudit.finding import Finding
from diceaudit.findings.audit.model_evidence import Interval, Rate


class TestedFact(Finding):
    name: str
    rolls: int
    values: int
    values_tested: int


class Roller(Finding):
    """The rolls of one group, or of one player."""

    fact: str | None
    """None for a player."""
    value: str
    rolls: int
    sevens: Rate | None
    high: Rate
    """Among the totals that are high or low."""
    strongest: str
    """The label of its leading check."""
    log10_evidence: float
    log10_needed: float
    """For that check to raise an alarm, allowing for the number of groups or players."""
    alarm: bool


class AdjustedEffect(Finding):
    event: str
    fact: str
    value: str
    against: str | None
    """None for the rolls that have no value of this fact, or a rare one."""
    odds_ratio: Interval
    """Valid for one planned look only."""


class Groups(Finding):
    tested: list[TestedFact]
    refused: list[str]
    """Facts that are settled after the roll."""
    lacking: list[str]
    """Facts worth testing that the records do not give."""
    effects: list[Roller]
    adjusted: list[AdjustedEffect]
    adjusted_games: int
    players_scanned: int
    players: list[Roller]
    """Those who come nearest to an alarm."""


class Advantage(Finding):
    """A score in cards, beside the sum of the rule's forecasts for it."""

    id: str
    label: str
    rolls: int
    observed: float
    expected: float
    per_100_rolls: Interval
    """Cards above expectation."""
    alarm: bool


class Benefit(Finding):
    rolls: int
    """Those with a known position."""
    advantages: list[Advantage]
    sevens_by_hands: list[Rate]
    trailing: str | None
    """The answer to the complaint that trailing players get better rolls."""


class LuckBin(Finding):
    label: str
    seats: int
    independent_seats: float
    """About how many independent rolls would put here, from the same positions."""
    independent_low: float
    independent_high: float
    """Its normal range, taking seats as independent of each other."""
    wins: Rate | None
    """Against an equal chance for each seat. A description: winners are lucky by selection."""


class SeatIncome(Finding):
    """Cards in an average game."""

    seat: int
    games: int
    received: float
    expected: float
    blocked: float
    withheld: float


class LuckSpread(Finding):
    """Luck is cards received less cards expected, for one seat in one completed game."""

    games: int
    seats: int
    spread: float
    """The root mean square of luck, in cards; likewise of its two parts."""
    which_spread: float
    when_spread: float
    independent_spread: float
    bins: list[LuckBin]
    by_seat: list[SeatIncome]
