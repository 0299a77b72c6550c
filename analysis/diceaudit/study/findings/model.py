"""The shape of `study.json`. Shares and chances are fractions."""

from typing import Literal, Self

from diceaudit.finding import Finding
from diceaudit.rules.base import Floats
from diceaudit.study.measures.plan import standard_error


class Measure(Finding):
    value: float
    exact: bool = True
    standard_error: float | None = None

    @classmethod
    def of(cls, replicates: Floats) -> Self:
        exact = len(replicates) == 1
        error = None if exact else float(standard_error(replicates))
        return cls(value=float(replicates.mean()), exact=exact, standard_error=error)


class Series(Finding):
    """A measure at each of several rolls, totals, places or seats, the first being `first`."""

    first: int
    values: list[float]
    standard_errors: list[float] | None
    """None when exact."""

    @classmethod
    def of(cls, replicates: Floats, first: int = 1) -> Self:
        errors = standard_error(replicates).tolist() if len(replicates) > 1 else None
        return cls(first=first, values=replicates.mean(axis=0).tolist(), standard_errors=errors)

    def at(self, place: int) -> Measure:
        errors, index = self.standard_errors, place - self.first
        error = errors[index] if errors else None
        return Measure(value=self.values[index], exact=not errors, standard_error=error)


class Measures(Finding):
    """What rules are compared on. Lower is better on each."""

    error_at_60: Measure
    usual_error: Measure
    guess_rate: Measure
    some_impossible: Measure
    next_certain: Measure
    off_target: Measure
    """Half the summed distances between the totals' mean shares and their targets."""
    repeat_rate: Measure
    drought: Measure
    streak: Measure


class StudiedRule(Finding):
    rule: str
    """As it was named."""
    canonical: str
    own: bool
    """Named by the designer."""
    description: str
    dice: str
    comparable: bool
    """It aims at the shares of two fair six-sided dice, as the swept rules do."""
    error_at_60: float
    guess_rate: float
    measures: Measures
    error_by_length: Series
    rolling_error: dict[int, Series]
    """By window, and then by the window's last roll."""
    guess_by_roll: Series
    guess_by_place: Series | None
    shares: Series
    target: list[float]
    drought_total: int
    drought_length: int
    droughts_across_reshuffle: Measure | None


class Claim(Finding):
    statement: str
    published: str
    reproduced: dict[str, Measure]
    """Each figure behind the reproduction, by what it is."""
    unit: Literal["share", "number"]
    outcome: Literal["agrees", "differs", "computed"]
    """`computed` where the article gives no figure."""
    reason: str = ""


class Article(Finding):
    title: str
    claims: list[Claim]


class Point(Finding):
    """A rule's place in the trade-off."""

    rule: str
    family: str
    """The sweep that it belongs to; empty for a named rule outside every sweep."""
    setting: float | None
    error_at_60: Measure
    usual_error: Measure
    guess_rate: Measure
    frontier_at_60: bool = False
    usual_frontier: bool = False


class Rival(Finding):
    rule: str
    better_on: list[str]
    worse_on: list[str]
    """Fields of `Measures`; the rest are level or too close to call."""
    measures: Measures


class Standing(Finding):
    """What is smoother than a named rule and no easier to guess, or the reverse."""

    rule: str
    dominated_at_60_by: list[str]
    dominated_usually_by: list[str]
    rival: Rival | None


class Pick(Finding):
    rule: str
    description: str
    error: Measure
    guess_rate: Measure
    too_close_to_call: list[str]


class Choice(Finding):
    """The smoothest of the rules tried whose guess rate is surely within the limit."""

    max_guess_rate: float
    at_60: Pick | None
    usually: Pick | None
    usual_deck: Pick | None
    """Among plain 36-card decks, which can be dealt at a table."""


class Ranking(Finding):
    rolls: int
    errors: dict[str, Measure]
    """By rule, smoothest first."""
    errors_by_draw: list[float]
    """Exact, for a plain deck reshuffled after 1, 2, 3... cards."""


class TradeOff(Finding):
    points: list[Point]
    standings: list[Standing]
    choice: Choice | None
    """For the limit that the designer gave."""
    choice_costs: Rival | None
    """The rule chosen for games of usual length, against `balanced`."""
    choices: list[Choice]
    rankings: list[Ranking]


class SevensAtTable(Finding):
    players: int
    rate_by_seat: Series
    seats_differ: bool
    gap: Measure
    top_seat_share: Measure


class SevensByRule(Finding):
    rule: str
    tables: list[SevensAtTable]


class Beside(Finding):
    simulated: Measure
    spread: float
    """How far a mean over this many sound games strays: its standard deviation."""


class CompletedGames(Finding):
    rule: str
    rule_assumed: bool
    counts_only: bool
    games_in_store: int
    games: int
    shortest: int
    longest: int
    mean_length: float
    table_sizes: dict[int, int]
    """Games by their number of players; 0 where it is unknown."""
    drought_total: int
    drought_length: int
    observed: dict[str, float]
    own_rule: dict[str, Beside]
    other_rules: dict[str, dict[str, Measure]]


class Completed(Finding):
    simulated: bool
    """The store's games are themselves simulated, as the demo's are."""
    cohorts: list[CompletedGames]
    rules_left_out: list[str]


class Mechanism(Finding):
    name: str
    rule: str
    error_at_60: Measure
    guess_rate: Measure
    repeat_rate: Measure
    """In the long run, as are the rest."""
    lowest_again: Measure
    highest_again: Measure
    shares: Series


class Shuffle(Finding):
    name: str
    positions: list[list[float]]
    """The chance of each face, by row, ending in each position."""
    orders: dict[str, int] | None
    """How many equally likely runs give each order, where they are few enough to list."""


class SingleDie(Finding):
    sides: int
    mechanisms: list[Mechanism]
    shuffles: list[Shuffle]


class Method(Finding):
    seed: int
    seeds: int
    games_per_seed: int
    sweep_games_per_seed: int
    rolls: int
    players: int
    usual_lengths: tuple[int, int]
    run_rolls: int
    streak_length: int
    long_run: tuple[int, int]
    margin: int
    """Standard errors."""


class Study(Finding):
    format: Literal[1] = 1
    method: Method
    published: list[Article]
    rules: list[StudiedRule]
    trade_off: TradeOff
    sevens: list[SevensByRule]
    completed: Completed | None
    """None where there is no store."""
    single_dice: list[SingleDie]
