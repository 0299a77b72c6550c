"""Fingerprints of stretches of rolls, by which twin games find each other.

Every run of `span` rolls is hashed, and the least hash of each `WINDOW` neighbours is kept, so two
games that share `span + WINDOW - 1` rolls always share a key. Openings are always kept.

Where two dice are thrown one by one, a run may start at either die. Twice the runs in a window of
twice the width keep that promise for streams that are out of step, with hardly more keys.
"""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from diceaudit.rules import Rule
from diceaudit.rules.base import Bytes
from diceaudit.rules.engine import Integers
from diceaudit.rules.pairs import UNORDERED, pair_ways
from diceaudit.rules.replay import Replay
from diceaudit.stats.batch import Batch
from diceaudit.stats.sums import Whole

KEY_BITS = 41
"""Enough that chance matches stay in the hundreds among a million games."""
WINDOW = 12
LONGEST_INDEXED, STRIDE = 1_000_000, 8
"""In a longer game, only every so many rolls can start a match. That is within the `WINDOW`."""
Symbols = NDArray[np.int16]
_PAIRS, _UNORDERED = 1000, 2000
_BASE, _MIXER = 0x1E3779B97F4A7C15, 0x2545F4914F6CDD1D
STRETCH_KEYS = pa.schema(
    [("game_id", pa.string()), ("day", pa.int32()), ("keys", pa.list_(pa.int64()))]
)


class Match(NamedTuple):
    """Ranks in the later and the earlier game where a shared stretch starts, and its length."""

    start: int
    earlier_start: int
    length: int
    out_of_step: bool = False
    """The stretch starts at the earlier roll's second die, so that the dice pair up differently."""


def span(rule: Rule, faces: bool, unordered: bool = False) -> int:
    """How many rolls go into one key."""
    agree = rule.target**2 / (rule.dice.ways if faces and rule.dice.is_plain else 1)
    if faces and unordered:
        agree = (agree / rule.dice.ways)[rule.dice.pair_outcomes]
        agree *= pair_ways(rule.dice)[UNORDERED] ** 2
    return math.ceil(KEY_BITS / -math.log2(agree.sum()))


def can_slip(rule: Rule) -> bool:
    """Whether a stream can be out of step by one die. A rule with memory draws whole rolls."""
    return rule.memoryless and rule.dice.has_pairs


def symbols(replay: Replay) -> Symbols:
    """Pairs where there are faces, else totals, in ranges that do not overlap."""
    pairs = replay.pairs + (
        np.where(replay.unordered, _UNORDERED, _PAIRS) if replay.kinds.any() else _PAIRS
    )
    return np.where(replay.pairs >= 0, pairs, replay.outcomes + 1).astype(np.int16)


def slipped(pairs: Symbols, sides: int) -> Symbols:
    """From one game's symbols with faces: each second die, paired with the next first die."""
    first, second = np.divmod(pairs - _PAIRS, sides)
    return np.asarray(second[:-1] * sides + first[1:] + _PAIRS)


def tally_stretches(batch: Batch) -> dict[str, pa.Table]:
    rule, rolls = batch.rule, batch.rolls
    faces = rolls.has("die1") & rule.dice.has_pairs
    spans = np.where(faces, span(rule, True), span(rule, False))
    if (unordered := batch.replay.unordered).any():
        games = rolls.game_of[unordered]
        spans[games], faces[games] = span(rule, True, unordered=True), False
    spans *= rolls.per_game("ordered")
    dealt, offsets = symbols(batch.replay), rolls.offsets
    keys, ends = _keys(dealt, rolls.die1, rolls.die2, offsets, spans, faces & can_slip(rule))
    if piece := batch.piece:
        keys = piece.so_far["keys"] = np.concatenate([piece.so_far.get("keys", keys[:0]), keys])
        if not piece.is_last:
            return {}
        ends[1] = len(keys)
    columns = [rolls.games["game_id"], rolls.days, pa.ListArray.from_arrays(ends, keys.copy())]
    return {"stretch_keys": pa.table(columns, schema=STRETCH_KEYS)}


