"""A study small enough for tests, run once."""

from functools import cache

import numpy as np

from diceaudit.rolls.games import Game, to_table
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.store.connection import memory_store
from diceaudit.store.games import insert_games
from diceaudit.store.study import read_completed
from diceaudit.study.plan import StudyPlan
from diceaudit.study.request import named_rules
from diceaudit.study.run import run_study

MARKUP = "<script>alert(1)</script> $\\a$ #b]"
OWN = ["deck:draw=24", "counter:dice=d6", "flat", f"{MARKUP}=deck:draw=18"]
SWEEPS = {
    "draw": ("deck:draw={}", (1, 2, 24, 30, 36)),
    "two-copies": ("deck:copies=2,draw={}", (64,)),
    "lead": ("dueness:lead={}", (3, 10)),
}


@cache
def small_study(cores=1):
    with memory_store() as store:
        games = simulate_games(parse_rule("balanced"), 30, np.random.default_rng(0))
        insert_games(store, games, "balanced")
        counts = to_table([Game("counts", "test", [1, 1, 3, 20], ordered=False)])
        insert_games(store, counts, "independent:dice=d20", assumed=True)
        stored = read_completed(store)
    plan = StudyPlan(games=200, cores=cores)
    return run_study(named_rules(OWN), plan, max_guess_rate=0.19, stored=stored, sweeps=SWEEPS)
