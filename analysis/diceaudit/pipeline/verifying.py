"""Verifies records as an audit does, but scores nothing else, and so compiles nothing."""

from typing import Any, NamedTuple

import pyarrow.compute as pc

from diceaudit.analyses.common.proofs import verify_games
from diceaudit.config import Settings
from diceaudit.errors import InputError
from diceaudit.pipeline.in_process import passing_store
from diceaudit.rolls.event_die import IS_SERIES
from diceaudit.rules import parse_rule
from diceaudit.sources.options import ReadOptions
from diceaudit.store.games import stream_games
from diceaudit.store.ledger import read_ledger
from diceaudit.store.proofs import PROOF_TABLES, note_shared_seeds
from diceaudit.store.scores import add_rows, with_rule
from diceaudit.verdict.messages import record_warnings
from diceaudit.verdict.proofs.build import ProofTotals, find_proofs
from diceaudit.verdict.proofs.model import Proofs


class Verification(NamedTuple):
    proofs: Proofs
    warnings: list[str]
    """Records that could not be used, and so were not verified."""


def verify_records(records: Any, options: ReadOptions, settings: Settings) -> Verification:
    totals = ProofTotals()
    with passing_store(records, options, settings, scored=False) as store:
        for name in PROOF_TABLES:  # These hide the store's, which is read-only.
            store.execute(f"CREATE TEMP TABLE {name} AS FROM {name} LIMIT 0")
        audited = f"FROM games WHERE rule IS NOT NULL AND NOT {IS_SERIES}"
        for games in stream_games(store.cursor(), audited):
            totals.add_games(len(games), pc.max(games["day"]).as_py())
            for rule in games["rule"].unique().to_pylist():
                own = games.filter(pc.field("rule") == rule)
                for sums, rows in verify_games(own, parse_rule(rule)):
                    totals.add_sums(sums)
                    for name, table in rows.items():
                        add_rows(store, name, with_rule(rule, table))
        note_shared_seeds(store)
        ledger = read_ledger(store)
        proofs = find_proofs(store, totals, settings, ledger.set_aside.count)
    warnings = record_warnings(ledger)
    if not proofs.games:
        raise InputError(
            "\n  ".join(
                [
                    "No game that could be read has a proof. A table needs the columns commitment, "
                    "server_seed and client_seed; --column names other headers for them.",
                    *warnings,
                ]
            )
        )
    return Verification(proofs, warnings)
