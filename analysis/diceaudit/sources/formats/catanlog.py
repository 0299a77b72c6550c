"""catanlog's `.catan` transcripts: a header, then a line for each move. Rolls are totals."""

import re
from collections.abc import Iterator

from diceaudit.rolls.games import Game
from diceaudit.sources.contract import Hints, Reader, Reading, Source
from diceaudit.sources.formats import parsing

FORMAT = "catanlog"

_VERSION = re.compile(r"\s*(catanlog|CatanGameRecord) v[0-9]")
_PLAYER = re.compile(r"name: (.{0,200}), color: (\w+), seat: ([0-9]{1,3})")


def recognises(source: Source) -> bool:
    return bool(_VERSION.match(parsing.head_text(source)))


def read(source: Source, hints: Hints) -> Iterator[Reading]:
    with parsing.refusing_damage(source, "a catanlog transcript"):
        try:
            reading = parsing.one_game(source, _game(source))
        except parsing.BadRollError as error:
            reading = Reading(set_aside=[error.set_aside(source.name)])
    yield reading


def _game(source: Source) -> Game:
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

    totals, rollers, numbers, winner = [], [], [], 0
    for number, line in lines:
        if _VERSION.match(line):
            raise ValueError(f"a second game starts on line {number}; keep one game in each file")
        colour, verb, value, *_ = [*line.split(), "", "", ""]
        if verb == "rolls":
            if colour not in seats:
                raise parsing.BadRollError(f"line {number}", f"No player is {colour!r:.40}.")
            totals.append(parsing.checked_total(value, f"line {number}"))
            rollers.append(seats[colour])
            numbers.append(number)
        elif verb == "wins":
            winner = seats.get(colour, 0)
    # A person types these, so a skipped turn says nothing about the dice: no `takes_turns`.
    return Game(
        source.name,
        FORMAT,
        totals,
        seats=rollers,
        lines=numbers,
        named_after_file=True,
        started_at=started_at and started_at.replace(microsecond=0),
        completed=bool(winner),
        players=len(seats),
        winner=winner,
        player_ids=[name or None for _, _, name in players],
    )


READER = Reader(FORMAT, recognises, read)
