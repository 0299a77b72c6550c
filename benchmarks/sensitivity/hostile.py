"""Sound dice, where all else that the guarantee allows to follow the dice does so.

The rolls so far decide when a game ends, how long its players idle, and whether they stay.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from benchmarks.sensitivity.trial import Trial
from diceaudit.rolls.games import UNKNOWN_SECOND, Fact, Game, from_table, to_table
from diceaudit.rolls.positions import facts_where
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene


class Ending(NamedTuple):
    """So many games end when `total` has come `times` times, or else at the `longest`."""

    games: int
    total: int
    times: int
    longest: int


ENDINGS = (
    Ending(120, 7, 1, 60),
    Ending(60, 6, 10, 150),
    Ending(18, 2, 4, 400),
    Ending(300, 12, 20, 1500),
    Ending(2, 12, 135, 5000),
)
GAMES, DAYS, SHORTEST = sum(ending.games for ending in ENDINGS), 20, 5
FIRST_DAY = datetime(2026, 1, 1)
TICK = 5
"""The clock's step in seconds. Games start on the hour, so many roll together."""


@dataclass(frozen=True)
class HostileTrial(Trial):
    def history(self, run: int) -> pa.Table:
        rng = np.random.default_rng([zlib.crc32(f"{self.rule} hostile".encode()), run])
        games = [game for ending in ENDINGS for game in _ended(self.rule, ending, rng)]
        return to_table(_played([games[row] for row in rng.permutation(GAMES)], rng))


def _ended(rule: str, ending: Ending, rng: np.random.Generator) -> Iterator[Game]:
    scene = Scene(table_sizes=(2, 3, 4), lengths=(ending.longest,) * 2, times=False)
    for game in from_table(simulate_games(parse_rule(rule), ending.games, rng, scene=scene)):
        before = (np.cumsum(np.equal(game.totals, ending.total)) < ending.times).sum()
        names = ("totals", "die1", "die2", "seats")
        yield replace(
            game, **{name: getattr(game, name)[: max(SHORTEST, before + 1)] for name in names}
        )


def _played(games: list[Game], rng: np.random.Generator) -> Iterator[Game]:
    """A room, and its players, stay for another game only after one that opened on a seven."""
    room = 0
    for number, game in enumerate(games):
        day, totals = number * DAYS // GAMES, np.asarray(game.totals)
        last = np.append(0, totals[:-1])
        waits = rng.exponential(np.where(last == 7, 15, 3)) + 150 * (last == 2)
        seconds = np.minimum((waits.cumsum() - waits[0]) // TICK * TICK, UNKNOWN_SECOND)
        mood = facts_where("mood", {"robbed": last == 7, "pleased": np.isin(last, (6, 8))})
        yield replace(
            game,
            game_id=f"game-{number:03}",
            started_at=FIRST_DAY + timedelta(day, hours=16 + number * DAYS % GAMES * 8 // GAMES),
            seconds=seconds if seconds.any() else None,
            players=0,
            player_ids=["host", *(f"guest-{room}-{seat}" for seat in range(1, game.players))],
            facts=[Fact("room", str(room)), Fact("release", str(day // 3)), *mood],
        )
        room += totals[0] != 7
