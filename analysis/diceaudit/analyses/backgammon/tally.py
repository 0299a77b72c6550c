"""What each named player rolled in each game, and what the other side did."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.rolls.games import offsets_of
from diceaudit.rules.pairs import NO_DOUBLE, PIPS, BackgammonDice
from diceaudit.stats.batch import Batch

OWN_SUMS = ("rolls", "doubles", "pips")
SUMS = (*OWN_SUMS, *(f"opponents_{name}" for name in OWN_SUMS), "openings", "openings_won")
"""An opening roll is thrown by both players, so it is in neither's `rolls`."""
SIDE_ROWS = pa.schema(
    [
        ("game_id", pa.string()),
        ("day", pa.int32()),
        ("started_at", pa.timestamp("s")),
        ("player", pa.string()),
        *((name, pa.int32()) for name in SUMS),
    ]
)


def tally_sides(batch: Batch) -> dict[str, pa.Table]:
    rolls, games = batch.rolls, batch.rolls.games
    if not isinstance(batch.rule.dice, BackgammonDice):
        return {}
    ids = games["player_ids"].combine_chunks()
    sizes = pc.list_value_length(ids).fill_null(0).to_numpy().astype(np.int64)
    firsts, game_of = offsets_of(sizes), np.repeat(np.arange(len(sizes)), sizes)
    known = (batch.roll_days >= 0) & (rolls.rollers > 0)
    opens = known & (batch.replay.kinds & NO_DOUBLE > 0)
    later = known & ~opens & (batch.replay.pairs >= 0)
    values = [later, later & (rolls.die1 == rolls.die2), later * PIPS[batch.replay.pairs], opens]

    named = known & (rolls.rollers <= rolls.per_roll(sizes))
    side = (rolls.per_roll(firsts[:-1]) + rolls.rollers - 1)[named]
    own = np.array([np.bincount(side, value[named], len(game_of)) for value in values])
    both = np.array([np.bincount(rolls.game_of, value, len(sizes)) for value in values])[:, game_of]
    # In a chouette more than two share a game, and nobody's chance of opening is known.
    for_two = np.maximum(sizes, rolls.table_sizes)[game_of] <= 2
    sums = np.array([*own[:3], *(both - own)[:3], both[3] * for_two, own[3] * for_two], np.int32)
    sums = batch.of_whole_games("sides", sums)

    players = pc.list_flatten(ids)
    kept = sums.any(axis=0) & players.is_valid().to_numpy(zero_copy_only=False)
    game_of = game_of[kept]
    columns = [games["game_id"].take(game_of), rolls.days[game_of].astype(np.int32)]
    columns += [games["started_at"].take(game_of), players.filter(kept), *sums[:, kept]]
    return {"backgammon_sides": pa.table(columns, schema=SIDE_ROWS)}
