"""Whether tickets about a player are calibrated: `python -m benchmarks.ticket_histories`.

Each history is a run of sound games from the simulator, judged as `ticket --player` judges it.
Give a number of histories, and then names of `CASES`, to run only those.
"""

import sys
from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np
import pyarrow as pa

from diceaudit.config import Settings
from diceaudit.rolls.games import from_table, to_table
from diceaudit.rules import parse_rule, rule_name
from diceaudit.simulation.games import simulate_games
from diceaudit.simulation.scene import Scene
from diceaudit.stats.odds.layout import play_like
from diceaudit.tickets.claims.registry import parse_claim
from diceaudit.tickets.game import examined
from diceaudit.tickets.game.pool import RollPool
from diceaudit.tickets.scan import GameScan
from diceaudit.tickets.stored.choosing import PlayedGames
from diceaudit.tickets.stored.history import player_history
from diceaudit.tickets.subject import Subject
from diceaudit.tickets.verdict import ONE_IN_A_MILLION, RARE, player_chance

HISTORIES = 1_000
CASES = {
    # The rule, the games of a history, and the play. Races end sooner on good rolls.
    "catan": ("balanced", 20, Scene(boards=1, race=True)),
    "backgammon": ("backgammon", 30, Scene(table_sizes=(2,), lengths=(30, 60), race=True)),
    "d20": ("d20", 5, Scene(lengths=(100, 160))),
}
CLAIMS = ("count", "doubles", "versus", "opening", "trailing", "idle")


@cache
def sound_games(rule, layout, games):
    """The very games that each ticket would draw again from the same seed."""
    return play_like(rule, layout, games, np.random.default_rng([Settings().seed, layout.rolls, 1]))


def history_of(rule, games, scene, rng):
    def seated(game):
        ids = list(game.player_ids)
        ids[rng.integers(len(ids))] = "me"
        return replace(game, player_ids=ids)

    table = to_table(map(seated, from_table(simulate_games(rule, games, rng, scene=scene))))
    table = table.append_column("rule", pa.repeat(rule_name(rule), games))
    return table.append_column("rolls", pa.compute.binary_length(table["totals"]))


def judged(table):
    """By "overall" and by claim: the chance, and the least bound."""
    pool, played = RollPool.of_player(table, "me"), PlayedGames.of(table, "me", Settings().seed)
    subject = Subject.of_player(pool, played, None)
    worst = subject.game
    history = player_history(pool, {worst.record.game_id}, worst, len(played.games), False)
    limits = [history.limit, GameScan(worst).limit, GameScan(worst.table).limit]
    answers = {claim: subject.answer(parse_claim(claim)) for claim in CLAIMS}
    return {"overall": (player_chance(history), min(limits))} | {
        claim: (one.odds.value, one.limit or 1) for claim, one in answers.items() if one.odds
    }


def main():
    histories = int(sys.argv[1]) if sys.argv[1:] else HISTORIES
    print(f"The share of {histories:,} sound histories under 0.05.\n")
    print(f"| History | `overall_chance` | {' | '.join(CLAIMS)} | Escalated |")
    print("| --- " * (len(CLAIMS) + 3) + "|")
    for name in sys.argv[2:] or CASES:
        (text, games, scene), rng = CASES[name], np.random.default_rng(list(name.encode()))
        with mock.patch.object(examined, "play_like", lambda *given: sound_games(*given[:3])):
            found = [
                judged(history_of(parse_rule(text), games, scene, rng)) for _ in range(histories)
            ]
        sound_games.cache_clear()
        shares = [
            f"{np.mean(rare):.1%}"
            if (rare := [f[key][0] < RARE for f in found if key in f])
            else ""
            for key in ("overall", *CLAIMS)
        ]
        escalated = sum(min(limit for _, limit in f.values()) < ONE_IN_A_MILLION for f in found)
        print(f"| {games} games of `{text}` | {' | '.join(shares)} | {escalated} |", flush=True)


if __name__ == "__main__":
    main()
