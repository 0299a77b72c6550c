"""Everything about simulated play except the dice."""

from dataclasses import dataclass
from datetime import date, timedelta

from diceaudit.errors import InputError
from diceaudit.rules import MAX_SEATS

LONGEST_GAME = 10_000
SMALLEST_POOL = 4 * MAX_SEATS


@dataclass(frozen=True)
class Scene:
    table_sizes: tuple[int, ...] = (4,)
    """Each game takes one of these at random; repeat a size to make it commoner."""
    lengths: tuple[int, int] = (50, 90)
    start: date = date(2026, 1, 1)
    games_a_day: int = 100
    pool: int = 1000
    """How many players there are."""
    faces: bool = True
    times: bool = True
    """Whether each roll has a time of its own. Games always have a start."""
    race: bool = False
    """Games end sooner when their rolls are productive, as real ones do."""
    abandoned: float = 0.0
    """The share of games left at a random roll."""
    drought_quits: float = 0.0
    """The share of games with a player who leaves once their number has been long away."""
    keep_drought_quits: bool = True
    """False loses those games from the record, which selects on the dice."""
    payers: bool = False
    """Record the fact `paid`. One player at each table pays."""
    irrelevant_groups: int = 0
    """How many facts to record that have nothing to do with the dice."""
    boards: float = 0.0
    """The share of games that record positions."""
    computer: bool = False
    """One player, called `computer`, is at every table."""
    committed: bool = False
    """Games are dealt from seeds, which are recorded."""

    def __post_init__(self) -> None:
        if not self.table_sizes or not all(1 <= size <= MAX_SEATS for size in self.table_sizes):
            raise InputError(f"A table must have from 1 to {MAX_SEATS} players.")
        if not 1 <= self.lengths[0] <= self.lengths[1] <= LONGEST_GAME:
            raise InputError(
                f"Games must last from 1 to {LONGEST_GAME:,} rolls, with the shorter length first."
            )
        if self.games_a_day < 1:
            raise InputError("There must be at least one game a day.")
        if self.pool < SMALLEST_POOL:
            raise InputError(f"The pool must hold at least {SMALLEST_POOL} players.")

    def last_day(self, games: int) -> date:
        try:
            return self.start + timedelta(days=max(0, games - 1) // self.games_a_day)
        except OverflowError:
            raise InputError(
                f"{games:,} games from {self.start} run off the calendar. "
                "Start earlier, or play more games a day."
            ) from None
