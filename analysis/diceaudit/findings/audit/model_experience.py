"""What completed games felt like, beside the rule's reference. None of it raises an alarm."""

from datetime import date

from diceaudit.finding import Finding


class Compared(Finding):
    """A figure beside what sound games of the same number, lengths and table sizes give."""

    observed: float
    expected: float
    standard_error: float
    """Of `expected`, which is simulated."""
    low: float
    high: float
    """The normal range of `observed`."""


class Reference(Finding):
    """The simulation behind every `Compared`."""

    seed: int
    games: int


class ErrorPoint(Finding):
    roll: int
    """Where the window ends."""
    games: int
    error: Compared


class WindowError(Finding):
    window: int | None
    """None for all rolls so far."""
    overall: Compared
    """The mean over every position; for all rolls so far, the error at the end of the game."""
    points: list[ErrorPoint]


class CalendarPoint(Finding):
    day: date
    """Where the span ends."""
    rolls: int
    error: float
    expected: float
    low: float
    high: float


class CalendarError(Finding):
    days: int
    points: list[CalendarPoint]


class DroughtLength(Finding):
    """Droughts of at least `length` rolls, split by whether a reshuffle fell inside them."""

    length: int
    all: Compared
    within_deck: Compared | None
    across_reshuffle: Compared | None
    still_open: int
    """How many of `all` the end of the game cut short."""


class Drought(Finding):
    total: int
    length: int
    game_id: str
    first_roll: int
    reshuffles: int | None
    still_open: bool


class TotalDroughts(Finding):
    total: int
    notable_length: int
    """The one of `lengths` to show where there is room for one: about three times the usual gap."""
    lengths: list[DroughtLength]
    longest: list[Drought]


class Bin(Finding):
    label: str
    games: Compared


class Lopsidedness(Finding):
    """Over the games at one table size that had a seven."""

    players: int
    games: int
    top_share: Compared
    """The mean share of a game's sevens that went to the seat with most."""
    by_top_share: list[Bin]
    longest_run: Compared
    """The mean of a game's longest run of sevens by one seat."""
    by_longest_run: list[Bin]


class Experience(Finding):
    games: int
    """Completed, and recorded whole and in order."""
    reference: Reference
    plain_dice_error: float | None
    """Under a rule with memory: the exact mean error of independent dice at these games' ends."""
    windows: list[WindowError]
    calendar: list[CalendarError]
    droughts: list[TotalDroughts]
    lopsided_sevens: list[Lopsidedness]
