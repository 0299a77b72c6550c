"""A ticket's findings, as written to its JSON file. No other player's id is anywhere in them."""

from collections.abc import Callable
from datetime import date
from typing import Literal, Self

from pydantic import ConfigDict, Field

from diceaudit.analyses.common.findings import Cause
from diceaudit.finding import Finding
from diceaudit.rules.totals import Shown
from diceaudit.stats.odds.bounds import SMALLEST

Verdict = Literal["ordinary", "rare", "escalate", "insufficient"]
Reason = Literal["forbidden", "twin", "audit", "suspect", "chance"]
Shortage = Literal["rolls", "answers", "detail"]
Whose = Literal["mine", "table", "others"]
Basis = Literal["claim", "scan", "history"]
Timing = Literal["before", "after", "unsure"]
Direction = Literal["many", "few"]
Source = Literal["game", "player", "rolls", "counts", "none"]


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


class Bar(Finding):
    total: Shown
    count: int
    expected: float
    low: int
    high: int
    next_chance: float | None
    """On the roll after the last; None where the rule's state is unknown."""


class Steps(Finding):
    """By rolls so far, from none, and then by total: what the evidence page steps through."""

    low: list[list[int]]
    high: list[list[int]]
    next_chances: list[list[float] | None]


class SeatCards(Finding):
    seat: int
    received: int
    expected: float
    blocked: int
    withheld: int
    """By the bank."""
    share_doing_worse: float


class IncomePath(Finding):
    """One seat's cards so far, after each roll, and the rolls that a change came before."""

    seat: int
    received: list[int]
    expected: list[float]
    built: list[int]
    robbed: list[int]
    """Rolls made with the robber on one of the seat's tiles."""


class GameSummary(Finding):
    id: str | None
    day: date | None
    rolls: int
    completed: bool
    ordered: bool
    excerpt: bool
    missing_rolls: int
    seats: list[int]
    assumed_players: int | None
    """Where the rule depends on who rolls, and the record does not say."""
    reshuffles: list[int]
    """The rolls that open a fresh shared deck, after the first."""
    doubled_rolls: list[int]
    """Rolls by the seat that had just rolled."""
    seatless: bool = False
    """One kind of dice in a session. In a ticket that names a player, only their rolls."""
    table_rolls: int | None = None
    """Where `rolls` are only one side's."""
    earlier_rolls: int = 0
    """Of a series too long to examine whole."""
    chosen_rolls: list[int] = Field(default_factory=list)
    """Their numbers. They are in no other part of the ticket."""

    @classmethod
    def of_counts(cls, rolls: int, game_id: str | None = None, seatless: bool = False) -> Self:
        return cls(
            id=game_id,
            day=None,
            rolls=rolls,
            completed=True,
            ordered=False,
            excerpt=False,
            missing_rolls=0,
            seats=[],
            assumed_players=None,
            reshuffles=[],
            doubled_rolls=[],
            seatless=seatless,
        )


class Forbidden(Finding):
    roll: Roll | None
    """None where the rolls together overdraw the deck, but no single one can be blamed."""
    possible_as_excerpt: bool


class TwinGame(Finding):
    game_id: str
    roll: int
    length: int
    itself: bool


class Side(Finding):
    rolls: int
    sevens: Tally | None
    high_rolls: Tally
    """Totals above the middle one."""
    cards: Tally | None


class WorstGame(Finding):
    id: str
    day: date | None
    chance: float
    among: int
    chance_among: float
    """That the most striking of `among` sound games is at least as striking."""


class Furthest(Tally):
    whose: Whose
    measure: str
    total: Shown | None


class History(Finding):
    """The player's games, apart from the one that the ticket examines."""

    games: int
    capped: bool
    games_with_boards: int
    own: Side | None
    opponents: Side | None
    worst: WorstGame | None
    """Over all their games, that one included."""
    furthest: Furthest | None
    """Of those tallies, from its forecast."""
    chance: float
    """That sound dice take one of these tallies as far from its forecast."""
    limit: float
    """An exact upper limit for the same, cards aside."""


