"""Who rolls: each group's effects, plain and adjusted, and the scan of players."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from diceaudit.analyses.common.cohort import CohortData, once_a_cohort
from diceaudit.analyses.common.findings import Interval, Rate, rates
from diceaudit.analyses.common.subjects import Subjects, chosen_groups
from diceaudit.analyses.common.tables import RATIO, ratio_cells, result_table
from diceaudit.analyses.groups.adjusted import adjusted_odds
from diceaudit.analyses.groups.players import chosen_players
from diceaudit.analyses.groups.tally import high_chances
from diceaudit.finding import Finding
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.chosen import random_rolls
from diceaudit.rolls.facts import WORTH_TESTING, facts_by_roll
from diceaudit.rolls.games import GAMES
from diceaudit.rolls.long_games import shortened
from diceaudit.rolls.side_facts import with_side_facts
from diceaudit.rules.replay import SCORED, replay
from diceaudit.rules.totals import sides_of
from diceaudit.sources.side_table import read_side_table
from diceaudit.stats.batch import SEVEN, to_units
from diceaudit.stats.evidence import LOG_10, Weighed
from diceaudit.stats.sums import UNIT
from diceaudit.store.cohort import CohortGames

LISTED_PLAYERS = 5
ADJUSTED_ROLLS = 300_000


class TestedFact(Finding):
    name: str
    rolls: int
    values: int
    values_tested: int


class SubjectEffect(Finding):
    """The rolls of one group, or of one player."""

    fact: str | None
    """None for a player."""
    value: str
    rolls: int
    sevens: Rate | None
    high: Rate
    """Among the totals that are high or low."""
    strongest: str
    """The label of its leading check."""
    log10_evidence: float
    log10_needed: float
    """For that check to raise an alarm, allowing for the number of groups or players."""
    alarm: bool


class AdjustedEffect(Finding):
    event: str
    fact: str
    value: str
    against: str | None
    """None for the rolls that have no value of this fact, or a rare one."""
    odds_ratio: Interval
    """Valid for one planned look only."""


class Groups(Finding):
    tested: list[TestedFact]
    refused: list[str]
    """Facts that are settled after the roll."""
    lacking: list[str]
    """Facts worth testing that the records do not give."""
    effects: list[SubjectEffect]
    adjusted: list[AdjustedEffect]
    adjusted_games: int
    players_scanned: int
    players: list[SubjectEffect]
    """Those who come nearest to an alarm."""


class GroupFindings(Finding):
    groups: Groups | None = None


def find_groups(data: CohortData) -> GroupFindings:
    return GroupFindings(groups=_groups(data))


def _groups(data: CohortData) -> Groups | None:
    choice, scanned = chosen_groups(data), chosen_players(data).scanned
    if not choice.facts and not scanned:
        return None
    tested = [
        TestedFact(
            name=fact,
            rolls=rolls,
            values=values,
            values_tested=sum(group.fact == fact for group in choice.groups),
        )
        for fact, values, rolls in choice.facts
        if fact not in choice.refused
    ]
    names = [fact.name for fact in tested]
    effects = _effects(data, choice.subjects, [*choice.groups])
    players = _player_effects(data)
    adjusted, games = _adjusted(data, names) if names else ([], 0)
    known = {name.lower() for name in names} | set(() if data.has_robber else WORTH_TESTING)
    return Groups(
        tested=tested,
        refused=choice.refused,
        lacking=[meaning for name, meaning in WORTH_TESTING.items() if name not in known],
        effects=effects,
        adjusted=adjusted,
        adjusted_games=games,
        players_scanned=scanned,
        players=[one for place, one in enumerate(players) if place < LISTED_PLAYERS or one.alarm],
    )


@once_a_cohort
def _player_effects(data: CohortData) -> list[SubjectEffect]:
    """Nearest to an alarm first."""
    choice = chosen_players(data)
    effects = _effects(data, choice.subjects, [(None, one) for one in choice.players])
    return sorted(effects, key=lambda one: (one.log10_needed - one.log10_evidence, one.value))


def _effects(
    data: CohortData, subjects: Subjects, names: list[tuple[str | None, str]]
) -> list[SubjectEffect]:
    if not names:
        return []
    leading: dict[str, Weighed] = {}
    for each in data.evidence.checks:
        if each.family == "groups" and each.subject:
            leading.setdefault(each.subject, each)
    labels = [value if fact is None else f"{fact}: {value}" for fact, value in names]
    sevens, high = (rates(labels, c.pooled(), data.alpha) for c in (subjects.sevens, subjects.high))
    return [
        SubjectEffect(
            fact=fact,
            value=value,
            rolls=sevens[row].trials,
            sevens=sevens[row] if data.rule.dice.has_robber else None,
            high=high[row],
            strongest=check.label,
            log10_evidence=check.log_peak / LOG_10,
            log10_needed=-np.log10(data.alpha * check.weight),
            alarm=data.alarms(check),
        )
        for row, ((fact, value), key) in enumerate(zip(names, subjects.keys, strict=True))
        if (check := leading.get(key))
    ]


def _adjusted(data: CohortData, names: list[str]) -> tuple[list[AdjustedEffect], int]:
    side = read_side_table(data.settings.side_table)
    wanted = -(-ADJUSTED_ROLLS * data.count("games") // data.count("recorded"))
    games = with_side_facts(_sample_with_facts(data.games, wanted, recorded_only=not side), side)
    rolls = Rolls(games.combine_chunks())
    followed = replay(data.rule, rolls)
    facts = sorted((one for one in facts_by_roll(rolls) if one.name in names), key=lambda f: f.name)
    sides = sides_of(data.rule.dice)
    scored, side_of = followed.status == SCORED, sides[followed.outcomes]
    high = high_chances(to_units(followed.chances), sides) / UNIT
    events = {"high against low": (scored & (side_of != 0), side_of > 0, high)}
    if data.rule.dice.has_robber:
        sevens = scored, followed.outcomes == SEVEN, followed.chances[:, SEVEN]
        events = {"sevens": sevens, **events}
    effects = [
        AdjustedEffect(
            event=event,
            fact=odds.fact,
            value=odds.value,
            against=odds.against,
            odds_ratio=Interval(estimate=odds.estimate, low=odds.low, high=odds.high),
        )
        for event, by_roll in events.items()
        for odds in adjusted_odds(facts, *by_roll, data.alpha)
    ]
    return effects, len(games)


def _sample_with_facts(cohort: CohortGames, games: int, *, recorded_only: bool) -> pa.Table:
    """Games chosen by a hash of the id, with their players and facts."""
    columns = ", ".join(
        name if name != "positions" else "NULL::BLOB AS positions" for name in GAMES.names
    )
    chosen = f"""
        SELECT game_id FROM games WHERE {{cohort}} {"AND facts IS NOT NULL" * recorded_only}
        ORDER BY md5(game_id) LIMIT $games"""
    sample = cohort.whole_games(f"game_id IN ({chosen})", "game_id", columns, games=games)
    return random_rolls(shortened(sample))


def groups_unavailable(data: CohortData) -> dict[str, str]:
    if not data.has_robber or chosen_groups(data).facts:
        return {}
    return {
        "Effects of who rolls": "The records give no facts about the roller, such as paid, bot or "
        "guest. To test one, add a column such as group_paid."
    }


_EFFECT: dict[str, Any] = {
    "rolls": int,
    **{
        f"{event}_{name}": float
        for event in ("sevens", "high")
        for name in ("observed", "expected", *RATIO)
    },
    "log10_evidence": float,
    "log10_needed": float,
    "alarm": bool,
}


def _effect_cells(one: SubjectEffect) -> list[Any]:
    cells: list[Any] = [one.rolls]
    for rate in (one.sevens, one.high):
        cells += [rate.observed, rate.expected, *ratio_cells(rate.ratio)] if rate else [None] * 5
    return [*cells, one.log10_evidence, one.log10_needed, one.alarm]


@result_table(fact=str, value=str, **_EFFECT)
def group_effects(data: CohortData, found: GroupFindings) -> list[tuple[Any, ...]]:
    effects = found.groups.effects if found.groups else []
    return [(one.fact, one.value, *_effect_cells(one)) for one in effects]


@result_table(player_id=str, **_EFFECT)
def player_effects(data: CohortData, found: GroupFindings) -> list[tuple[Any, ...]]:
    return [(one.value, *_effect_cells(one)) for one in _player_effects(data)]


@result_table(event=str, fact=str, value=str, against=str, games=int, **RATIO)
def adjusted_effects(data: CohortData, found: GroupFindings) -> Iterator[tuple[Any, ...]]:
    """Odds ratios, from a sample of so many `games`."""
    if groups := found.groups:
        for one in groups.adjusted:
            compared = one.event, one.fact, one.value, one.against
            yield *compared, groups.adjusted_games, *ratio_cells(one.odds_ratio)
