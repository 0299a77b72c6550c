"""Finds a table's main dice, its one verdict, and what more sessions would settle."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from duckdb import DuckDBPyConnection
from scipy.special import softmax

from diceaudit.analyses.averages.findings import regular_rolls
from diceaudit.analyses.suspects.power import bettor, rolls_to_name
from diceaudit.config import Settings
from diceaudit.rolls.sessions import session_of
from diceaudit.rules.base import Floats
from diceaudit.verdict.campaign.model import Campaign, OpenQuestion
from diceaudit.verdict.campaign.passing import rolls_to_pass
from diceaudit.verdict.cohorts import JudgedCohort, cohorts_under
from diceaudit.verdict.model import Cohort

LOAD = 1.5
"""The weight of each of the top quarter of a loaded die's results."""
_DECIDING = {"d20": 4, "d100": 3}
"""Dice of damage come by the handful, so each of these counts as several."""


def find_campaign(
    connection: DuckDBPyConnection, settings: Settings, cohorts: Sequence[Cohort]
) -> Campaign | None:
    """`cohorts` has the gravest first."""
    if not (kinds := [each for each in cohorts if each.seatless]):
        return None
    main = max(kinds, key=lambda each: each.rolls * _DECIDING.get(each.dice, 1))
    data = next(d for d in cohorts_under(connection, main.rule, settings) if d.label == main.label)
    dice = {each.rule: each.dice for each in kinds}
    games = connection.execute(
        "SELECT game_id, rule, hand_kept FROM games WHERE list_contains(?, rule)", [list(dice)]
    ).fetchall()
    still_open = [] if main.cause or main.record.remnant else list(_still_open(data, main))
    players = [player for each in kinds for player in each.suspects.players]
    players += [str(each.about) for each in still_open if each.question == "lead"]
    # The d6s of damage soon pass, and that must not clear a d20 which has hardly been thrown.
    verdict = kinds[0].verdict if kinds[0].cause else main.verdict
    withheld = verdict == "consistent" and any(each.record.remnant for each in kinds)
    return Campaign(
        verdict="insufficient" if withheld else verdict,
        cause=kinds[0].cause,
        sessions=len({session_of(game, dice[rule]) for game, rule, _ in games}),
        rolls=sum(each.rolls for each in kinds),
        main=main.label,
        hand_kept=any(hand_kept for _, _, hand_kept in games),
        names={player: data.player_names.get(player, player) for player in players},
        still_open=still_open,
    )


def _still_open(data: JudgedCohort, main: Cohort) -> Iterator[OpenQuestion]:
    pace = main.rolls / main.games
    passed = main.verdict == "consistent"
    if not passed and (more := rolls_to_pass(data.totals.hits, data.rule.target, data.alpha)):
        yield OpenQuestion(question="verdict", **_needs(more, pace))
    yield from _about_players(data, main)
    faults = [(each.more_games, each.fault) for each in main.exclusions if each.more_games]
    if faults and passed:
        sessions, fault = min(faults)
        yield OpenQuestion(question="fault", about=fault, **_needs(sessions * pace, pace))


def _about_players(data: JudgedCohort, main: Cohort) -> Iterator[OpenQuestion]:
    if not main.averages or not (contest := main.averages.luckiest_player):
        return
    dice, target = data.rule.dice, data.rule.target
    if (furthest := contest.furthest).unusual:
        who, average = bettor(data, furthest.of.id), furthest.of.average.observed
        if more := rolls_to_name(data, who, _leaning(dice.values, target, average), who.counts):
            needs = _needs(more, who.counts.sum() / who.sessions)
            yield OpenQuestion(question="lead", about=furthest.of.id, **needs)

    least = regular_rolls(main.averages.players)
    regulars = [one for one in main.averages.players if one.rolls >= least]
    who = bettor(data, regulars[len(regulars) // 2].id)
    first = min(int((np.cumsum(target) - target / 2 < 0.75 - 1e-9).sum()), len(target) - 1)
    loaded = target * np.where(np.arange(len(target)) >= first, LOAD, 1)
    needed = rolls_to_name(data, who, loaded / loaded.sum(), np.zeros(len(target)))
    if needed and needed > who.counts.sum():
        top = " to ".join(dict.fromkeys([dice.names[first], dice.names[-1]]))
        needs = _needs(needed - who.counts.sum(), who.counts.sum() / who.sessions)
        yield OpenQuestion(question="loaded", about=top, **needs)


def _leaning(values: Floats, target: Floats, average: float) -> Floats:
    """The chances nearest to the rule's that have this average."""
    scaled = (values - average) / np.ptp(values)

    def tilted(tilt: float) -> Floats:
        return np.asarray(softmax(np.log(target) + tilt * scaled))

    def gap(tilt: float) -> float:
        return float(tilted(tilt) @ scaled)

    from scipy.optimize import brentq  # Slow to import, and few records are campaigns.

    steepest = 50 * np.sign(-gap(0))  # An average at an end of the range has no finite tilt.
    return tilted(brentq(gap, 0, steepest) if gap(0) * gap(steepest) < 0 else steepest)


def _needs(rolls: float, pace: float) -> dict[str, int]:
    return {"more_rolls": math.ceil(rolls), "more_sessions": math.ceil(rolls / pace - 1e-9)}
