"""Audits a table of games without a work folder, as tests and benchmarks do."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from diceaudit.config import Settings
from diceaudit.findings.audit.build import build_audit, cases
from diceaudit.findings.audit.case import Case
from diceaudit.findings.audit.model import Audit
from diceaudit.rolls.side_facts import with_side_facts
from diceaudit.rules import Rule, parse_rule, rule_name
from diceaudit.sources.side_table import read_side_table
from diceaudit.store.connection import memory_store
from diceaudit.store.games import insert_games
from diceaudit.store.scores import GROUP_SUMS, add_rows, reset_scores, to_rows, with_rule
from diceaudit.tallies.score import score_games

USUAL = Settings()


def audit_games(games: pa.Table, rule: Rule | str, settings: Settings = USUAL) -> Audit:
    """Every game is held to `rule`, whatever mode it names."""
    with scored_store(games, rule, settings) as connection:
        return build_audit(connection, settings)


def case_of(games: pa.Table, rule: Rule | str, settings: Settings = USUAL) -> Case:
    """The games as one cohort, whose evidence and verdict are worked out only when asked for."""
    ((case, _),) = cases(scored_store(games, rule, settings), _name(rule), settings)
    return case


def scored_store(
    games: pa.Table, rule: Rule | str, settings: Settings = USUAL
) -> DuckDBPyConnection:
    name, connection = _name(rule), memory_store()
    known = with_side_facts(games, read_side_table(settings.side_table))
    scores = score_games(known, parse_rule(name), settings)
    insert_games(connection, games, name)
    reset_scores(connection)
    add_rows(connection, "day_sums", to_rows({name: scores.sums}))
    for table, rows in (scores.by_game | {GROUP_SUMS: scores.groups}).items():
        add_rows(connection, table, with_rule(name, rows))
    return connection


def _name(rule: Rule | str) -> str:
    return rule_name(parse_rule(rule) if isinstance(rule, str) else rule)
