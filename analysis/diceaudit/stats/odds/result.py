"""An answer, and how it was found."""

import math
from dataclasses import dataclass

from diceaudit.errors import InputError
from diceaudit.rules import MAX_SEATS

MAX_GAMES = 100_000_000
MIN_GAMES = 100


@dataclass(frozen=True)
class Odds:
    """A chance or a mean. The last three fields describe a simulation, and are None if exact."""

    value: float
    exact: bool = True
    standard_error: float | None = None
    games: int | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Sampling:
    """How to simulate where no exact route exists, and how many players take turns."""

    seed: int = 2024
    games: int = 200_000
    players: int = 4

    def __post_init__(self) -> None:
        require_whole("seed", self.seed, 0, 2**63 - 1)
        require_whole("games", self.games, MIN_GAMES, MAX_GAMES)
        require_whole("players", self.players, 1, MAX_SEATS)


def simulated_chance(hits: int, games: int, seed: int) -> Odds:
    """Counts the game in question among the simulated ones, so that the chance is never zero."""
    value = (hits + 1) / (games + 1)
    return Odds(value, False, math.sqrt(value * (1 - value) / games), games, seed)


def require_whole(name: str, value: int, low: int, high: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
