"""Audits a table of games that needs no reading or merging, as tests and benchmarks do."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from diceaudit.config import Settings
from diceaudit.rules import Rule
from diceaudit.store.scores import add_rows, to_rows
from diceaudit.verdict.audit import Results, run_audit
from diceaudit.verdict.model import Audit
from diceaudit.verdict.unstored import USUAL, cohort_of


def audit_games(games: pa.Table, rule: Rule | str, settings: Settings = USUAL) -> Audit:
    return results_of(games, rule, settings).audit


def results_of(games: pa.Table, rule: Rule | str, settings: Settings = USUAL) -> Results:
    """Every game is held to `rule`, whatever mode it names."""
    with scored_store(games, rule, settings) as connection:
        return run_audit(connection, settings)


def scored_store(
    games: pa.Table, rule: Rule | str, settings: Settings = USUAL
) -> DuckDBPyConnection:
    cohort = cohort_of(games, rule, settings)
    add_rows(cohort.games.connection, "day_sums", to_rows({cohort.games.rule: cohort.sums}))
    return cohort.games.connection
