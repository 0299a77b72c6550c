"""What a record shows about one claim: a part of the findings in `model.py`."""

from typing import Literal, Self

from pydantic import ConfigDict, Field

from diceaudit.finding import Finding
from diceaudit.rules.totals import Shown
from diceaudit.stats.odds.bounds import SMALLEST

Whose = Literal["mine", "table", "others"]
Direction = Literal["many", "few"]


class Chance(Finding):
    value: float
    method: Literal["exact", "simulated", "approximate", "bound"]
    """A bound is an upper limit, for what is too rare to simulate."""
    standard_error: float | None = None

    @classmethod
    def of(cls, value: float, exact: bool = True) -> Self:
        return cls(value=min(1.0, max(value, SMALLEST)), method="exact" if exact else "approximate")


class Stretch(Finding):
    """By roll number."""

    first: int
    last: int


class Peers(Finding):
    """Other stored games of the same rule that had the same experience."""

    games: int
    among: int
    sampled: bool
    similar_length: bool
    notable: bool = True
    """Worth a sentence of the reply."""


class Roll(Finding):
    roll: int
    seat: int | None
    total: Shown
    faces: tuple[int, int] | None
    outcome: int = Field(0, exclude=True)
    """Its place in the chart, where a band may hold it."""


class Tally(Finding):
    observed: int
    expected: float
    low: int
    high: int
    rolls: int

    @property
    def normal(self) -> bool:
        return self.low <= self.observed <= self.high


class Trend(Finding):
    """What more rolls could confirm."""

    log_factors: list[float]
    """What these rolls earned for each of a watch's bets."""
    rolls: int
    outcomes: tuple[int, ...] = ()
    """Empty where no watch can ask it."""
    when: str | None = None


class Answer(Finding):
    """What the record shows about one claim."""

    model_config = ConfigDict(extra="forbid")

    kind: str
    observed: int | float | None
    """Rolls for a drought, streak or repeat; a count; a seat's sevens; the histogram error; or
    cards above expectation. None where the record cannot show it, as `lacking` says."""
    chance: float | None
    """The value of `anywhere`."""

    total: Shown | None = None
    """For a set or a range, its English name."""
    ranges: list[tuple[Shown, Shown]] = Field(default_factory=list)
    """The first and last total of each part of `total`."""
    outcomes: tuple[int, ...] = Field((), exclude=True)
    """Their places in the chart."""
    whose: Whose = "table"
    game_id: str | None = None
    rolls: int = 0
    """How many it rests on."""
    left_out: int = 0
    """Further rolls of that side that have no forecast, as after a gap."""
    games: int = 1
    pooled: bool = False
    """It is about all those games together, and not one picked from among them."""
    measure: str | None = None
    """What was added up, such as "doubles", "pips" or "cards"."""
    own: Tally | None = None
    others: Tally | None = None
    """Each side's figure, where the claim compares them."""
    seat: int | None = None
    any_total: bool = False
    """The claim named no total, so `anywhere` is for a streak of any."""
    stated: int | None = None
    direction: Direction | None = None
    expected: float | None = None
    low: float | None = None
    high: float | None = None
    """The normal range of `observed`."""
    out_of: int | None = None
    """All the game's sevens."""
    stretches: tuple[Stretch, ...] = ()
    still_open: bool = False
    """The drought ran to the last recorded roll."""
    borne_out: bool | None = None
    """The player's figure is true, or what they point to is unusual. None if nobody asked."""
    unusual: bool = False
    said: Direction | None = None
    """The way that the player said it was off."""
    other_reading: "Answer | None" = None
    """The same claim about other rolls, where only one of the two bears it out."""
    lacking: str | None = None
    """What the record would need to show it, such as "order", "seats" or "board"."""

    as_noticed: Chance | None = None
    """On those very rolls."""
    anywhere: Chance | None = None
    """For that total or seat, anywhere in a game of this length."""
    equally_striking: Chance | None = None
    """For anything of this kind that is as rare, whichever the total or seat."""
    in_full_game: Chance | None = None
    """For a short paste: as `anywhere`, in a game of `Ticket.full_game` rolls."""
    odds: Chance | None = None
    """The one to quote: `equally_striking`, in a full game or over all the player's games."""
    limit: float | None = None
    """An exact bound on that, which is held against `Ticket.threshold`."""
    trend: Trend | None = Field(None, exclude=True)
    peers: Peers | None = None

    in_scan: bool
    """`overall_chance` allows for claims of this kind."""
    shown_by_twin: bool = False
    """The game's twin says more than this answer does."""
    details: dict[str, int | float] = Field(default_factory=dict)
    """Any further numbers that the claim's wording needs."""

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def stretched_over(self, rolls: list[Roll]) -> set[int]:
        """The numbers of those rolls that lie in `stretches`."""
        return {r.roll for r in rolls for s in self.stretches if s.first <= r.roll <= s.last}
