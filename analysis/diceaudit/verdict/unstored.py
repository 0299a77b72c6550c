"""Judges a table of games that is in no store."""

import pyarrow as pa

from diceaudit.analyses.registry import ROW_TABLES
from diceaudit.analyses.scoring import score_games
from diceaudit.config import Settings
from diceaudit.rolls.side_facts import with_side_facts
from diceaudit.rules import Rule, parse_rule, rule_name
from diceaudit.sources.side_table import read_side_table
from diceaudit.store.cohort import CohortGames
from diceaudit.store.connection import memory_store
from diceaudit.store.games import insert_games
from diceaudit.store.scores import add_rows, reset_scores, with_rule
from diceaudit.verdict.cohorts import JudgedCohort

USUAL = Settings()


def cohort_of(games: pa.Table, rule: Rule | str, settings: Settings = USUAL) -> JudgedCohort:
    """The games as one cohort. Its sums skip the store, which takes a third off."""
    rule, connection = parse_rule(rule) if isinstance(rule, str) else rule, memory_store()
    name, side = rule_name(rule), read_side_table(settings.side_table)
    scored = score_games(with_side_facts(games, side), rule, settings)
    insert_games(connection, games, name)
    reset_scores(connection, ROW_TABLES)
    for table, rows in scored.rows.items():
        add_rows(connection, table, with_rule(name, rows))
    return JudgedCohort(rule, scored.sums, CohortGames(connection, name), settings)
