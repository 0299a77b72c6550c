"""A run's figures in Prometheus's text format."""

from collections.abc import Iterator
from typing import Any

from diceaudit.pipeline.history import CAUSES, RunSummary

_VERDICTS = ("consistent", "inconsistent", "insufficient")
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})

Samples = list[tuple[dict[str, str], float]]


def to_metrics(run: RunSummary, last_arrival: float) -> str:
    def by_cohort(name: str) -> list[tuple[dict[str, str], Any]]:
        return [({"cohort": c.label, "rule": c.rule}, getattr(c, name)) for c in run.cohorts]

    def by_watch(name: str) -> list[tuple[dict[str, str], Any]]:
        return [({"watch": watch.name}, getattr(watch, name)) for watch in run.watches]

    alarms: Samples = [(labels, value == "inconsistent") for labels, value in by_cohort("verdict")]
    causes: Samples = [
        (labels | which, flag)
        for labels, cause in by_cohort("cause")
        for which, flag in _causes(cause)
    ]
    gauges: list[tuple[str, str, Samples]] = [
        ("verdict", "1 for the audit's verdict, 0 for the others.", _flags(run.verdict)),
        (
            "current_verdict",
            "The same, for each rule's latest cohort.",
            _flags(run.current_verdict),
        ),
        ("cohort_alarm", "1 if the cohort is inconsistent with its rule.", alarms),
        ("cause", "1 for the gravest cause of an alarm, 0 for the others.", _causes(run.cause)),
        ("current_cause", "The same, for each rule's latest cohort.", _causes(run.current_cause)),
        ("cohort_cause", "1 for the cause of the cohort's alarm, 0 for the others.", causes),
        ("withdrawn_alarms", "Alarms that are no longer found.", [({}, len(run.withdrawn_alarms))]),
        ("cohort_log10_evidence", "Evidence against the rule.", by_cohort("log10_evidence")),
        ("cohort_games", "Games audited.", by_cohort("games")),
        ("cohort_rolls", "Rolls audited.", by_cohort("rolls")),
        ("cohort_impossible_rolls", "Rolls that the rule forbids.", by_cohort("impossible_rolls")),
        (
            "watch_alarm",
            "1 if the watch is in alarm.",
            [(labels, cause is not None) for labels, cause in by_watch("cause")],
        ),
        (
            "watch_cause",
            "1 for the cause of the watch's alarm, 0 for the others.",
            [(own | which, flag) for own, c in by_watch("cause") for which, flag in _causes(c)],
        ),
        ("watch_log10_evidence", "The watch's evidence.", by_watch("log10_evidence")),
        ("watch_rolls", "Rolls that met the watch's condition.", by_watch("rolls")),
        ("watch_observed", "How many of them showed its totals.", by_watch("observed")),
        ("watch_expected", "How many should have.", by_watch("expected")),
        (
            "proof_games",
            "Games with a proof, by state. Overdue and reused ones are in another state too.",
            [({"state": state}, games) for state, games in run.proofs.items()],
        ),
        ("games_set_aside", "Games that are not audited.", [({}, run.games_set_aside)]),
        ("conflicts", "Records that contradict the store.", [({}, run.conflicts)]),
        ("unreadable_files", "Files that could not be read.", [({}, run.unreadable)]),
        ("last_arrival_timestamp_seconds", "When games last arrived.", [({}, int(last_arrival))]),
    ]
    return "".join(f"{line}\n" for gauge in gauges if gauge[2] for line in _lines(*gauge))


def _flags(verdict: str) -> Samples:
    return [({"verdict": each}, each == verdict) for each in _VERDICTS]


def _causes(cause: str | None) -> Samples:
    return [({"cause": each}, each == cause) for each in CAUSES]


def _lines(name: str, meaning: str, samples: Samples) -> Iterator[str]:
    yield f"# HELP diceaudit_{name} {meaning}"
    yield f"# TYPE diceaudit_{name} gauge"
    for labels, value in samples:
        pairs = ",".join(f'{key}="{text.translate(_ESCAPES)}"' for key, text in labels.items())
        yield f"diceaudit_{name}{'{' + pairs + '}' if pairs else ''} {value:.12g}"
