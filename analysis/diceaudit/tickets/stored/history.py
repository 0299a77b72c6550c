"""A player's other games: their rolls and their opponents' against the forecast."""

import numpy as np

from diceaudit.rules.no_sevens import SEVEN
from diceaudit.rules.totals import sides_of
from diceaudit.stats.odds.scores import at_least_once
from diceaudit.tickets.answer import Whose
from diceaudit.tickets.claims.summed import GLARING, Quantity, furthest_total
from diceaudit.tickets.game.examined import ExaminedGame
from diceaudit.tickets.game.pool import Mask, RollPool, tally
from diceaudit.tickets.model import Furthest, History, Side, WorstGame
from diceaudit.tickets.scan import GameScan

SIDES: tuple[Whose, ...] = ("mine", "others")


def player_history(
    pool: RollPool, picked: set[str], worst: ExaminedGame | None, searched: int, capped: bool
) -> History:
    """The games `picked` for how they looked are left out. `worst` is of `searched` games."""
    others = ~np.isin(pool.game_ids, list(picked))
    rolls = others[pool.game_of] & pool.scored
    quantities = {whose: _quantities(pool, whose, rolls) for whose in SIDES}
    every = [each for whose in SIDES for each in quantities[whose].values()]
    tails = [at_least_once(each.spread.mid_p(each.own.observed), each.choices) for each in every]
    # Both sides' cards come from the same rolls, so a fault in them is nobody's own.
    limits = [each.own.limit * each.choices if each.name != "cards" else 1 for each in every]
    furthest = None
    if every:
        far = every[min(range(len(every)), key=lambda n: (min(limits[n], GLARING), tails[n]))]
        total = far.picked.naming["total"] if far.picked else None
        figures = dict(tally(far.own, far.spread))
        furthest = Furthest(**figures, whose=far.whose, measure=far.name, total=total)
    return History(
        games=int(others.sum()),
        capped=capped,
        games_with_boards=len(np.unique(pool.game_of[rolls & pool.seats("mine").any(axis=1)])),
        own=_side(quantities["mine"]),
        opponents=_side(quantities["others"]),
        worst=worst and _ranked(worst, searched),
        furthest=furthest,
        chance=at_least_once(min(tails), len(tails)) if tails else 1.0,
        limit=min(1.0, len(limits) * min(limits)) if limits else 1.0,
    )


def _quantities(pool: RollPool, whose: Whose, rolls: Mask) -> dict[str, Quantity]:
    theirs, seats = rolls & pool.side(whose), pool.seats(whose) & rolls[:, None]
    if not theirs.any():
        return {}
    total = furthest_total(pool, theirs, pool.rule.on_target)
    spread, (repeats, follows) = pool.count_spread(total.mask, theirs), pool.repeats()
    found = [
        Quantity("high", whose, pool.event(sides_of(pool.dice) > 0), theirs),
        Quantity("total", whose, pool.event(total.mask), theirs, None, total, known_spread=spread),
        Quantity("repeats", whose, repeats, theirs & follows),
    ]
    if pool.has_robber:
        sevens = pool.event(np.arange(len(pool.dice.totals)) == SEVEN)
        found.append(Quantity("sevens", whose, sevens, theirs))
    if pool.has_faces.any():
        paired = theirs & pool.has_faces & ~pool.shared_openings
        found.append(Quantity("doubles", whose, pool.doubles(), paired))
    if seats.any():
        found.append(Quantity("cards", whose, pool.cards(seats), np.asarray(seats.any(axis=1))))
    return {each.name: each for each in found if each.rolls.any()}


def _side(quantities: dict[str, Quantity]) -> Side | None:
    if not quantities:
        return None
    tallies = {name: tally(each.own, each.spread) for name, each in quantities.items()}
    return Side(
        rolls=tallies["high"].rolls,
        sevens=tallies.get("sevens"),
        high_rolls=tallies["high"],
        cards=tallies.get("cards"),
    )


def _ranked(worst: ExaminedGame, games: int) -> WorstGame:
    chance = GameScan(worst).overall.value
    return WorstGame(
        id=worst.record.game_id,
        day=worst.summary.day,
        chance=chance,
        among=games,
        chance_among=at_least_once(chance, games),
    )
