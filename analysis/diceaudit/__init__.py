"""Tests whether a game's dice do what they promised.

The names in `__all__` are the public Python API; every submodule is private. They load on first
use, so that importing the package stays instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from diceaudit.errors import InputError

if TYPE_CHECKING:
    from diceaudit.stats.odds import (
        Odds,
        Sampling,
        count_odds,
        drought_odds,
        event_odds,
        guess_rate,
        mean_error,
        next_odds,
        streak_odds,
    )

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Odds",
    "Sampling",
    "count_odds",
    "drought_odds",
    "event_odds",
    "guess_rate",
    "mean_error",
    "next_odds",
    "streak_odds",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'diceaudit' has no attribute {name!r}")
    return getattr(import_module("diceaudit.stats.odds"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
