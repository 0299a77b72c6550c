"""Audits everything in a store."""

import platform
from collections.abc import Iterable, Iterator
from datetime import timedelta
from importlib.metadata import version

from duckdb import DuckDBPyConnection

from diceaudit import __version__, wording
from diceaudit.config import Settings
from diceaudit.findings.audit import checks, limits, sentences
from diceaudit.findings.audit.benefit import build_benefit, build_luck
from diceaudit.findings.audit.case import EPOCH, Case, to_date
from diceaudit.findings.audit.diagnosis import build_diagnosis
from diceaudit.findings.audit.exclusions import build_exclusions
from diceaudit.findings.audit.experience import build_experience
from diceaudit.findings.audit.facts import build_record_faults, build_twins
from diceaudit.findings.audit.fit import build_fit, build_seats
from diceaudit.findings.audit.groups import build_groups
from diceaudit.findings.audit.model import Audit, Cohort, EpochSpan
from diceaudit.findings.audit.model_evidence import Verdict
from diceaudit.findings.audit.model_records import Provenance, Records
from diceaudit.rolls.arrays import UNDATED
from diceaudit.rules import parse_rule
from diceaudit.store.cohort import END_OF_TIME, CohortGames, stored_rules
from diceaudit.store.ledger import read_ledger
from diceaudit.store.scores import read_sums

GRAVEST_FIRST: tuple[Verdict, ...] = ("inconsistent", "consistent", "insufficient")
LIBRARIES = ("duckdb", "numba", "numpy", "pyarrow", "scipy", "snakemake", "statsmodels")


def build_audit(connection: DuckDBPyConnection, settings: Settings) -> Audit:
    cohorts = [
        build_cohort(case, epoch)
        for rule in stored_rules(connection)
        for case, epoch in cases(connection, rule, settings)
    ]
    latest = {cohort.rule: cohort for cohort in cohorts}
    cohorts.sort(key=lambda cohort: (cohort.verdict != "inconsistent", -cohort.rolls))
    ledger = read_ledger(connection)
    return Audit(
        alpha=settings.alpha,
        verdict=_overall(cohorts),
        records=Records(
            games=sum(cohort.games for cohort in cohorts),
            rolls=sum(cohort.rolls for cohort in cohorts),
            games_set_aside=ledger.set_aside.count,
            ledger=ledger,
        ),
        cohorts=cohorts,
        title=settings.title,
        simulated=settings.simulated,
        headline=sentences.audit_headline(cohorts),
        current_verdict=_overall(latest.values()),
        last_day=max((cohort.last_day for cohort in cohorts if cohort.last_day), default=None),
        provenance=Provenance(
            settings=settings.model_dump(mode="json"),
            versions={"diceaudit": __version__, "python": platform.python_version()}
            | {library: version(library) for library in LIBRARIES},
            seed=settings.seed,
        ),
    )


def _overall(cohorts: Iterable[Cohort]) -> Verdict:
    verdicts = (cohort.verdict for cohort in cohorts)
    return min(verdicts, key=GRAVEST_FIRST.index, default="insufficient")


def cases(
    connection: DuckDBPyConnection, rule: str, settings: Settings
) -> Iterator[tuple[Case, EpochSpan | None]]:
    """A rule's cohorts, oldest first. Undated games belong to the first."""
    sums = read_sums(connection, rule)
    reasons = {epoch.start: epoch.reason for epoch in settings.epochs if epoch.rule in (None, rule)}
    starts = sorted(reasons)
    for start, following in zip([None, *starts], [*starts, None], strict=True):
        end = following - timedelta(1) if following else None
        first = (start - EPOCH).days if start else UNDATED
        last = (end - EPOCH).days if end else END_OF_TIME
        inside = sums.on((first <= sums.days) & (sums.days <= last)) if starts else sums
        if len(inside.days):
            epoch = EpochSpan(start=start, end=end, reason=reasons[start] if start else "")
            games = CohortGames(connection, rule, first, last)
            yield Case(parse_rule(rule), inside, games, settings), epoch if starts else None


def _label(rule: str, epoch: EpochSpan | None) -> str:
    if epoch and epoch.start:
        span = (
            wording.period(epoch.start, epoch.end)
            if epoch.end
            else f"from {wording.day(epoch.start)}"
        )
        return f"{rule} ({span})"
    return f"{rule} (until {wording.day(epoch.end)})" if epoch and epoch.end else rule


def build_cohort(case: Case, epoch: EpochSpan | None) -> Cohort:
    rule, sums, alarmed = case.games.rule, case.sums, case.verdict == "inconsistent"
    fit, twins, record = build_fit(case), build_twins(case), build_record_faults(case)
    diagnosis = build_diagnosis(case, twins, record) if alarmed else None
    exclusions = [] if alarmed else build_exclusions(case)
    assumed, dated = case.games.assumed_games(), sums.days[sums.days != UNDATED]
    turns_only = diagnosis is not None and diagnosis.lead_check == "turn-order"
    counts = sums["recorded"].sum(axis=0) if "recorded" in sums else [0] * len(case.rule.target)
    return Cohort(
        rule=rule,
        games=case.count("games"),
        rolls=case.count("recorded"),
        verdict=case.verdict,
        log10_evidence=case.evidence.log_peak / checks.LOG_10,
        impossible_rolls=case.impossible.sum(),
        totals=dict(zip(map(str, case.rule.dice.totals), counts, strict=True)),
        best_fit=diagnosis.best.name if diagnosis and diagnosis.best else None,
        onset=diagnosis.onset.day if diagnosis and diagnosis.onset else None,
        checks=checks.build_checks(case),
        label=_label(rule, epoch),
        description=case.rule.description,
        dice=str(case.rule.dice),
        reshuffle_after=case.rule.shared_draw or None,
        epoch=epoch,
        first_day=to_date(dated[0]) if len(dated) else None,
        last_day=to_date(dated[-1]) if len(dated) else None,
        completed_games=case.count("completed_games"),
        undated_games=sums["games"][sums.days == UNDATED].sum(),
        assumed_games=assumed,
        unscored_rolls=case.count("unscored"),
        headline=sentences.cohort_headline(rule, case.verdict, turns_only),
        rests_on=sentences.rests_on(case),
        rules_out=None if alarmed else sentences.rules_out(case, fit, exclusions),
        caveats=limits.caveats(case, assumed, diagnosis),
        unavailable=limits.unavailable(case),
        check_count=len(case.evidence.checks),
        families=checks.build_families(case),
        evidence_path=checks.build_evidence_path(case),
        alarm_day=None if case.alarm_row is None else case.date(case.alarm_row),
        diagnosis=diagnosis,
        exclusions=exclusions,
        fit=fit,
        seats=build_seats(case),
        twins=twins,
        record=record,
        each_die=checks.build_each_die(case),
        experience=build_experience(case),
        groups=build_groups(case),
        benefit=build_benefit(case),
        luck=build_luck(case),
    )
