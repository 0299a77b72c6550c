"""Tests whether a game's dice do what they promised.

The names in `__all__` are the public Python API; every submodule is private. They load on first
use, so that importing the package stays instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from diceaudit.errors import InputError
from diceaudit.machine import MachineError
from diceaudit.version import __version__ as __version__

if TYPE_CHECKING:
    from diceaudit.api import assert_consistent, audit, ticket, verify
    from diceaudit.proofs.dealer import Dealer
    from diceaudit.proofs.stream import commitment, new_seed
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
        throw_odds,
    )
    from diceaudit.tickets.result import TicketResult
    from diceaudit.verdict.result import AuditResult

__all__ = [
    "AuditResult",
    "Dealer",
    "InputError",
    "MachineError",
    "Odds",
    "Sampling",
    "TicketResult",
    "assert_consistent",
    "audit",
    "commitment",
    "count_odds",
    "drought_odds",
    "event_odds",
    "guess_rate",
    "mean_error",
    "new_seed",
    "next_odds",
    "streak_odds",
    "throw_odds",
    "ticket",
    "verify",
]
_HOMES = {
    **dict.fromkeys(("assert_consistent", "audit", "ticket", "verify"), "api"),
    **dict.fromkeys(("commitment", "new_seed"), "proofs.stream"),
    "Dealer": "proofs.dealer",
    "AuditResult": "verdict.result",
    "TicketResult": "tickets.result",
}
"""The module of each name that is not the odds calculator's."""


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'diceaudit' has no attribute {name!r}")
    return getattr(import_module(f"diceaudit.{_HOMES.get(name, 'stats.odds')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
