"""The event die of Cities & Knights, which is stored beside each game as a series of its own."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.chosen import unmarked
from diceaudit.rolls.games import pack
from diceaudit.rolls.mending import rearranged, with_columns, without_faces
from diceaudit.rolls.values import BAD, is_missing
from diceaudit.rules import parse_rule

RULE = "independent:dice=d{ship/ship/ship/blue/green/yellow}"
SUFFIX = "/event-die"
"""Follows the game's id in that of its series."""
IS_SERIES = f"ends_with(game_id, '{SUFFIX}')"
"""In SQL."""

_SPELLINGS = {
    "ship": "ships s barbarian barbarians barb barbs boat pirate pirates black schiff barbaren "
    "schwarz bateau navire barbare barbares barco bárbaros nave schip ⛵ 🚢",
    "blue": "b politics political blau politik bleu politique azul política blu blauw",
    "green": "g science grün gruen wissenschaft vert verde ciencia groen",
    "yellow": "y trade commerce gold gelb handel jaune amarillo comercio giallo geel",
}
FACES = tuple(_SPELLINGS)
_FACE_OF = {word: face for face, words in _SPELLINGS.items() for word in (face, *words.split())}
_BESIDE = {"gate", "city", "castle", "stadttor", "tor", "event", "die"}


def plainly(rule: str) -> str:
    """A rule's name, for a reader."""
    return "the event die" if rule == RULE else rule


def face_named(cell: str) -> str | None:
    """The face in a cell such as `Barbarians` or `blue gate (politics)`."""
    words = set(re.findall(r"[^\W_]+|[⛵🚢?]", cell[:60].lower())) - _BESIDE
    faces = {_FACE_OF.get(word) for word in words}
    return faces.pop() if len(faces) == 1 else None


def result_in(cell: str) -> int:
    """0 for a blank, or `BAD`."""
    if is_missing(cell):
        return 0
    return parse_rule(RULE).dice.place_of(face_named(cell) or "") or BAD


def series_of(games: pa.Table, results: NDArray[np.integer]) -> pa.Table:
    """For the games that record it. It is thrown even when the other dice are chosen."""
    rolls, none = Rolls(games), pa.nulls(len(games), pa.binary())
    thrown = with_columns(
        without_faces(unmarked(games)),
        game_id=pc.binary_join_element_wise(games["game_id"], SUFFIX, ""),
        mode=pa.repeat(RULE, len(games)),
        totals=pack("totals", parse_rule(RULE).dice.totals_of(results), rolls.offsets),
        results=pack("results", results, rolls.offsets),
        positions=none,
        nonces=none,
        **dict.fromkeys(("takes_turns", "sorted_dice"), pa.repeat(False, len(games))),
    )
    kept = np.flatnonzero(results > 0)
    series = rearranged(Rolls(thrown), kept, rolls.indexes[kept].astype(np.int64))
    return series.filter(Rolls(series).lengths > 0)


def without_series(games: pa.Table) -> pa.Table:
    """Just the games that were played, as a count of them needs."""
    series = pc.ends_with(games["game_id"], SUFFIX)
    return games.filter(pc.invert(series)) if pc.any(series).as_py() else games
