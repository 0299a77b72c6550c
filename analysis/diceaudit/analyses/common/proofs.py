"""Verifies each game that has a proof as it is scored, and so only when it is new or changed."""

from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import UNKNOWN_SECOND
from diceaudit.rolls.seeds import has_proof
from diceaudit.rules import Rule
from diceaudit.stats.sums import Whole
from diceaudit.store.proofs import EXCEPTIONS, PROOF_TABLES, SEED_USES

if TYPE_CHECKING:
    from diceaudit.proofs.checking import GameSeeds
    from diceaudit.stats.batch import Batch

PROOF_SUMS = "proofs"
COUNTED = ("games", "verified", "rolls_verified", "uncommitted", "with_gaps", "chosen_rolls")
"""The cells of those sums. All but the first are of the verified games."""
EARLY, FINISHED, UNFINISHED, IN_USE = "early", "finished", "unfinished", "in use"


def tally_proofs(batch: "Batch") -> dict[str, Whole | pa.Table]:
    games = (batch.rolls if batch.as_played is None else batch.as_played).games
    if games["commitment"].null_count == games["server_seed"].null_count == len(games):
        return {}
    counts, rows = verify_games(games, batch.rule)
    sums = np.zeros((batch.day_count, len(COUNTED)), np.int64)
    np.add.at(sums, batch.game_days[has_proof(games).to_numpy()], counts)
    return {PROOF_SUMS: sums, **rows}


def verify_games(games: pa.Table, rule: Rule) -> tuple[Whole, dict[str, pa.Table]]:
    """For those that have a proof: what each adds to `COUNTED`, and the rows for the store."""
    from diceaudit.proofs.checking import check_games, seeds_of
    from diceaudit.proofs.replaying import FLOATS

    rolls = Rolls(games.filter(has_proof(games)))
    ids, days = rolls.games["game_id"].to_pylist(), rolls.days.tolist()
    chosen = np.bincount(rolls.game_of[rolls.chosen], minlength=len(ids))
    counts = np.zeros((len(ids), len(COUNTED)), np.int64)
    counts[:, 0], finished = 1, rolls.per_game("completed")
    exceptions: list[tuple[Any, ...]] = []
    uses: list[tuple[Any, ...]] = []
    found = zip(check_games(rolls, rule), seeds_of(rolls), _ended(rolls).tolist(), strict=True)
    for game, (outcome, seeds, ended) in enumerate(found):
        about, state, kind = (ids[game], days[game]), outcome.state, outcome.kind
        of_bets = seeds.scheme == FLOATS
        if state == "verified":
            random = rolls.lengths[game] - chosen[game]
            counts[game, 1:] = 1, random, not seeds.commitment, outcome.has_gaps, chosen[game]
        else:
            if state == "unrevealed":  # One seed serves a player's bets until they change it.
                kind = IN_USE if of_bets else FINISHED if finished[game] else UNFINISHED
            exceptions.append((*about, state, kind, outcome.roll, outcome.reason))
        if seeds.server_seed and not finished[game]:
            exceptions.append((*about, EARLY, "", None, ""))
        if rolls.lengths[game]:
            nonce = int(rolls.nonces[rolls.offsets[game]]) if of_bets else None
            is_over = bool(finished[game] or seeds.server_seed)
            uses.append((*about, _digest(seeds, nonce), is_over, ended))
    return counts, {EXCEPTIONS: _table(EXCEPTIONS, exceptions), SEED_USES: _table(SEED_USES, uses)}


def _digest(seeds: "GameSeeds", nonce: int | None) -> int:
    """Bets share a server seed by design, so theirs is used again only with the same nonce."""
    name = seeds.commitment or sha256(str(seeds.server_seed).encode()).hexdigest()
    name += "" if nonce is None else f":{nonce}"
    return int.from_bytes(sha256(name.encode()).digest()[:8])


def _ended(rolls: Rolls) -> Whole:
    """In seconds since 1970, or 0."""
    last = np.zeros(len(rolls.games), np.int64)
    np.maximum.at(
        last, rolls.game_of, (rolls.seconds * (rolls.seconds != UNKNOWN_SECOND)).astype(np.int64)
    )
    began = rolls.games["started_at"].cast(pa.timestamp("s")).cast(pa.int64()).fill_null(0)
    return np.asarray(last + began.to_numpy())


def _table(name: str, rows: list[tuple[Any, ...]]) -> pa.Table:
    schema = PROOF_TABLES[name]
    return (
        pa.table([*map(list, zip(*rows, strict=True))], schema=schema)
        if rows
        else schema.empty_table()
    )
