"""catanlog's `.catan` transcripts: a header, then a line for each move. Rolls are totals."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from diceaudit.rolls.games import Game
from diceaudit.rolls.remarks import Remarks
from diceaudit.sources.contract import Hints, Reader, Reading, Source
from diceaudit.sources.formats import parsing

FORMAT = "catanlog"

_VERSION = re.compile(r"\s*(catanlog|CatanGameRecord) v[0-9]")
_PLAYER = re.compile(r"name: (.{0,200}), color: (\w+), seat: ([0-9]{1,3})")


class _Roll(NamedTuple):
    total: int
    seat: int
    line: int
    after_end: bool
    """The log ended the turn before it."""


def recognises(source: Source) -> bool:
    return bool(_VERSION.match(parsing.head_text(source)))


def read(source: Source, hints: Hints) -> Iterator[Reading]:
    with parsing.refusing_damage(source, "a catanlog transcript"):
        try:
            reading = _reading(source)
        except parsing.BadRollError as error:
            reading = Reading(set_aside=[error.set_aside(source.name)])
    yield reading


def _reading(source: Source) -> Reading:
    lines = parsing.numbered_lines(source)
    players, started_at = [], None
    for _, line in lines:
        if line.strip() == "...CATAN!":
            break
        if line.startswith("timestamp:"):
            started_at = parsing.utc_time(line.removeprefix("timestamp:").strip())
        elif player := _PLAYER.match(line.strip()):
            players.append((int(player[3]), player[2], player[1]))
    else:
        raise ValueError("its header does not end in ...CATAN!")
    players.sort()
    seats = parsing.seat_numbers([colour for _, colour, _ in players])

    rolls: list[_Roll] = []
    winner, undone = 0, Remarks()
    ends: list[int] = []  # The seats that have ended a turn since the last roll.
    for number, line in lines:
        if _VERSION.match(line):
            raise ValueError(f"a second game starts on line {number}; keep one game in each file")
        colour, verb, value, *_ = [*line.split(), "", "", ""]
        if verb == "rolls":
            if colour not in seats:
                raise parsing.BadRollError(f"line {number}", f"No player is {colour!r:.40}.")
            for _ in range(_taken_back(rolls, ends, seats[colour], len(seats))):
                undone.add(
                    "Left out as undone, since the turn was rolled again", [rolls.pop().line]
                )
            total = parsing.checked_total(value, f"line {number}")
            rolls.append(_Roll(total, seats[colour], number, bool(ends)))
            ends = []
        elif (verb, value) == ("ends", "turn"):
            ends.append(seats.get(colour, 0))
        elif verb == "wins":
            winner = seats.get(colour, 0)
    # A person types these, so a skipped turn says nothing about the dice: no `takes_turns`.
    game = Game(
        source.name,
        FORMAT,
        [roll.total for roll in rolls],
        seats=[roll.seat for roll in rolls],
        lines=[roll.line for roll in rolls],
        named_after_file=True,
        started_at=started_at and started_at.replace(microsecond=0),
        completed=bool(winner),
        players=len(seats),
        winner=winner,
        player_ids=[name or None for _, _, name in players],
    )
    return parsing.one_game(source, game, notes=undone.sentences())


def _taken_back(rolls: list[_Roll], ends: list[int], seat: int, players: int) -> int:
    """How many rolls a roll by `seat` shows to have been undone: catanlog only appends."""
    if rolls and rolls[-1].seat == seat and players > 1:
        return int(set(ends) <= {seat})
    # The next player had rolled already, and never ended that turn.
    back = len(rolls) > 1 and rolls[-2].seat == seat and rolls[-1].after_end and not ends
    return 2 * (back and players > 2)


READER = Reader(FORMAT, recognises, read)
