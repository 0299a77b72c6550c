"""Reads one file with the reader that recognises it."""

import gzip
from dataclasses import dataclass

import pyarrow as pa

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import from_table
from diceaudit.rules import parse_rule
from diceaudit.rules.replay import replay
from diceaudit.sources.contract import Hints, Source
from diceaudit.sources.formats import READERS


@dataclass
class Read:
    table: pa.Table
    games: list
    set_aside: list
    inspections: list
    notes: list

    @property
    def game(self):
        (game,) = self.games
        return game

    @property
    def failures(self):
        return [
            (item.check, failure.game_id, failure.place)
            for item in self.inspections
            for failure in item.failures
        ]

    def examined(self, check):
        return sum(item.examined for item in self.inspections if item.check == check)


def source_of(path):
    with path.open("rb") as file:
        return Source(path, path.name, path.stem, file.read(1 << 16))


def read(path, reader=None, threads=1):
    source = source_of(path)
    if reader is None:
        (reader,) = [reader for reader in READERS if reader.recognises(source)]
    readings = list(reader.read(source, Hints(threads=threads)))
    table = pa.concat_tables(reading.games for reading in readings)
    lists = (
        [item for reading in readings for item in getattr(reading, name)]
        for name in ("set_aside", "inspections", "notes")
    )
    return Read(table, list(from_table(table)), *lists)


def unpacked(path, folder):
    if path.suffix != ".gz":
        return path
    (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder / path.stem


def fact_values(game, name):
    """The fact's value on each roll, or None."""
    values = [None] * len(game.totals)
    for fact in game.facts:
        for roll in range(len(values)):
            if fact.name == name and (fact.rolls is None or fact.rolls[roll // 8] >> roll % 8 & 1):
                values[roll] = fact.value
    return values


def read_text(folder, text, reader=None):
    (folder / "game").write_text(text)
    return read(folder / "game", reader)


def statuses(table, rule):
    """What the rule makes of each roll."""
    return list(replay(parse_rule(rule), Rolls(table)).status)
