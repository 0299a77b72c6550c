"""Who rolls: each group's effects, plain and adjusted, and the scan of players."""

import numpy as np

from diceaudit.findings.audit.case import Case
from diceaudit.findings.audit.checks import LOG_10
from diceaudit.findings.audit.model_evidence import Interval
from diceaudit.findings.audit.model_fairness import AdjustedEffect, Groups, Roller, TestedFact
from diceaudit.findings.audit.rates import rates
from diceaudit.inference.adjusted import adjusted_odds
from diceaudit.inference.checks.groups import Subjects
from diceaudit.inference.evidence import Weighed
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.facts import WORTH_TESTING, facts_by_roll
from diceaudit.rolls.side_facts import with_side_facts
from diceaudit.rules.replay import SCORED, replay
from diceaudit.sources.side_table import read_side_table
from diceaudit.stats.batch import to_units
from diceaudit.stats.sums import UNIT
from diceaudit.store.subjects import sample_with_facts
from diceaudit.tallies.groups import high_chances
from diceaudit.tallies.seats import SEVEN

LISTED_PLAYERS = 5
ADJUSTED_ROLLS = 300_000


def build_groups(case: Case) -> Groups | None:
    rollers = case.rollers
    if not rollers.facts and not rollers.player_count:
        return None
    tested = [
        TestedFact(
            name=fact,
            rolls=rolls,
            values=values,
            values_tested=sum(group.fact == fact for group in rollers.groups),
        )
        for fact, values, rolls in rollers.facts
        if fact not in rollers.refused
    ]
    names = [fact.name for fact in tested]
    effects = _rollers(case, rollers.group_sums, [group[:2] for group in rollers.groups])
    players = _rollers(case, rollers.player_sums, [(None, one.player) for one in rollers.players])
    players.sort(key=lambda one: (one.log10_needed - one.log10_evidence, one.value))
    adjusted, games = _adjusted(case, names) if names else ([], 0)
    known = {name.lower() for name in names} | set(
        () if case.rule.dice.has_robber else WORTH_TESTING
    )
    return Groups(
        tested=tested,
        refused=rollers.refused,
        lacking=[meaning for name, meaning in WORTH_TESTING.items() if name not in known],
        effects=effects,
        adjusted=adjusted,
        adjusted_games=games,
        players_scanned=rollers.player_count,
        players=[one for place, one in enumerate(players) if place < LISTED_PLAYERS or one.alarm],
    )


def _rollers(case: Case, subjects: Subjects, names: list[tuple[str | None, str]]) -> list[Roller]:
    if not names:
        return []
    leading: dict[str, Weighed] = {}
    for each in case.evidence.checks:
        if each.family == "groups":
            leading.setdefault(subjects.key_of(each.id), each)
    labels = [value if fact is None else f"{fact}: {value}" for fact, value in names]
    sevens, high = (rates(labels, c.pooled(), case.alpha) for c in (subjects.sevens, subjects.high))
    return [
        Roller(
            fact=fact,
            value=value,
            rolls=sevens[row].trials,
            sevens=sevens[row] if case.rule.dice.has_robber else None,
            high=high[row],
            strongest=check.label,
            log10_evidence=check.log_peak / LOG_10,
            log10_needed=-np.log10(case.alpha * check.weight),
            alarm=case.alarms(check),
        )
        for row, ((fact, value), key) in enumerate(zip(names, subjects.keys, strict=True))
        if (check := leading.get(key))
    ]


def _adjusted(case: Case, names: list[str]) -> tuple[list[AdjustedEffect], int]:
    side = read_side_table(case.settings.side_table)
    wanted = -(-ADJUSTED_ROLLS * case.count("games") // case.count("recorded"))
    games = with_side_facts(sample_with_facts(case.games, wanted, recorded_only=not side), side)
    rolls = Rolls(games.combine_chunks())
    followed = replay(case.rule, rolls)
    facts = sorted((one for one in facts_by_roll(rolls) if one.name in names), key=lambda f: f.name)
    scored, side_of = followed.status == SCORED, 2 * followed.outcomes - (len(case.rule.target) - 1)
    high = high_chances(to_units(followed.chances)) / UNIT
    events = {"high against low": (scored & (side_of != 0), side_of > 0, high)}
    if case.rule.dice.has_robber:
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
        for odds in adjusted_odds(facts, *by_roll, case.alpha)
    ]
    return effects, len(games)