class Oddity(Finding):
    """What is furthest from the rule in a suspect's rolls."""

    rolls: int
    event: str
    observed: int
    expected: float


class SingledOut(Finding):
    """The audit names this player, a game of theirs, or the player in another seat of this game."""

    kind: Literal["player", "game", "seat"]
    game_id: str | None = None
    seat: int | None = None
    oddity: Oddity | None = None


class AlarmTopic(Finding):
    """What one of the audit's alarms is about, in the terms of a claim."""

    kind: str
    measure: str
    total: Shown | None
    direction: Direction
    whose: Whose
    label: str = Field(exclude=True)
    """The check's, which may name another player."""
    leads: bool = Field(exclude=True)
    """It is no mere echo of another alarm."""


class AuditSummary(Finding):
    day: date
    """When it ran."""
    last_day: date | None
    verdict: Literal["consistent", "inconsistent", "insufficient"]
    cause: Cause | None
    """Of an alarm. Only `dice` may be put to a player as a fault of the dice."""
    rule: str
    games: int
    rolls: int
    headline: str
    look_at: str | None
    """What to do about an alarm, for the agent."""
    suspect: SingledOut | None
    elsewhere: bool
    """A few suspects carry the alarm, and the ticket is not known to be about one."""
    bears_on_ticket: bool
    """There is an alarm, and it may touch these rolls."""
    timing: Timing | None = None
    """Of these rolls, against a fault with dates. None if it has none, or they fall within them."""
    onset: date | None = None
    found: AlarmTopic | None = None
    """What was claimed, if the audit blames the dice for just that; with no claim, its lead."""
    by_watch: bool = False
    """The alarm is a watch's, and so are `verdict`, `cause`, `headline` and `look_at`."""
    event_die_alarm: bool = False
    """The game has an event die, and that has an alarm of its own."""
    rules_out: str | None
    example: str | None
    """One fault that it rules out, in English."""
    example_size: float | None = None
    """The share by which the commonest total is shown not to be off."""


class Simulation(Finding):
    games: int
    seed: int


class Ticket(Finding):
    format: Literal[1] = 1
    verdict: Verdict
    overall_chance: float
    claims: list[Answer]
    """Those that were made; with none, the scan's findings."""
    income: list[SeatCards] | None

    source: Source
    whose: Whose
    """Whose rolls `game`, `scan`, `chart` and `rolls` describe."""
    dice: str
    pooled: bool
    """Those describe all of a player's games together."""
    claimed: bool
    player: str | None
    seat: int | None
    rule: str
    rule_description: str
    rule_assumed: bool
    simulated: bool
    game: GameSummary

    overall: Chance
    """For the game alone. In a ticket about a player, `overall_chance` allows for all theirs."""
    scan: list[Answer]
    """The most striking thing of each kind, the rarest first."""
    limit: float | None
    """The exact bound that is held against `threshold`."""
    threshold: float
    reasons: list[Reason]
    """Why the verdict is `escalate`."""
    shortage: Shortage | None
    """Why it is `insufficient`, unless there is a reason to escalate."""
    quoted_odds: Chance | None
    """The reply's one figure."""
    basis: Basis
    """What the verdict rests on, the audit apart."""
    also: Answer | None
    """The scan's finding, where that is the basis."""
    more_rolls: int | None = None
    """About how many would settle it, if they went as these did."""
    watch: str | None = None
    """For the agent to paste into the config."""
    forbidden: Forbidden | None
    twins: list[TwinGame] | None
    """None where there was no store to search."""
    history: History | None
    audit: AuditSummary | None
    store_games: int | None
    """Of this rule."""
    simulation: Simulation
    full_game: int
    notes: list[str] = Field(default_factory=list)
    """For the agent, not the player."""
    reply: str = ""

    chart: list[Bar]
    rolls: list[Roll]
    """Empty where only counts are known."""
    steps: Callable[[], Steps | None] | None = Field(exclude=True)
    """Worked out only for the page."""
    income_path: IncomePath | None = Field(exclude=True)
