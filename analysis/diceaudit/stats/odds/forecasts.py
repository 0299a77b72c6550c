"""What a rule forecast at each point of one game, including the roll still to come."""

from dataclasses import replace

import numpy as np

from diceaudit.errors import InputError
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import Rule, rule_name
from diceaudit.rules.replay import IMPOSSIBLE, Replay, replay
from diceaudit.sources.pasted import Pasted, parse_rolls


def pasted_game(pasted: Pasted, players: int | None) -> Game:
    """With `players`, seats roll in turn from seat 1; without, nobody's seat is known."""
    die1, die2 = zip(*pasted.pairs, strict=True) if pasted.pairs else (None, None)
    seats = np.arange(len(pasted.totals)) % players + 1 if players else None
    return Game("", "pasted", pasted.totals, die1, die2, seats, players=players or 0)


def replay_and_next(rule: Rule, game: Game) -> Replay:
    """The game's replay, with one more entry: a stand-in whose `chances` are the next roll's."""

    def extended(name: str, value: int) -> list[int] | None:
        values = getattr(game, name)
        return None if values is None else [*values, value]

    longer = replace(
        game,
        totals=[*game.totals, rule.dice.lowest],
        die1=extended("die1", 1),
        die2=extended("die2", 1),
        seats=extended("seats", _next_seat(game)),
        indexes=extended("indexes", 0 if game.indexes is None else int(game.indexes[-1]) + 1),
        seconds=None,
        lines=None,
    )
    return replay(rule, Rolls(to_table([longer])))


def chances_after(rule: Rule, after: str, players: int) -> dict[int, float]:
    game = pasted_game(parse_rolls(after, rule.dice), players)
    followed = replay_and_next(rule, game)
    for roll in np.flatnonzero(followed.status[:-1] == IMPOSSIBLE).tolist():
        raise InputError(
            f"Under {rule_name(rule)}, roll {roll + 1} (a total of {game.totals[roll]}) cannot "
            "follow the rolls before it, so there are no odds for what comes next. Give every roll "
            "from the start of the game, and check the rule."
        )
    return dict(zip(rule.dice.totals, followed.chances[-1].tolist(), strict=True))


def _next_seat(game: Game) -> int:
    """Whoever followed the last roller before; in the first round, the next seat."""
    seats = [] if game.seats is None else [int(seat) for seat in game.seats]
    if not seats:
        return 1
    for earlier in range(len(seats) - 2, -1, -1):
        if seats[earlier] == seats[-1]:
            return seats[earlier + 1]
    return seats[-1] % max(game.players, *seats, 1) + 1
