"""Watches: how often they alarm on sound dice, and how soon on the fault that they name."""

import numpy as np
import pyarrow as pa

from benchmarks.sensitivity.false_alarms import LIFELIKE
from benchmarks.sensitivity.tables import games, markdown
from benchmarks.sensitivity.trial import Trial, runs
from diceaudit.config import Settings, checked_settings
from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import parse_rule
from diceaudit.simulation.scene import Scene
from diceaudit.stats import watches
from diceaudit.stats.batching import batches
from diceaudit.stats.sums import Sums, add_sums

SIXES = {"totals": [6]}
ONE_SEAT = {"when": "seat = 1", "totals": [7]}
# Each reads something that earlier rolls steer.
STEERED = [
    {"when": "previous_total = 7 AND players = 3", "totals": [7]},
    {"when": "roll_index > 60", "totals": [6, 8]},
]
SOUND = [
    Trial(rule, 300, about="watched", looks=100, scene=LIFELIKE)
    for rule in ("independent", "balanced", "colonist-balanced")
]
PLAIN = Scene(times=False)
FAULTS = [
    ("total-weight", SIXES, 374),
    ("seat-weight", ONE_SEAT, 324),
]
"""Each with its limit in the table of headline defects."""


def watches_table(scale: float) -> str:
    rows = []
    asked = [SIXES, ONE_SEAT, *STEERED]
    for trial in SOUND:
        waits = _waits(trial, asked, runs(400, scale))
        for watch, own in zip(asked, waits.T, strict=True):
            alarms = int(np.isfinite(own).sum())
            rows.append([_named(watch), f"`{trial.rule}`", "Sound", len(own), alarms, "", "", ""])
    for defect, watch, limit in FAULTS:
        trial = Trial("balanced", 1000, defect, looks=200, scene=PLAIN)
        waits = _waits(trial, [watch], runs(501, scale))[:, 0]
        median, alarms = np.quantile(waits, 0.5, method="higher"), int(np.isfinite(waits).sum())
        found = games(median, trial.games), limit, f"{median / limit:.2f}"
        rows.append([_named(watch), "`balanced`", trial.label, len(waits), alarms, *found])
    header = ["Watch", "Rule", "Dice", "Histories", "Alarms", "Median games", "Limit", "Ratio"]
    return markdown(header, rows)


def games_to_alarm(history: pa.Table, rule: str, settings: Settings) -> list[float]:
    """For each watch, by the audit's own tally and evidence; infinity if it never alarms."""
    days, each_day = np.unique(Rolls(history).days, return_counts=True)
    tallied = batches(history, parse_rule(rule), settings)
    sums = add_sums((Sums(batch.days, watches.tally_watches(batch)) for batch in tallied), days)
    waits = []
    for watch in settings.watches.values():
        factors = watches.log_factors(watches.banded_counts(sums[watches.counts_name(watch)]))
        alarmed = watches.log_evidence_path(factors) >= -np.log(settings.alpha)
        waits.append(each_day.cumsum()[alarmed.argmax()] if alarmed.any() else np.inf)
    return waits


def _waits(trial: Trial, asked: list[dict], numbers: range) -> np.ndarray:
    """By [history, watch]."""
    dated = {str(place): {"since": "2000-01-01", **watch} for place, watch in enumerate(asked)}
    settings = checked_settings({"watches": dated})
    return np.array([games_to_alarm(trial.history(run), trial.rule, settings) for run in numbers])


def _named(watch: dict) -> str:
    where = f" where `{watch['when']}`" if "when" in watch else ""
    return " or ".join(map(str, watch["totals"])) + where
