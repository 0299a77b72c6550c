"""Sound dice: how often the audit ever alarms, and what it says when games were lost."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from multiprocessing import get_context

import numpy as np

from benchmarks.sensitivity import awkward
from benchmarks.sensitivity.hostile import DAYS, GAMES, HostileTrial
from benchmarks.sensitivity.tables import markdown
from benchmarks.sensitivity.trial import Trial, runs
from diceaudit.simulation.scene import Scene
from diceaudit.verdict.cause.explain import explain_alarm

RULES = ("independent", "balanced", "catanova-balanced", "colonist-balanced")
LIFELIKE = Scene(table_sizes=(2, 3, 4), race=True, abandoned=0.03, drought_quits=0.3, times=False)
GROUPED = replace(LIFELIKE, irrelevant_groups=10, payers=True, boards=0.1, pool=100)

SOUND = [
    Trial(rule, 300, about="ten irrelevant groups, payers, boards", looks=100, scene=GROUPED)
    if rule == "balanced"
    else Trial(rule, 300, about="players only", looks=100, scene=LIFELIKE)
    for rule in RULES
]

AWKWARD = [
    Trial("balanced", 3000, about="Games of one to three rolls", scene=Scene(lengths=(1, 3))),
    Trial("independent", 3000, awkward.FIRST_SEVEN, "Games stop at the first seven"),
    Trial("colonist-balanced", 1000, awkward.FIRST_REPEAT, "Games stop at the first repeat"),
    Trial("catanova-balanced", 500, awkward.GAPS, "One roll in twenty is missing"),
    Trial("balanced", 500, "lost-start:gaps=shown", "The first ten rolls are missing"),
    Trial("colonist-balanced", 500, about="Totals only", scene=Scene(faces=False)),
    Trial(
        "balanced",
        500,
        awkward.RESIGNATIONS,
        "Whoever rolls the fourth seven resigns; table sizes unstated",
        scene=Scene(table_sizes=(2, 3, 4, 6), abandoned=0.3),
        overwrite={"players": 0},
    ),
    Trial(
        "independent",
        500,
        awkward.COUNTS_ONLY,
        "Counts by seat only",
        scene=Scene(faces=False, times=False),
        overwrite={"ordered": False, "takes_turns": False},
    ),
    Trial(
        "balanced",
        500,
        awkward.COUNTS_FROM_MIDWAY,
        "Counts only, from part-way through",
        scene=Scene(faces=False, times=False),
        overwrite={"ordered": False, "seats": None, "starts_midway": True},
    ),
    Trial(
        "balanced",
        500,
        about="48 players, all on one day",
        looks=1,
        scene=Scene(pool=48, payers=True, boards=0.2),
    ),
    Trial(
        "independent:dice=d20", 100, about="A d20, ten rolls a game", scene=Scene(lengths=(10, 10))
    ),
    Trial("deck:dice=d4", 500, about="A bag of four, where games often match by chance"),
]

HOSTILE = [
    HostileTrial(rule, GAMES, about="Times, endings and groups follow the dice", looks=DAYS)
    for rule in ("balanced", "independent")
]

LOST = [
    Trial(
        rule,
        games,
        about=f"{quits:.0%} leave",
        scene=Scene(race=True, drought_quits=quits, keep_drought_quits=False),
    )
    for rule in RULES[:2]
    for games, quits in ((2_500, 0.6), (20_000, 0.15))
]


def sound_table(scale: float) -> str:
    """Most of the whole benchmark's work, so it alone uses every core."""
    with get_context("spawn").Pool() as pool:
        return _alarm_table(["Rule", "Facts recorded"], SOUND, runs(500, scale), pool.map)


def awkward_table(scale: float) -> str:
    return _alarm_table(["Rule", "Records"], AWKWARD, runs(20, scale), map)


def hostile_table(scale: float) -> str:
    return _alarm_table(["Rule", "Records"], HOSTILE, runs(100, scale), map)


def lost_table(scale: float) -> str:
    rows = []
    for trial in LOST:
        cohorts = [trial.audit(run) for run in runs(5, scale)]
        alarms = [explain_alarm(one) for one in cohorts if one.verdict == "inconsistent"]
        lost = 1 - np.mean([one.count("games") for one in cohorts]) / trial.games
        either = sum(alarm.cause == "either" for alarm in alarms)
        named = sum(alarm.diagnosis.missing_games_could_explain for alarm in alarms)
        rows.append([f"`{trial.rule}`", f"{lost:.0%}", len(cohorts), len(alarms), either, named])
    header = ["Rule", "Games lost", "Histories", "Alarms", "`either`", "That name the loss"]
    return markdown(header, rows)


def _alarm_table(header: list[str], trials: Sequence[Trial], numbers: range, each: Callable) -> str:
    rows = []
    for trial in trials:
        counts = [trial.games, trial.looks, len(numbers), sum(each(trial.alarms, numbers))]
        rows.append([f"`{trial.rule}`", trial.label, *counts])
        print("Done:", *rows[-1], file=sys.stderr)
    return markdown([*header, "Games", "Looks", "Histories", "Ever alarmed"], rows)
