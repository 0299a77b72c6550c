"""After an alarm: whether the audit names, sizes and dates the fault."""

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from benchmarks.sensitivity.tables import markdown
from benchmarks.sensitivity.trial import Trial, games_to_alarm, runs
from diceaudit.rules import parse_rule
from diceaudit.simulation.defects.weights import run_instead
from diceaudit.simulation.scene import Scene
from diceaudit.verdict.diagnosis.build import build_diagnosis
from diceaudit.verdict.diagnosis.model import Diagnosis

SOUND_DAYS, FAULTY_DAYS, DAYS_ALLOWED = 200, 3, 3
FAULT_START = Scene().start + timedelta(SOUND_DAYS)
LATE_FAULT = Trial(
    "balanced",
    100 * (SOUND_DAYS + FAULTY_DAYS),
    f"repeat-weight:from={FAULT_START}",
    looks=None,
    scene=Scene(times=False),
)


@dataclass(frozen=True)
class Truth:
    trial: Trial
    """With games enough to find the median that it takes to alarm."""
    kind: str
    setting: float | None = None

    def named_by(self, diagnosis: Diagnosis) -> bool:
        best = diagnosis.best
        if best is None or best.kind != self.kind or len(diagnosis.faults) > 1:
            return False
        if self.setting is None:
            return True
        interval = best.setting and best.setting.interval
        return bool(interval and interval.low <= self.setting <= interval.high)


TRUTHS = [
    Truth(Trial("balanced", 100, "repeat-weight"), "repeat-weight", 0.7),
    Truth(Trial("balanced", 300, "repeat-weight:weight=1.25"), "repeat-weight", 1.25),
    Truth(Trial("catanova-balanced", 100, "repeat-weight:weight=1"), "repeat-weight", 1),
    Truth(Trial("independent", 200, "repeat-weight:weight=0.8"), "repeat-weight", 0.8),
    Truth(Trial("balanced", 10, "reshuffle-point"), "reshuffle-point", 18),
    Truth(Trial("balanced", 10, "reshuffle-point:draw=31"), "reshuffle-point", 31),
    Truth(Trial("balanced", 10, "mode-ignored"), "independent"),
    Truth(
        Trial("balanced", 25, run_instead(parse_rule("colonist-balanced")), "Colonist's rule"),
        "colonist",
    ),
    Truth(Trial("colonist-balanced", 500, "changed-damping:reduction=0.4"), "colonist", 0.4),
    Truth(Trial("balanced", 300, "modulo-bias"), "modulo-bias"),
    Truth(Trial("balanced", 100, "naive-shuffle"), "naive-shuffle"),
    Truth(Trial("balanced", 25, "sattolo-shuffle"), "sattolo-shuffle"),
    Truth(Trial("independent", 2000, "modulo-bias"), "modulo-bias"),
    Truth(Trial("independent", 500, "rounded-modulo"), "rounded-modulo"),
    Truth(Trial("independent", 10, "rounded-faces"), "rounded-faces"),
    Truth(Trial("independent", 10, "missing-top-face"), "missing-face"),
    Truth(Trial("independent", 10, "flat-totals"), "flat"),
    Truth(Trial("independent", 10, "flat-totals:top=9"), "flat"),
    Truth(Trial("independent", 100, "shared-number"), "shared-number", 0.05),
    Truth(Trial("balanced", 200, "total-weight:weight=1.2"), "total-weight", 1.2),
    Truth(Trial("balanced", 200, "seat-weight:weight=1.4"), "seat-weight", 1.4),
    Truth(Trial("balanced", 300, "drought-weight"), "drought-weight", 1.2),
    Truth(Trial("balanced", 25, "undo-redraw"), "undo-redraw"),
    Truth(Trial("balanced", 150, "payer-sevens:weight=0.6"), "payer-sevens", 0.6),
    Truth(Trial("balanced", 150, "trailer-numbers:weight=1.5"), "trailer-numbers", 1.5),
    Truth(Trial("balanced", 100, "big-hand-sevens:weight=1.5"), "big-hand-sevens", 1.5),
    Truth(Trial("balanced", 200, "naive-shuffle:order=previous"), "naive-shuffle"),
    Truth(Trial("balanced", 10, "comparator-shuffle"), "comparator-shuffle"),
    Truth(Trial("balanced", 25, "skipped-shuffle"), "skipped-shuffle"),
    Truth(Trial("balanced", 10, "same-seed"), "same-seed"),
    Truth(Trial("balanced", 100, "clock-seed", looks=None), "clock-seed"),
    Truth(Trial("balanced", 100, "forked-workers", looks=None), "forked-workers"),
    Truth(Trial("balanced", 100, "rematch-seed:chance=0.05"), "rematch-seed"),
    Truth(Trial("independent", 50, "reload-replays"), "reload-replays"),
]


def diagnosis_table(scale: float) -> str:
    rows = []
    for truth in TRUTHS:
        waits = [games_to_alarm(truth.trial.audit(10**6 + run)) for run in runs(3, scale)]
        wait = min(np.quantile(waits, 0.5, method="higher"), truth.trial.games)
        looks = truth.trial.looks and 4
        trial, named = replace(truth.trial, games=4 * int(wait), looks=looks), []
        for run in runs(6, scale):
            cohort = trial.audit(run)
            named.append(
                cohort.verdict == "inconsistent" and truth.named_by(build_diagnosis(cohort))
            )
        rows.append([trial.label, f"`{trial.rule}`", trial.games, len(named), sum(named)])
    return markdown(["Truth", "Declared", "Games", "Runs", "Named rightly"], rows)


def onset_table(scale: float) -> str:
    delays, errors, covered = [], [], []
    for run in runs(20, scale):
        cohort = LATE_FAULT.audit(run)
        alarmed = cohort.alarm_row is not None and cohort.alarm_row >= SOUND_DAYS
        onset = build_diagnosis(cohort).onset if alarmed else None
        delays.append(cohort.alarm_row - SOUND_DAYS + 1 if alarmed else np.inf)
        errors.append(abs((onset.day - FAULT_START).days) if onset else np.inf)
        covered.append(bool(onset and onset.earliest <= FAULT_START <= onset.latest))
    days = range(1, DAYS_ALLOWED + 1)
    return markdown(
        ["Runs", "Alarmed by day 1, 2, 3", "Dated to the day", "Within 3 days", "Range holds it"],
        [
            [
                len(delays),
                ", ".join(str(sum(delay <= day for delay in delays)) for day in days),
                errors.count(0),
                sum(error <= DAYS_ALLOWED for error in errors),
                sum(covered),
            ]
        ],
    )
