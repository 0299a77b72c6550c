"""Says when stored sums no longer match what scoring would give."""

import json

from diceaudit.config import Settings

TALLIES_VERSION = 1
"""Raise it with any change to a rule's forecasts or to what is tallied."""


def scoring_key(settings: Settings) -> str:
    side_table = None
    if settings.side_table:
        from diceaudit.sources.side_table import side_table_digest  # Slow to import.

        side_table = side_table_digest(settings.side_table)
    return json.dumps({"tallies": TALLIES_VERSION, "windows": settings.windows, "side": side_table})
