"""Where the evidence is thin: how many more rolls would settle it, and a watch to count them."""

import json
import math
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

from diceaudit.rules import Rule
from diceaudit.rules.totals import shown_totals
from diceaudit.stats.tables import Counts
from diceaudit.stats.watches import trials_to_alarm
from diceaudit.tickets.answer import Answer, Trend
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.verdict import FEW_ROLLS

FEATURES = 100
"""About as many as a ticket's bound allows for."""


def follow_up(ticket: Ticket, rule: Rule, alpha: float) -> dict[str, Any]:
    """The ticket's `more_rolls` and `watch`."""
    lead = ticket.also if ticket.basis == "scan" else _rarest(ticket.claims)
    if not (lead and lead.trend) or ticket.verdict == "escalate" or ticket.basis == "history":
        return {}
    if ticket.verdict == "ordinary" or (ticket.verdict != "rare" and not lead.unusual):
        return {}
    trend, pace = lead.trend, Counts(*np.full(3, float(lead.trend.rolls)))
    factors = np.array([trend.log_factors])
    # A watch starts afresh. A second ticket has these rolls too, but a far higher bar.
    for_watch = trials_to_alarm(factors, pace, alpha) + trend.rolls
    for_ticket = trials_to_alarm(factors, pace, ticket.threshold / FEATURES)
    trials = max(for_watch, for_ticket, FEW_ROLLS)
    more = _rounded_up(trials) if math.isfinite(trials) else None
    return {"more_rolls": more, "watch": _watch(ticket, lead, trend, rule)}


def tomorrow() -> date:
    return datetime.now(UTC).date() + timedelta(days=1)


def _rarest(answers: list[Answer]) -> Answer | None:
    return min(answers, key=lambda answer: answer.odds.value if answer.odds else 2, default=None)


def _rounded_up(rolls: float) -> int:
    step = max(10, 10 ** (math.floor(math.log10(rolls)) - 1))
    return int(math.ceil(rolls / step) * step)


def _watch(ticket: Ticket, lead: Answer, trend: Trend, rule: Rule) -> str | None:
    """One line of YAML. JSON strings are YAML too, and keep an id as text."""
    # No condition picks out one player's opponents.
    if not trend.outcomes or (lead.whose == "others" and ticket.source != "rolls"):
        return None
    conditions = [trend.when] if trend.when else []
    if lead.whose == "mine" and ticket.player:
        conditions.append("player_id = '{}'".format(ticket.player.replace("'", "''")))
    totals = shown_totals(rule.dice)
    settings = {"rule": ticket.rule, "totals": [totals[outcome] for outcome in trend.outcomes]}
    if conditions:
        settings["when"] = " AND ".join(conditions)
    # Runs of spaces would not survive the notes, which are set one to a line.
    written = (f"{k}: " + json.dumps(v).replace("  ", r" \u0020") for k, v in settings.items())
    since = tomorrow()
    return f"watches: {{{lead.kind}-{since}: {{since: {since}, {', '.join(written)}}}}}"
