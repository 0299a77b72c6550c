"""Records of sound dice, damaged as real exports are. Neither is made by the package's own code."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import pyarrow as pa

from diceaudit.rolls.games import Game, to_table

PAIRS = [(first, second) for first in range(1, 7) for second in range(1, 7)]
Played = list[tuple[int, int]]
Spoil = Callable[[Played, float, random.Random, str], Played]
"""From a game, the rate, the random numbers and the rule."""


def play(rule: str, rng: random.Random) -> Played:
    rolls = rng.randint(50, 90)
    if rule == "independent":
        return rng.choices(PAIRS, k=rolls)
    return [pair for _ in range(rolls // 24 + 1) for pair in rng.sample(PAIRS, 24)][:rolls]


def in_some_games(change: Callable[[Played, random.Random, str], Played]) -> Spoil:
    return lambda game, rate, rng, rule: change(game, rng, rule) if rng.random() < rate else game


def lost(game, rate, rng, rule):
    return [roll for roll in game if rng.random() >= rate]


def doubled(game, rate, rng, rule):
    return [roll for roll in game for _ in range(1 + (rng.random() < rate))]


def mistyped(game, rate, rng, rule):
    return [(rng.randint(1, 6), b) if rng.random() < rate else (a, b) for a, b in game]


def all_three(game, rate, rng, rule):
    for spoil in (mistyped, doubled, lost):
        game = spoil(game, rate, rng, rule)
    return game


def tied(game, rate, rng, rule):
    """Each roll shares the last one's time with that chance, and ties come in any order."""
    time, timed = 0, []
    for roll in game:
        time += rng.random() >= rate
        timed.append((time, rng.random(), roll))
    return [roll for *_, roll in sorted(timed)]


def restarted(game, rng, rule):
    return game[: rng.randrange(1, len(game))] + play(rule, rng)[: rng.randint(25, 50)]


def other_mode(game, rng, rule):
    return play("balanced" if rule == "independent" else "independent", rng)


SCRIPT = [(3, 3), (4, 4), (2, 3), (3, 4), (4, 5), (3, 3), (1, 3), (5, 5)]


@dataclass(frozen=True)
class Damaged:
    about: str
    spoil: Spoil
    light: float
    heavy: float
    undone_as: str | None = None
    """The kind that should be named with the cause `record`, where a reading can undo it."""

    def record(self, rule: str, games: int, rate: float, faces: bool, seed: object) -> pa.Table:
        """With no roll numbers, seats or roll times, which would give the damage away."""
        rng, start = random.Random(str(seed)), datetime(2026, 1, 1)
        played = [self.spoil(play(rule, rng), rate, rng, rule) for _ in range(games)]
        return to_table(
            Game(
                f"g{number}",
                "csv",
                [sum(pair) for pair in game],
                *(zip(*game, strict=True) if faces else ()),
                started_at=start + timedelta(days=10 * number / games),
            )
            for number, game in enumerate(played)
        )


def _by_game(about, change, light, heavy, undone_as=None) -> Damaged:
    return Damaged(about, in_some_games(change), light, heavy, undone_as)


DAMAGE = [
    _by_game("Reversed games", lambda game, *_: game[::-1], 0.05, 1, "reversed"),
    _by_game("Shuffled rows", lambda game, rng, _: rng.sample(game, len(game)), 0.05, 1),
    _by_game("Rows sorted by total", lambda game, *_: sorted(game, key=sum), 0.05, 1),
    Damaged("Ties in time", tied, 0.05, 0.5),
    _by_game(
        "Four opening rolls",
        lambda game, rng, _: rng.choices(PAIRS, k=4) + game,
        0.05,
        1,
        "opening-rolls",
    ),
    _by_game(
        "Sorted faces",
        lambda game, *_: [tuple(sorted(pair)) for pair in game],
        0.05,
        1,
        "sorted-dice",
    ),
    _by_game("Merged games", lambda game, rng, rule: game + play(rule, rng), 0.05, 1, "fresh-deck"),
    _by_game("A restart with a fresh deck", restarted, 0.02, 0.3),
    _by_game("Lost first rolls", lambda game, rng, _: game[rng.randint(1, 20) :], 0.05, 1),
    _by_game("Another mode", other_mode, 0.02, 0.3),
    _by_game("A scripted opening", lambda game, rng, rule: SCRIPT + game, 0.03, 0.3, "scripted"),
    Damaged("Lost rolls", lost, 0.001, 0.05),
    Damaged("Doubled rolls", doubled, 0.001, 0.05),
    Damaged("Mistyped rolls", mistyped, 0.001, 0.05),
    Damaged("Lost, doubled and mistyped", all_three, 0.001, 0.03),
]
