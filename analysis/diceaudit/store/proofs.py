"""The row tables of proofs. Games that were verified are only counted, in the sums by day."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

EXCEPTIONS, SEED_USES, SHARED_SEEDS = "proof_exceptions", "seed_uses", "shared_seeds"

_USES = pa.schema(
    [
        ("game_id", pa.string()),
        ("day", pa.int32()),
        ("seed", pa.uint64()),  # A digest.
        ("is_over", pa.bool_()),
        ("ended", pa.int64()),
    ]
)
PROOF_TABLES = {
    EXCEPTIONS: pa.schema(
        [
            ("game_id", pa.string()),
            ("day", pa.int32()),
            ("state", pa.string()),
            ("kind", pa.string()),
            ("roll", pa.int64()),
            ("reason", pa.string()),
        ]
    ),
    SEED_USES: _USES,
    SHARED_SEEDS: _USES,
}


def note_shared_seeds(connection: DuckDBPyConnection, among: str = SEED_USES) -> None:
    """Copies out the uses of each of those seeds that has several. The findings read no others."""
    touched = f"seed IN (SELECT seed FROM {among})"
    connection.execute(
        f"""
        DELETE FROM {SHARED_SEEDS} WHERE {touched};
        INSERT INTO {SHARED_SEEDS} FROM {SEED_USES} WHERE seed IN (
            SELECT seed FROM {SEED_USES} WHERE {touched} GROUP BY seed HAVING count(*) > 1
        )"""
    )


def seed_is_in_play(connection: DuckDBPyConnection, seed: str, commitment: str) -> bool:
    """Whether any game that has this server seed is unfinished."""
    found = connection.execute(
        "SELECT 1 FROM games WHERE NOT completed "
        "AND (contains(commitment, $commitment) OR contains(server_seed, $seed)) LIMIT 1",
        {"seed": seed, "commitment": commitment},
    )
    return bool(found.fetchall())
