"""Catanatron's JSON output: one simulated game for each file, named only by the file."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from diceaudit.rolls.facts import PLAYED_BY
from diceaudit.rolls.games import Game
from diceaudit.rolls.positions import facts_where
from diceaudit.sources.contract import Hints, Reader, Reading, Source
from diceaudit.sources.formats import parsing

FORMAT = "catanatron"


def recognises(source: Source) -> bool:
    head = parsing.head_text(source)
    return head.lstrip().startswith("{") and (
        '"action_records"' in head or '"adjacent_tiles"' in head
    )


def read(source: Source, hints: Hints) -> Iterator[Reading]:
    with parsing.refusing_damage(source, "a Catanatron game"):
        try:
            reading = parsing.one_game(source, _game(source.name, parsing.whole_json(source)))
        except parsing.BadRollError as error:
            reading = Reading(set_aside=[error.set_aside(source.name)])
    yield reading


def _game(name: str, document: dict[str, Any]) -> Game:
    seats = parsing.seat_numbers(document["colors"])
    if "actions" in document and "action_records" not in document:
        records = [(action, None) for action in document["actions"]]
    else:
        records = document["action_records"]
    pairs, colours = [], []
    for number, ((colour, action, value), result) in enumerate(records, 1):
        if action == "ROLL":
            if value and result and value != result:
                raise parsing.BadRollError(f"action {number}", "The roll's two copies differ.")
            pairs.append(parsing.checked_faces(result or value, f"action {number}"))
            colours.append(colour)
    facts = []
    if "bot_colors" in document:
        bot = np.array([colour in document["bot_colors"] for colour in colours], np.bool_)
        facts = facts_where(PLAYED_BY, {"bot": bot, "person": ~bot})
    winner = seats.get(document.get("winning_color"), 0)
    return Game(
        name,
        FORMAT,
        **parsing.thrown(pairs),
        seats=[seats[colour] for colour in colours],
        named_after_file=True,
        mode="random",
        completed=bool(winner),
        takes_turns=document.get("state_index", len(records)) == len(records),
        players=len(seats),
        winner=winner,
        facts=facts,
    )


READER = Reader(FORMAT, recognises, read)
