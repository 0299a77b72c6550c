"""What verifying costs beyond its HMACs: `python -m benchmarks.proofs`.

The bare cost is one `hmac.digest` for each roll, on messages that are made beforehand. Verifying
is all that scoring adds for games with proofs, from the games table to the rows for the store.
Times are of the processor, and the least of five, taken in turn.
"""

import hmac
import time
from functools import partial

import numpy as np

from diceaudit.analyses.common.proofs import PROOF_SUMS, verify_games
from diceaudit.proofs.stream import SeedStream
from diceaudit.rolls.arrays import Rolls
from diceaudit.rolls.games import Game, to_table
from diceaudit.rolls.mending import without_faces
from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene

GAMES, BETS = 1000, 70_000
RULES = (
    "independent",
    "independent:dice=d20",
    "backgammon",
    "balanced",
    "catanova-balanced",
    "catanova-balanced:no_seven_rounds=2",
)


def committed(rule):
    rng, scene = np.random.default_rng(1), Scene(committed=True)
    return simulate_games(parse_rule(rule), GAMES, rng, scene=scene)


def bet_history():
    stream = SeedStream("server", "client")
    results = [stream.fractions(nonce, 0, 1, 10_001) + 1 for nonce in range(BETS)]
    seeds = {"server_seed": "server", "client_seed": "client", "scheme": "floats"}
    return to_table([Game("bets", "", [1] * BETS, results=results, nonces=range(BETS), **seeds)])


def bare(calls):
    for key, message in calls:
        hmac.digest(key, message, "sha256")


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(label, rule, games):
    seeds = games["server_seed"].to_pylist(), games["client_seed"].to_pylist()
    calls = [
        (server.encode(), f"{client}:{roll}:0".encode())
        for server, client, rolls in zip(*seeds, Rolls(games).lengths, strict=True)
        for roll in range(1, rolls + 1)
    ]

    def verify():
        found = verify_games(games, parse_rule(rule))
        assert sum(sums[PROOF_SUMS][:, 1].sum() for sums, _ in found) == len(games)

    times = [(seconds(partial(bare, calls)), seconds(verify)) for _ in range(5)]
    hmacs, verifying = np.min(times, axis=0) / len(calls) * 1e6
    print(f"| {label} | {hmacs:.2f} | {verifying:.2f} | {verifying / hmacs:.1f} |", flush=True)


if __name__ == "__main__":
    print("| Games | Bare HMAC, µs a roll | Verifying, µs a roll | Ratio |")
    print("| --- | --- | --- | --- |")
    for name in RULES:
        measure(f"`{name}`", name, committed(name))
    measure("`balanced`, totals only", "balanced", without_faces(committed("balanced")))
    measure("A bet history, `floats`", "d10001", bet_history())
