"""A game that goes on from file to file, with nothing but the user's word to say so.

The length of each piece is remembered, so that one file can grow, be corrected or come late.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from diceaudit.rolls.games import UNKNOWN_SECOND, Game
from diceaudit.store.aligning import seated_as, shifted
from diceaudit.store.joining import column_of, indexes_of, join, only, richness
from diceaudit.store.joins import PIECE, Join


class Piece(NamedTuple):
    name: str
    game: Game


def cut(game: Game, joins: Sequence[Join]) -> list[Piece]:
    """The game's pieces, each numbered from 1; none if it was not made of pieces."""
    rows = [row for row in joins if row.how == PIECE]
    dated = all(row.started_at for row in rows)
    rows.sort(key=lambda row: (dated and row.started_at, _naturally(row.source or "")))
    pieces, indexes, before = [], indexes_of(game), 0
    for row in rows:
        own = only(game, (indexes > before) & (indexes <= before + (row.rolls or 0)))
        seconds = column_of(own, "seconds")
        known = (seconds != UNKNOWN_SECOND) & (own.seconds is not None)
        if row.started_at and game.started_at:
            seconds -= (row.started_at - game.started_at) // timedelta(seconds=1)
        own = replace(
            shifted(own, -before),
            started_at=row.started_at,
            seconds=np.where(known, seconds, UNKNOWN_SECOND) if known.any() else None,
            completed=game.completed,
        )
        pieces.append(Piece(row.source or "", own))
        before += row.rolls or 0
    return pieces


def end_to_end(pieces: Sequence[Piece]) -> tuple[Game, list[Join]]:
    """In order of their dates if all have one, and else of their files' names."""
    dated = all(piece.game.started_at for piece in pieces)
    pieces = sorted(pieces, key=lambda p: (dated and p.game.started_at, _naturally(p.name)))
    whole = pieces[0].game
    for _, game in pieces[1:]:
        later = seated_as(whole, shifted(game, int(indexes_of(whole)[-1])))
        whole = join(*sorted((whole, later), key=richness, reverse=True))
    rows = [
        Join(whole.game_id, PIECE, name, None, int(indexes_of(game)[-1]), game.started_at)
        for name, game in pieces
    ]
    return whole, rows


def _naturally(name: str) -> tuple[list[str | int], str]:
    """So that `session-10` comes after `session-9`."""
    parts = re.split("([0-9]+)", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name
