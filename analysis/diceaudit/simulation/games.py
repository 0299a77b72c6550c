"""Games from a rule, with or without a planted defect."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa

from diceaudit.errors import InputError
from diceaudit.rolls.games import GAMES
from diceaudit.rules import Rule, rule_name
from diceaudit.rules.pairs import BackgammonDice
from diceaudit.simulation.batch import SimulatedBatch, merge, midnight, schedule
from diceaudit.simulation.dealing import deal_soundly
from diceaudit.simulation.defects.catalogue import Defect, parse_defect
from diceaudit.simulation.endings import end_games
from diceaudit.simulation.recording import record
from diceaudit.simulation.scene import Scene

ROLLS_PER_CHUNK = 900_000
OWN_RULE = ""
USUAL_SCENE = Scene()


def simulate_games(
    rule: Rule,
    games: int,
    rng: np.random.Generator,
    *,
    scene: Scene = USUAL_SCENE,
    defect: str | Defect | None = None,
    mode: str | None = OWN_RULE,
) -> pa.Table:
    """A games table. `mode` is what the games declare: their own rule, another, or None."""
    chunks = simulate_chunks(rule, games, rng, scene=scene, defect=defect, mode=mode)
    return pa.concat_tables(list(chunks) or [GAMES.empty_table()])


def simulate_chunks(
    rule: Rule,
    games: int,
    rng: np.random.Generator,
    *,
    scene: Scene = USUAL_SCENE,
    defect: str | Defect | None = None,
    mode: str | None = OWN_RULE,
) -> Iterator[pa.Table]:
    """The same games a chunk at a time, in bounded memory. Bad arguments are refused at once."""
    last_day = scene.last_day(games)
    if isinstance(rule.dice, BackgammonDice):
        scene = replace(scene, table_sizes=(2,), computer=True)
    planted = parse_defect(defect, rule) if isinstance(defect, str) else defect
    if planted:
        scene = _scene_for(planted, scene, last_day)
    if scene.committed:
        from diceaudit.simulation.committing import check_committable

        check_committable(rule)
    if scene.boards and not rule.dice.has_robber:
        raise InputError(f"Boards need two six-sided dice, not {rule.dice}.")
    declared = rule_name(rule) if mode == OWN_RULE else mode
    prefix = f"sim-{rng.integers(2**32):08x}-"
    step = ROLLS_PER_CHUNK // scene.lengths[1]
    schedules = (
        schedule(scene, np.arange(first, min(first + step, games)), rng)
        for first in range(0, games, step)
    )
    played = (_play(rule, scene, batch, planted, rng) for batch in schedules)
    return (record(rule, scene, batch, prefix, declared) for batch in played if len(batch))


def _scene_for(defect: Defect, scene: Scene, last_day: date) -> Scene:
    """The scene, recording what the defect acts on. A defect that could never strike is refused."""
    mechanism = defect.mechanism
    if defect.start and defect.start > last_day:
        raise InputError(
            f"The defect would start on {defect.start}, but the games run from {scene.start} "
            f"to {last_day}. Choose a date in that range, or simulate more games."
        )
    if mechanism.needs_players > max(scene.table_sizes):
        raise InputError(
            f"The defect needs tables of at least {mechanism.needs_players} players, but the "
            f"largest has {max(scene.table_sizes)}. Seat more players."
        )
    if scene.committed and not (mechanism.commits or mechanism.deal is deal_soundly):
        raise InputError(
            "This defect deals in its own way, so its games cannot be committed. Leave out "
            "--commit, or plant altered-roll."
        )
    return replace(
        scene,
        committed=scene.committed or mechanism.commits,
        payers=scene.payers or mechanism.needs_payers,
        boards=1.0 if mechanism.needs_boards else scene.boards,
    )


def _play(
    rule: Rule, scene: Scene, batch: SimulatedBatch, defect: Defect | None, rng: np.random.Generator
) -> SimulatedBatch:
    sound: Callable[..., SimulatedBatch] = deal_soundly
    if scene.committed:
        from diceaudit.simulation.committing import deal_from_seeds as sound
    if defect is None:
        return end_games(rule, scene, sound(rule, batch, rng), rng)
    struck = rng.random(len(batch)) < defect.share
    if defect.start:
        struck &= batch.starts >= midnight(defect.start)
    parts = [] if struck.all() else [_play(rule, scene, batch.take(~struck), None, rng)]
    if struck.any():
        deal = sound if defect.mechanism.deal is deal_soundly else defect.mechanism.deal
        dealt = deal(rule, batch.take(struck), rng)
        parts.append(defect.mechanism.spoil_record(end_games(rule, scene, dealt, rng), rng))
    return merge(parts)
