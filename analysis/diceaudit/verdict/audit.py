"""Audits everything in a store."""

import platform
from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple, get_args

import pyarrow as pa
from duckdb import DuckDBPyConnection

from diceaudit.analyses.common.analysis import Analysis
from diceaudit.analyses.common.chosen import chosen_rolls, chosen_sentence
from diceaudit.analyses.common.cohort import to_date
from diceaudit.analyses.common.family import weights_version
from diceaudit.analyses.common.findings import Cause, Verdict
from diceaudit.analyses.common.tables import Frames, ResultTable
from diceaudit.analyses.common.volume import is_rare_kind
from diceaudit.analyses.registry import ANALYSES, FAMILIES
from diceaudit.config import Settings
from diceaudit.finding import Finding
from diceaudit.rolls.arrays import UNDATED
from diceaudit.stats.evidence import LOG_10
from diceaudit.store.ledger import read_ledger
from diceaudit.verdict.campaign.build import find_campaign
from diceaudit.verdict.campaign.model import Campaign
from diceaudit.verdict.campaign.sentences import headlines
from diceaudit.verdict.cause.explain import explain_alarm
from diceaudit.verdict.caveats import caveats
from diceaudit.verdict.cohorts import JudgedCohort, stored_cohorts
from diceaudit.verdict.evidence import (
    build_checks,
    build_evidence_path,
    build_exclusions,
    build_families,
)
from diceaudit.verdict.model import Audit, Cohort, Provenance, Records
from diceaudit.verdict.proofs.build import ProofTotals, find_proofs
from diceaudit.verdict.proofs.model import Proofs
from diceaudit.verdict.proofs.sentences import proof_headline
from diceaudit.verdict.sentences import cohort_headline, rests_on, rules_out
from diceaudit.verdict.tables import COHORT_TABLES, RECORD_TABLES
from diceaudit.verdict.watches.build import Watching
from diceaudit.verdict.watches.model import WatchFindings
from diceaudit.verdict.watches.sentences import NO_OTHER_ALARM, alarm_headline, gravity, in_alarm
from diceaudit.version import __version__

GRAVEST_FIRST: tuple[Verdict, ...] = ("inconsistent", "consistent", "insufficient")
LIBRARIES = ("duckdb", "numba", "numpy", "pyarrow", "scipy", "snakemake", "statsmodels")
FoundByCohort = dict[str, Finding]
"""One analysis's findings, by the label of each cohort."""


class Results(NamedTuple):
    audit: Audit
    tables: Frames


def run_analysis(
    connection: DuckDBPyConnection, settings: Settings, analysis: Analysis
) -> tuple[FoundByCohort, Frames]:
    """One analysis alone. It weighs no evidence unless its findings ask for that."""
    assert analysis.find
    found, tables = FoundByCohort(), _Gathered(analysis.tables)
    for data in stored_cohorts(connection, settings):
        found[data.label] = analysis.find(data)
        tables.add(data, found[data.label])
    return found, tables.frames()


def run_audit(
    connection: DuckDBPyConnection,
    settings: Settings,
    done: Mapping[str, FoundByCohort] | None = None,
) -> Results:
    """`done` holds the findings of analyses that have run already, by name."""
    cohorts, watching = [], Watching(connection, settings)
    proved = ProofTotals()
    tables = _Gathered([*COHORT_TABLES, *(table for each in ANALYSES for table in each.tables)])
    for data in stored_cohorts(connection, settings):
        keys: dict[str, Any] = {}
        for analysis in ANALYSES:
            if done and analysis.name in done:
                keys.update(done[analysis.name][data.label])
            elif analysis.find:
                keys.update(analysis.find(data))
        cohorts.append(_cohort(data, keys))
        tables.add(data, cohorts[-1])
        watching.add(data)
        proved.add_cohort(data)
    audit = _with_watches(_audit(connection, cohorts, settings), watching.findings())
    audit = _with_proofs(
        audit, find_proofs(connection, proved, settings, audit.records.games_set_aside)
    )
    about_records = {each.name: each.frame(each.part(connection, audit)) for each in RECORD_TABLES}
    return Results(audit, {**tables.frames(), **about_records})


class _Gathered:
    """Result tables, a cohort at a time, so that only one cohort's sums are ever in memory."""

    def __init__(self, tables: Sequence[ResultTable]) -> None:
        self._tables = [(table, dict[str, pa.Table]()) for table in tables]

    def add(self, data: JudgedCohort, found: Finding) -> None:
        for table, parts in self._tables:
            parts[data.label] = table.part(data, found)

    def frames(self) -> Frames:
        return {table.name: table.over_cohorts(parts) for table, parts in self._tables}


def _audit(connection: DuckDBPyConnection, cohorts: list[Cohort], settings: Settings) -> Audit:
    latest = {cohort.rule: cohort for cohort in cohorts}
    causes = [*get_args(Cause), None]
    cohorts.sort(key=lambda cohort: (causes.index(cohort.cause), cohort.event_die, -cohort.rolls))
    played = [cohort for cohort in cohorts if not cohort.event_die] or cohorts
    ledger, campaign = read_ledger(connection), find_campaign(connection, settings, cohorts)
    return Audit(
        alpha=settings.alpha,
        verdict=_overall(cohorts, campaign),
        cause=cohorts[0].cause if cohorts else None,
        records=Records(
            games=sum(cohort.games for cohort in played),
            rolls=sum(cohort.rolls for cohort in played),
            games_set_aside=ledger.set_aside.count,
            ledger=ledger,
        ),
        cohorts=cohorts,
        campaign=campaign,
        title=settings.title,
        simulated=settings.simulated,
        headline=" ".join(headlines(campaign, cohorts)),
        current_verdict=_overall(latest.values(), campaign),
        last_day=max((cohort.last_day for cohort in cohorts if cohort.last_day), default=None),
        provenance=Provenance(
            settings=settings.model_dump(mode="json"),
            versions={"diceaudit": __version__, "python": platform.python_version()}
            | {library: version(library) for library in LIBRARIES},
            seed=settings.seed,
            weights_version=weights_version(FAMILIES),
        ),
    )


