"""What the audit read, and how it was made."""

from typing import Any

from diceaudit.finding import Finding
from diceaudit.store.ledger import Ledger


class Records(Finding):
    games: int
    rolls: int
    """These two leave out the games set aside."""
    games_set_aside: int
    ledger: Ledger


class Provenance(Finding):
    settings: dict[str, Any]
    versions: dict[str, str]
    seed: int
