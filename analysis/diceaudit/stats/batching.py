"""Cuts games into batches, and a very long game into pieces.

The rule's state carries over from piece to piece, so every total is forecast as it would be in one.
What a check looks back on, such as the last total, starts afresh, as it does after a gap. The cuts
are fixed in advance, so no bet is chosen by a later roll.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diceaudit.config import Settings
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.chosen import random_rolls
from diceaudit.rolls.games import pack
from diceaudit.rolls.long_games import is_unbroken, stretch
from diceaudit.rolls.mending import with_columns
from diceaudit.rules import Rule
from diceaudit.rules.own.rule import PythonRule
from diceaudit.rules.replay import fresh_bookmark
from diceaudit.stats.batch import USUAL, Batch, GamePiece

ROLLS_PER_BATCH = 32_000
ROLLS_PER_PIECE = 63_000
"""Most decks end there."""


def batches(
    games: pa.Table, rule: Rule, settings: Settings = USUAL, *, in_pieces: bool = False
) -> Iterator[Batch]:
    """The games in order of day, in batches that fit the processor's cache.

    A game's pieces must each be replayed once, in turn.
    """
    order = np.argsort(Rolls(games).days, kind="stable")
    games = (games.take(order) if len(games) > 1 else games).combine_chunks()
    lengths = pc.binary_length(games["totals"]).to_numpy().astype(np.int64)
    starts, long = np.cumsum(lengths) - lengths, np.flatnonzero(lengths > ROLLS_PER_PIECE)
    cuts = np.flatnonzero(np.diff(starts // ROLLS_PER_BATCH, prepend=-1))
    for start, end in pairwise(np.unique([*cuts, *long, *long + 1, len(games)]).tolist()):
        some = games.slice(start, end - start)
        if in_pieces and start in long and _can_be_cut(some, rule):
            yield from _pieces(some, int(lengths[start]), rule, settings)
        else:
            yield _batch(some, rule, settings)


def _batch(games: pa.Table, rule: Rule, settings: Settings) -> Batch:
    rolls = Rolls(games)
    days, game_days = np.unique(rolls.days, return_inverse=True)
    if rolls.has("chosen").any():
        return Batch(rule, Rolls(random_rolls(games)), game_days, days, settings, rolls)
    return Batch(rule, rolls, game_days, days, settings)


def _can_be_cut(game: pa.Table, rule: Rule) -> bool:
    """A rule in Python sees the whole past, and bare counts are held to a deck all at once."""
    ordered = game["ordered"][0].as_py() or (rule.memoryless and not rule.no_sevens)
    has_board = "positions" in game.column_names and not game["positions"].null_count
    return ordered and not (isinstance(rule, PythonRule) or has_board)


def _pieces(game: pa.Table, length: int, rule: Rule, settings: Settings) -> Iterator[Batch]:
    piece, chosen = GamePiece(True, False, is_unbroken(game), fresh_bookmark(rule), {}), 0
    for start in range(0, length, ROLLS_PER_PIECE):
        rolls = Rolls(stretch(game, start, start + ROLLS_PER_PIECE))
        games = rolls.games
        if chosen:
            games = with_columns(
                games,
                indexes=pack("indexes", rolls.indexes - chosen, rolls.offsets),
                skipped=pack("skipped", rolls.skipped + chosen, rolls.offsets),
            )
        chosen += int(rolls.chosen.sum())
        own = piece._replace(is_first=not start, is_last=start + ROLLS_PER_PIECE >= length)
        yield replace(_batch(games, rule, settings), piece=own)