def longest_match(rule: Rule, later: Symbols, earlier: Symbols | None) -> Match | None:
    """The longest stretch of symbols that `later` shares with `earlier`, or with its own past."""
    itself, source = earlier is None, later if earlier is None else earlier
    faces = bool(min(later[0], source[0]) >= _PAIRS)
    unordered = bool(max(later[0], source[0]) >= _UNORDERED)
    how = span(rule, faces, unordered), itself, STRIDE if len(source) > LONGEST_INDEXED else 1
    match = Match(*_longest_match(later, source, *how))
    if faces and not unordered and can_slip(rule):
        other = Match(*_longest_match(later, slipped(source, rule.dice.sides), *how))
        if other.length > match.length:
            match = other._replace(out_of_step=True)
    return match if match.length else None


@njit(cache=True, nogil=True)
def _hashes(symbols: Integers, span: int) -> Whole:
    hashes = np.empty(max(0, len(symbols) - span + 1), np.int64)
    rolling, leaving = 0, 1
    for roll in range(len(symbols)):
        rolling = rolling * _BASE + symbols[roll]
        if roll < span:
            leaving *= _BASE
        else:
            rolling -= symbols[roll - span] * leaving
        if roll >= span - 1:
            hashes[roll - span + 1] = (rolling ^ (rolling >> 29)) * _MIXER
    return hashes


@njit(cache=True, nogil=True)
def _keys(
    symbols: Symbols,
    die1: Bytes,
    die2: Bytes,
    offsets: Whole,
    spans: Whole,
    by_die: NDArray[np.bool_],
) -> tuple[Whole, NDArray[np.int32]]:
    keys, ends = np.empty(2 * len(symbols), np.int64), np.empty(len(offsets), np.int32)
    count = ends[0] = 0
    for game in range(len(spans)):
        if spans[game]:
            first, stream, steps = offsets[game], symbols[offsets[game] : offsets[game + 1]], 1
            if by_die[game]:
                stream, steps = np.empty(2 * len(stream), np.int16), 2
                for roll in range(len(stream) // 2):
                    stream[2 * roll], stream[2 * roll + 1] = die1[first + roll], die2[first + roll]
            hashes, window = _hashes(stream, steps * spans[game]), steps * (WINDOW - 1) + 1
            kept, least = np.empty(len(hashes), np.bool_), -1
            for start in range(len(hashes)):
                kept[start] = start < steps or hashes[start] == hashes[0]
            for end in range(window - 1, len(hashes)):
                if least <= end - window:
                    least = end - window + 1
                    for other in range(least, end + 1):
                        least = other if hashes[other] < hashes[least] else least
                elif hashes[end] < hashes[least]:
                    least = end
                kept[least] = True
            for start in range(len(hashes)):
                keys[count] = hashes[start]
                count += kept[start]
        ends[game + 1] = count
    return keys[:count], ends


@njit(cache=True, nogil=True)
def _longest_match(
    later: Symbols, earlier: Symbols, span: int, itself: bool, stride: int
) -> tuple[int, int, int]:
    known = _hashes(earlier, span)[::stride].copy()
    order = np.argsort(known, kind="mergesort")
    known, sought = known[order], _hashes(later, span)
    best, start = (0, 0, 0), 0
    while start < len(sought):
        found, length = np.searchsorted(known, sought[start]), 0
        if found < len(known) and known[found] == sought[start]:
            source, back = order[found] * stride, 0
            if not itself or source < start:
                room = min(len(later) - start, len(earlier) - source)
                while length < room and later[start + length] == earlier[source + length]:
                    length += 1
                room = min(stride - 1, start, source)
                while back < room and later[start - back - 1] == earlier[source - back - 1]:
                    back += 1
                if length >= span and length + back > best[2]:
                    best = (start - back, source - back, length + back)
        start += max(1, length - span)
    return best
