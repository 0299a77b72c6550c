"""Facts known before each roll, as the `facts` column of the games table."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from diceaudit.rolls.games import FACT, Fact, offsets_of
from diceaudit.simulation.batch import Array, Mask, SimulatedBatch
from diceaudit.simulation.dealing import keyed_uniforms
from diceaudit.simulation.scene import Scene


def facts_column(
    scene: Scene, batch: SimulatedBatch, board_facts: Sequence[tuple[int, Fact]]
) -> pa.Array:
    """The scene's facts, and `board_facts`, each of which comes with its game's row."""
    live = batch.live
    facts = [pa.array([vars(fact) for _, fact in board_facts], FACT)]
    owners = [np.array([game for game, _ in board_facts], np.int64)]
    for name, values, codes in _groupings(scene, batch):
        for code, value in enumerate(values):
            held = (codes == code) & live
            games = np.flatnonzero(held.any(axis=1))
            labels = [pa.repeat(text, len(games)) for text in (name, value)]
            rolls = _roll_masks(held[games], batch.lengths[games])
            facts.append(pa.StructArray.from_arrays([*labels, rolls], fields=list(FACT)))
            owners.append(games)
    owner = np.concatenate(owners)
    counts = np.bincount(owner, minlength=len(batch))
    return pa.ListArray.from_arrays(
        offsets_of(counts).astype(np.int32),
        pa.concat_arrays(facts).take(np.argsort(owner, kind="stable")),
        mask=pa.array(counts == 0),
    )


def _groupings(scene: Scene, batch: SimulatedBatch) -> Iterator[tuple[str, Sequence[str], Array]]:
    """Each fact's name, its values, and which of them holds on each roll."""
    if scene.payers:
        yield "paid", ("no", "yes"), batch.payer_rolls
    for group in range(scene.irrelevant_groups):
        # Definitions of the table alternate with facts of the player.
        values = "abcd"[: 2 + group % 3]
        owners = batch.players if group % 2 else batch.keys[:, None]
        codes = (keyed_uniforms(owners, -1 - group) * len(values)).astype(np.int8)
        by_seat = np.broadcast_to(codes, batch.players.shape)
        yield f"label{group + 1}", values, np.take_along_axis(by_seat, batch.seats, 1)


def _roll_masks(held: Mask, lengths: Array) -> pa.Array:
    """Packed masks, null where the fact held for the whole game."""
    partial = held.sum(axis=1) < lengths
    sizes = (lengths + 7) // 8 * partial
    packed = np.packbits(held, axis=1, bitorder="little")
    buffers = [
        np.packbits(partial, bitorder="little"),
        offsets_of(sizes).astype(np.int32),
        packed[np.arange(packed.shape[1]) < sizes[:, None]],
    ]
    return pa.Array.from_buffers(pa.binary(), len(held), list(map(pa.py_buffer, buffers)))
