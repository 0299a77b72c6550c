"""A player's other games: their rolls and their opponents' against the forecast."""

import numpy as np

from diceaudit.rules.no_sevens import SEVEN
from diceaudit.rules.totals import sides_of
from diceaudit.stats.odds.scores import Scores, at_least_once
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.pool import Mask, RollPool, tally
from diceaudit.tickets.model import Furthest, History, Side, Whose, WorstGame
from diceaudit.tickets.scan import GameScan

SIDES: tuple[Whose, ...] = ("mine", "others")


def player_history(
    pool: RollPool, picked: set[str], worst: ExaminedGame | None, searched: int, capped: bool
) -> History:
    """The games `picked` for how they looked are left out. `worst` is of `searched` games."""
    others = ~np.isin(pool.game_ids, list(picked))
    rolls = others[pool.game_of] & pool.scored
    scores = {whose: _scores(pool, whose, rolls) for whose in SIDES}
    every = {(whose, name): one for whose in SIDES for name, one in scores[whose].items()}
    tails = {key: _two_sided(one) for key, one in every.items()}
    # Cards go to both sides from the same roll, and a fault in them shows in no one's own rolls.
    limits = {key: one.limit for key, one in every.items() if key[1] != "cards"}
    furthest = None
    if tails:
        whose, name = min(tails, key=tails.__getitem__)
        furthest = Furthest(**dict(tally(every[whose, name])), whose=whose, measure=name)
    return History(
        games=int(others.sum()),
        capped=capped,
        games_with_boards=len(np.unique(pool.game_of[rolls & pool.seats("mine").any(axis=1)])),
        own=_side(scores["mine"]),
        opponents=_side(scores["others"]),
        worst=worst and _ranked(worst, searched),
        furthest=furthest,
        chance=at_least_once(min(tails.values()), len(tails)) if tails else 1.0,
        limit=min(1.0, len(limits) * min(limits.values())) if limits else 1.0,
    )


def _scores(pool: RollPool, whose: Whose, rolls: Mask) -> dict[str, Scores]:
    theirs, found = rolls & pool.side(whose), {}
    if theirs.any():
        found["high"] = pool.event(sides_of(pool.dice) > 0)[theirs]
        if pool.has_robber:
            found["sevens"] = pool.event(np.arange(len(pool.dice.totals)) == SEVEN)[theirs]
        seats = pool.seats(whose) & rolls[:, None]
        if seats.any():
            found["cards"] = pool.cards(seats)[np.asarray(seats.any(axis=1))]
    return found


def _side(scores: dict[str, Scores]) -> Side | None:
    if not scores:
        return None
    tallies = {name: tally(one) for name, one in scores.items()}
    return Side(
        rolls=tallies["high"].rolls,
        sevens=tallies.get("sevens"),
        high_rolls=tallies["high"],
        cards=tallies.get("cards"),
    )


def _two_sided(scores: Scores) -> float:
    spread = scores.spread
    return spread.as_rare(spread.tail(scores.observed, few=scores.observed < spread.mean))


def _ranked(worst: ExaminedGame, games: int) -> WorstGame:
    chance = GameScan(worst).overall.value
    return WorstGame(
        id=worst.record.game_id,
        day=worst.summary.day,
        chance=chance,
        among=games,
        chance_among=at_least_once(chance, games),
    )
