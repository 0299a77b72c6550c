"""Writes a finished batch down as a games table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.rolls.games import Fact, assemble, offsets_of, pack
from diceaudit.rolls.positions import encode, position_facts
from diceaudit.rules import Dice, Rule
from diceaudit.rules.distribution import distribution
from diceaudit.simulation.batch import COMPUTER, Array, SimulatedBatch
from diceaudit.simulation.boards import recorded_positions
from diceaudit.simulation.dealing import keyed_uniforms
from diceaudit.simulation.facts import facts_column
from diceaudit.simulation.scene import Scene

FORMAT = "simulated"
BOARD_ROLLS_AT_ONCE = 200_000


def record(
    rule: Rule, scene: Scene, batch: SimulatedBatch, prefix: str, mode: str | None
) -> pa.Table:
    live, offsets = batch.live, offsets_of(batch.lengths)
    columns = {
        "totals": pack("totals", batch.outcomes[live] + np.uint8(rule.dice.lowest), offsets),
        "seats": pack("seats", batch.seats[live] + np.uint8(1), offsets),
    }
    if not rule.dice.is_plain:
        columns["results"] = pack("results", _results(rule.dice, batch)[live], offsets)
    if scene.faces and rule.dice.has_pairs:
        for name, faces in zip(
            ("die1", "die2"), np.divmod(batch.pairs[live], rule.dice.sides), strict=True
        ):
            columns[name] = pack(name, faces + 1, offsets)
    if batch.chosen.any():
        marked = np.asarray((batch.chosen & live).any(axis=1))
        columns["chosen"] = pack("chosen", batch.chosen[live], offsets, marked)
    if scene.committed:
        from diceaudit.simulation.committing import seed_columns

        columns |= seed_columns(batch)
    if scene.times:
        columns["seconds"] = pack("seconds", batch.seconds[live], offsets)
    has_gap = batch.indexes[np.arange(len(batch)), batch.lengths - 1] != batch.lengths
    if has_gap.any():
        columns["indexes"] = pack("indexes", batch.indexes[live], offsets, has_gap)
    positions, winners, board_facts = _boards(scene, batch)
    players = batch.players[np.arange(batch.players.shape[1]) < batch.sizes[:, None]]
    return assemble(
        len(batch),
        game_id=pc.binary_join_element_wise(
            _numbered(prefix, batch.numbers + 1, 7), pc.if_else(batch.copy, "-again", ""), ""
        ),
        format=FORMAT,
        mode=mode,
        started_at=batch.starts.astype("datetime64[s]"),
        completed=batch.completed,
        takes_turns=True,
        players=batch.sizes,
        player_ids=pa.ListArray.from_arrays(
            offsets_of(batch.sizes).astype(np.int32),
            pc.if_else(players == COMPUTER, "computer", _numbered("player-", players + 1, 4)),
        ),
        facts=facts_column(scene, batch, board_facts),
        positions=positions,
        winner=winners * batch.completed,
        **columns,
    )


def _results(dice: Dice, batch: SimulatedBatch) -> Array:
    """The result behind each total: where a band holds several, one drawn by their chances."""
    exact = distribution(dice.expression)
    running = np.cumsum(exact.chances)
    ends = np.concatenate([[0], np.cumsum(dice.fair_shares)]) * running[-1]
    within = keyed_uniforms(batch.keys[:, None] - 2, batch.indexes).clip(1e-6, 1 - 1e-6)
    drawn = ends[batch.outcomes] + within * np.diff(ends)[batch.outcomes]
    return np.asarray(exact.results[np.searchsorted(running, drawn)])


def _boards(
    scene: Scene, batch: SimulatedBatch
) -> tuple[list[bytes | None], Array, list[tuple[int, Fact]]]:
    """The positions and winner of each game, and the facts that positions give, by row."""
    encoded: list[bytes | None] = [None] * len(batch)
    winners, facts = np.zeros(len(batch), np.uint8), []
    boarded = np.flatnonzero(keyed_uniforms(batch.keys - 1, 0) < scene.boards)
    step = BOARD_ROLLS_AT_ONCE // batch.shape[1]
    for first in range(0, len(boarded), step):
        games = boarded[first : first + step]
        all_positions, winners[games] = recorded_positions(batch.take(games))
        for game, positions in zip(games, all_positions, strict=True):
            encoded[game] = encode(positions)
            rollers = batch.seats[game, : batch.lengths[game]] + 1
            facts += [(game, fact) for fact in position_facts(positions, rollers)]
    return encoded, winners, facts


def _numbered(prefix: str, numbers: Array, digits: int) -> pa.Array:
    padded = pc.utf8_lpad(pa.array(numbers).cast(pa.string()), digits, "0")
    return pc.binary_join_element_wise(prefix, padded, "")