def _with_watches(audit: Audit, watches: list[WatchFindings]) -> Audit:
    """A watch can raise an alarm, but it clears only what it watches."""
    changes: dict[str, object] = {"watches": watches}
    if alarmed := in_alarm(watches):
        said = [alarm_headline(watches), audit.headline if audit.cause else NO_OTHER_ALARM]
        cause = min(audit.cause, alarmed[0].cause, key=gravity)
        changes |= dict.fromkeys(("verdict", "current_verdict"), "inconsistent")
        changes |= {
            "cause": cause,
            "headline": " ".join(said[:: -1 if cause == audit.cause else 1]),
        }
    return audit.model_copy(update=changes)


def _with_proofs(audit: Audit, proofs: Proofs) -> Audit:
    """A failed proof is an alarm. Verified games clear nothing, as unrevealed ones may differ."""
    changes: dict[str, object] = {"records": audit.records.model_copy(update={"proofs": proofs})}
    if proofs.cause:
        said = [proof_headline(proofs), audit.headline if audit.cause else NO_OTHER_ALARM]
        cause = min(proofs.cause, audit.cause, key=gravity)
        changes |= {
            "verdict": "inconsistent",
            "current_verdict": "inconsistent" if proofs.current_cause else audit.current_verdict,
            "cause": cause,
            "headline": " ".join(said[:: 1 if cause == proofs.cause else -1]),
        }
    return audit.model_copy(update=changes)


def _overall(cohorts: Collection[Cohort], campaign: Campaign | None) -> Verdict:
    """Any kind of dice may raise an alarm, but only a table's main kind can clear it."""
    cohorts = [one for one in cohorts if one.cause or not one.event_die]
    main = next((one.rule for one in cohorts if campaign and one.label == campaign.main), None)
    verdicts = (
        one.verdict for one in cohorts if one.cause or not one.seatless or main in (None, one.rule)
    )
    gravest: Verdict = min(verdicts, key=GRAVEST_FIRST.index, default="insufficient")
    withheld = gravest == "consistent" and any(cohort.record.remnant for cohort in cohorts)
    return "insufficient" if withheld else gravest


def _unavailable(data: JudgedCohort) -> dict[str, str]:
    return {what: why for each in ANALYSES for what, why in each.unavailable(data).items()}


def _cohort(data: JudgedCohort, found: dict[str, Any]) -> Cohort:
    rule, sums, alarmed = data.games.rule, data.sums, data.verdict == "inconsistent"
    alarm = explain_alarm(data) if alarmed else None
    diagnosis = alarm.diagnosis if alarm else None
    if alarm and alarm.suspects.suspect_details and not found["suspect_details"]:
        found = found | {
            key: getattr(alarm.suspects, key) for key in ("suspects", "suspect_details")
        }
    exclusions = [] if alarmed else build_exclusions(data)
    assumed, dated = data.games.assumed_games(), sums.days[sums.days != UNDATED]
    counts = sums["recorded"].sum(axis=0) if "recorded" in sums else [0] * len(data.rule.target)
    cohort = Cohort(
        rule=rule,
        games=data.count("games"),
        rolls=data.count("recorded"),
        verdict=data.verdict,
        cause=alarm.cause if alarm else None,
        damage=alarm.damage if alarm else (),
        log10_evidence=data.evidence.log_peak / LOG_10,
        alpha=data.alpha,
        totals=dict(zip(data.rule.dice.names, counts, strict=True)),
        best_fit=diagnosis.best.name if diagnosis and diagnosis.best else None,
        onset=diagnosis.onset.day if diagnosis and diagnosis.onset else None,
        checks=build_checks(data),
        label=data.label,
        description=data.rule.description,
        dice=str(data.rule.dice),
        seatless=data.seatless,
        reshuffle_after=data.rule.shared_draw or None,
        epoch=data.epoch,
        first_day=to_date(dated[0]) if len(dated) else None,
        last_day=to_date(dated[-1]) if len(dated) else None,
        completed_games=data.count("completed_games"),
        undated_games=sums["games"][sums.days == UNDATED].sum(),
        assumed_games=assumed,
        unscored_rolls=data.count("unscored"),
        chosen_rolls=chosen_rolls(data),
        about_chosen=chosen_sentence(data),
        event_die=data.event_die,
        headline=cohort_headline(data, alarm),
        rests_on=rests_on(data, alarm),
        rules_out=None if alarmed else rules_out(data, found["fit"], exclusions),
        caveats=caveats(data, assumed, alarm),
        unavailable={} if is_rare_kind(data) else _unavailable(data),
        check_count=len(data.evidence.checks),
        families=build_families(data),
        evidence_path=build_evidence_path(data),
        alarm_day=None if data.alarm_row is None else data.date(data.alarm_row),
        diagnosis=diagnosis,
        exclusions=exclusions,
        **found,
    )
    said = [cohort.headline, *(each.headline(cohort, cohort) for each in ANALYSES)]
    return cohort.model_copy(update={"headline": " ".join(filter(None, said))})
