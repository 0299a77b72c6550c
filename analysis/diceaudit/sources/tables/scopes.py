"""Columns, such as a server's, within which a game's id is unique."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa

from diceaudit.errors import InputError
from diceaudit.rolls import dates
from diceaudit.rolls.conventions import SHORT_GAME
from diceaudit.rolls.values import is_missing, whole
from diceaudit.sources.column_names import column_option
from diceaudit.sources.tables.raw import RawTable

_SURE_GAME = 2 * SHORT_GAME
_FEWEST_IDS = 3

Sample = Mapping[str, Sequence[str]]
Rows = list[int]


def which_scope(raw: RawTable, game: str, scope: str) -> InputError:
    """Asked, as joining the two columns unbidden would rename games that are already stored."""
    return raw.ask(
        f"more than one {scope!r} has rolls under the same {game!r}",
        ("If each numbers its own games", column_option("game_id", f"{scope}+{game}")),
        ("If games move between them", column_option("game_id", game)),
    )


def scope_by_values(known: Sample, others: Sample) -> str:
    """The header among `others`, if any, that cuts ids into whole games, whatever it is called.

    `known` holds the first cells of each role. A phase of play, or a release, also changes under
    one id, but the game then runs on through the change.
    """
    by_id: defaultdict[str, Rows] = defaultdict(list)
    for row, game in enumerate(known["game_id"]):
        by_id[game].append(row)
    long = [rows for game, rows in by_id.items() if game and len(rows) >= 2 * _SURE_GAME]
    for header, cells in others.items() if len(long) >= _FEWEST_IDS else ():
        parted = [(rows, parts) for rows in long if len(parts := _parts(rows, cells)) > 1]
        several = sum(_are_games(rows, parts, known) for rows, parts in parted)
        if several >= max(_FEWEST_IDS, len(parted) / 2):
            return header
    return ""


def _parts(rows: Rows, cells: Sequence[str]) -> list[Rows]:
    parts: defaultdict[str, Rows] = defaultdict(list)
    for row in rows:
        parts[cells[row]].append(row)
    return [part for cell, part in parts.items() if not is_missing(cell)]


def _are_games(rows: Rows, parts: list[Rows], known: Sample) -> bool:
    if sorted(map(len, parts))[-2] < _SURE_GAME or len(rows) < SHORT_GAME * len(parts):
        return False
    in_blocks = all(one[-1] < other[0] for one, other in pairwise(parts))
    if index := known.get("roll_index"):
        # In blocks, an index that starts again parts the games unasked.
        within = sum(len({index[row] for row in part}) for part in parts)
        shared = len({index[row] for row in rows}) < 0.8 * within
        if shared or min(whole(index[row]) for row in rows) in (0, 1):
            return shared and not in_blocks and within >= 0.95 * len(rows)
    who = next((known[r] for r in ("seat", "player_id", "player_name") if r in known), None)
    if not in_blocks:
        return bool(who and _take_turns(parts, who) and not _take_turns([rows], who))
    if times := known.get("rolled_at"):
        return _at_once(parts, times)
    return not (who and _take_turns([rows], who, slips=0))


def _take_turns(runs: list[Rows], who: Sequence[str], slips: float = 0.05) -> bool:
    """Whether, in each run, there are several players, and each has one who comes next."""
    for rows in runs:
        steps = sorted(pairwise(who[row] for row in rows))
        usual: dict[str, int] = {}
        for (player, following), times in groupby(steps):
            usual[player] = max(usual.get(player, 0), len(list(times)) * (player != following))
        if sum(usual.values()) < (1 - slips) * len(steps):
            return False
    return True


def _at_once(parts: list[Rows], times: Sequence[str]) -> bool:
    """Whether the parts overlap in time. A pause between them is a break, and asked about so."""
    cells = ([times[row] for row in part] for part in parts)
    read = [
        dates.read_times(pa.array(own, pa.string()), lambda _: dates.DAY_FIRST) for own in cells
    ]
    spans = sorted((np.min(own), np.max(own)) for own in read)
    return any(dates.BAD_TIME < start < end for (_, end), (start, _) in pairwise(spans))
