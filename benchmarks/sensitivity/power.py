"""Planted defects: how many games the audit needs, beside the best and the usual test."""

from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.sensitivity import yardsticks
from benchmarks.sensitivity.tables import games, markdown
from benchmarks.sensitivity.targets import HEADLINE, PLANTED, UNLISTED, Target
from benchmarks.sensitivity.trial import alarmed_families, games_to_alarm, runs
from diceaudit.rolls.arrays import Rolls
from diceaudit.rules import parse_rule

HEADER = ["Defect", "Rule", "Audit", "Limit", "Chi-square", "First to alarm", "Expected family"]
BLOCKS = 40
"""The yardsticks read about this many times the games that they turn out to need."""
YARDSTICK_GAMES = (400, 2_400, 12_000, 120_000)
MOST_HEADLINE_GAMES, MOST_GAMES = YARDSTICK_GAMES[-1], YARDSTICK_GAMES[-2]
"""Chi-square is given up on if it sees nothing in this many."""


def headline_table(scale: float) -> str:
    rows = [[*_row(one, runs(41, scale), MOST_HEADLINE_GAMES), one.aim] for one in HEADLINE]
    return markdown([*HEADER, "Aim"], rows)


def planted_table(scale: float) -> str:
    return markdown(HEADER, [_row(target, runs(11, scale), MOST_GAMES) for target in PLANTED])


def unlisted_table(scale: float) -> str:
    return markdown(HEADER, [_row(target, runs(7, scale), MOST_GAMES) for target in UNLISTED])


def _row(target: Target, numbers: range, most_games: int) -> list[object]:
    trial, waits, firsts, right = target.trial, [], Counter(), 0
    for run in numbers:
        cohort = trial.audit(run)
        waits.append(games_to_alarm(cohort))
        if cohort.alarm_row is not None:
            firsts[alarmed_families(cohort, slice(cohort.alarm_row + 1))[0]] += 1
            right += target.family in alarmed_families(cohort)
    limit, chi_square = _yardsticks(target, most_games)
    tried = most_games // yardsticks.FEWEST_BLOCKS
    return [
        trial.label,
        f"`{trial.rule}`",
        games(np.quantile(waits, 0.5, method="higher"), trial.games),
        games(limit, tried) if target.ratios else "",
        games(float(f"{chi_square:.2g}"), tried),
        firsts.most_common(1)[0][0] if firsts else "",
        f"{target.family}, {right} of {firsts.total()}" if target.family else "",
    ]


def _yardsticks(target: Target, most_games: int) -> tuple[float, float]:
    rule = parse_rule(target.trial.rule)
    for size in YARDSTICK_GAMES:
        long = replace(target.trial, games=size, looks=None)
        rolls = Rolls(long.history(run=10**6))
        limit = yardsticks.limit(target.ratios, rule, rolls) if target.ratios else 0
        chi_square = yardsticks.pooled_chi_square(rule, yardsticks.totals_by_game(rule, rolls))
        blind = np.isinf(chi_square) and size >= most_games
        if BLOCKS * max(limit, 0 if blind else chi_square) <= size:
            break
    return limit, chi_square
