"""Games that should not be in the record: second copies, and games that follow a script."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from diceaudit.analyses.twins.findings import Twin
from diceaudit.verdict.cause import kinds
from diceaudit.verdict.cause.kinds import Kind
from diceaudit.verdict.cause.sample import DamageSample, Mask

OPENINGS = (2, 3, 4, 6, 8, 12, 24, 48)
BEYOND_CHANCE = 14.0
"""In nats. Every opening of several lengths is looked at, so it is well over 1/alpha."""
COMMON_OPENING = np.log(0.002)
"""Leaving out the games with a likelier opening than this would itself bias the rest."""
MOST_COPIES, FEWEST_SCRIPTED, MOST_SCRIPTED = 3, 3, 0.5
FEWEST_OTHERS = 10
"""Without so many ordinary games beside them, games that never differ share a seed."""
AGREEING = 0.8


class Strays(NamedTuple):
    kind: Kind
    games: Mask


def find_strays(sample: DamageSample, twins: Sequence[Twin]) -> Strays | None:
    groups = max((_opening_alike(sample, rolls) for rolls in OPENINGS), key=lambda one: one[0])[1]
    return _copies(sample, groups) or _scripted(sample, groups) or _repeated(sample, twins)


def _opening_alike(sample: DamageSample, rolls: int) -> tuple[float, list[list[int]]]:
    """The groups of games that share so many first rolls beyond chance, and how far beyond."""
    games = np.flatnonzero((sample.rolls.lengths >= rolls) & sample.rolls.whole)
    places = sample.rolls.offsets[games, None] + np.arange(rolls)
    alike: dict[bytes, list[int]] = defaultdict(list)
    for row, cards in enumerate(sample.cards[places]):
        alike[cards.tobytes()].append(row)
    groups, surprise = [], 0.0
    for rows in alike.values():
        if len(rows) > 1:
            chance, size = np.log(sample.fair[places[rows[0]]]).sum(), len(rows)
            nats = gammaln(size + 1) - size * np.log(len(games)) - (size - 1) * chance
            if nats > BEYOND_CHANCE and chance < COMMON_OPENING:
                groups.append(games[rows].tolist())
                surprise += nats
    return surprise, groups


def _copies(sample: DamageSample, groups: list[list[int]]) -> Strays | None:
    found, proven = np.zeros(len(sample.games), np.bool_), 0
    small = [sorted(group, key=lambda game: -sample.rolls.lengths[game]) for group in groups]
    small = [group for group in small if len(group) <= MOST_COPIES]
    rows = [game for group in small for game in group]
    columns = ["totals", "die1", "seats", "seconds", "started_at", "player_ids", "completed"]
    chosen = sample.games.select(columns).take(np.array(rows, np.int64))
    records = dict(zip(rows, chosen.to_pylist(), strict=True))
    for first, *others in small:
        for other in others:
            if _is_copy(records[other], records[first]):
                found[other] = True
                proven += _timed(records[other], records[first])
    if not found.any():
        return None
    return Strays(kinds.COPIES if proven == found.sum() else kinds.COPIES_OR_SEEDS, found)


def _timed(*records: dict[str, Any]) -> bool:
    return all(record["seconds"] and record["started_at"] for record in records)


def _is_copy(short: dict[str, Any], long: dict[str, Any]) -> bool:
    """Nothing that both record tells them apart, though one may have been saved before its end."""
    both = [name for name in long if short[name] and long[name]]
    return (
        all(long[name].startswith(short[name]) for name in both if isinstance(long[name], bytes))
        and all(long[name] == short[name] for name in ("started_at", "player_ids") if name in both)
        and (short["totals"] == long["totals"] or not short["completed"] or _timed(short, long))
    )


def _scripted(sample: DamageSample, groups: list[list[int]]) -> Strays | None:
    groups = [group for group in groups if len(group) >= FEWEST_SCRIPTED]
    found = np.zeros(len(sample.games), np.bool_)
    found[[game for group in groups for game in group]] = True
    if not 0 < found.mean() <= MOST_SCRIPTED:
        return None
    rolls = sample.rolls
    members = np.array(max(groups, key=len))
    for shared in range(rolls.lengths[members].max()):
        members = members[rolls.lengths[members] > shared]
        cards = Counter(sample.cards[rolls.offsets[members] + shared].tolist())
        if len(members) >= FEWEST_SCRIPTED and max(cards.values()) < AGREEING * len(members):
            # Games that part ways at the first reshuffle began with a deck that was not shuffled.
            return None if shared == sample.rule.shared_draw else Strays(kinds.SCRIPTED, found)
    return Strays(kinds.SCRIPTED_OR_SEEDS, found) if (~found).sum() >= FEWEST_OTHERS else None


def _repeated(sample: DamageSample, twins: Sequence[Twin]) -> Strays | None:
    """Without times, rows exported twice look like a game that starts its stream again."""
    draw = sample.rule.shared_draw
    lags = {
        one.game_id: one.roll - one.earlier_roll
        for one in twins
        if one.game_id == one.earlier_game_id and not one.out_of_step
    }
    if draw and not any(lag % draw for lag in lags.values()):
        return None  # Whole decks come again: they were not shuffled.
    found = np.isin(sample.rolls.per_game("game_id"), list(lags)) & ~sample.rolls.has("seconds")
    return Strays(kinds.COPIES_OR_SEEDS, found) if found.any() else None
