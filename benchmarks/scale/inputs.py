"""Writes the benchmark's records: `python -m benchmarks.scale.inputs KIND COUNT PATH`."""

import gzip
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import orjson

from diceaudit.rules import parse_rule
from diceaudit.simulation.games import simulate_chunks
from diceaudit.simulation.scene import Scene
from diceaudit.sources.export import write_rolls
from tests.sources.formats.catanova_journal import moves, write_journal
from tests.sources.formats.samples import colonist_replay
from tests.sources.formats.table_game import play

START = date(2025, 1, 1)
REPLAY_BYTES = 560_000
"""The mean size of real Colonist replays, unpacked."""
DISTINCT_GAMES = 500
"""Playing a game with its board is slow, so the other formats repeat these under new ids."""


def year(games: int, path: Path) -> None:
    """Every column of the roll table, with a time for each roll and a player for each ten games."""
    _write(games, games, START, 1, path)


def extra(games: int, path: Path) -> None:
    """The 1% that follow a `year` of this many games."""
    _write(games // 100, games, START + timedelta(days=365), 2, path)


def _write(games: int, yearly: int, start: date, seed: int, path: Path) -> None:
    scene = Scene(start=start, games_a_day=-(-yearly // 365), pool=max(100, yearly // 10))
    rng = np.random.default_rng(seed)
    write_rolls(simulate_chunks(parse_rule("balanced"), games, rng, scene=scene), path)


def replays(games: int, folder: Path) -> None:
    """Each is brought to a real replay's size with moves that are not rolls."""
    folder.mkdir()
    texts = []
    for seed in range(min(games, DISTINCT_GAMES)):
        replay = colonist_replay(play(70, 4, seed, balanced=False), "GAME-ID")
        replay["data"]["gameSettings"]["diceSetting"] = 0
        history = replay["data"]["eventHistory"]
        missing = REPLAY_BYTES - len(orjson.dumps(replay))
        offers = [_offer(n) for n in range(missing // len(orjson.dumps(_offer(0))))]
        share = len(offers) // len(history["events"])
        history["events"] = [
            each
            for number, event in enumerate(history["events"])
            for each in (event, *offers[number * share : (number + 1) * share])
        ]
        texts.append(orjson.dumps(replay))
    for number in range(games):
        text = texts[number % len(texts)].replace(b"GAME-ID", b"%d" % number)
        (folder / f"{number}.json.gz").write_bytes(gzip.compress(text, 1))


def _offer(number: int) -> dict:
    offer = {
        "id": f"offer-{number:04}",
        "creator": number % 4 + 1,
        "offeredResources": [number % 5 + 1],
        "wantedResources": [number % 3 + 1, number % 4 + 1],
        "playerResponses": {"1": 0, "2": number % 3, "3": 2},
    }
    change = {"tradeState": {"activeOffers": {offer["id"]: offer}}}
    return {"input": {"deltaS": 0.5}, "stateChange": change}


def journal(games: int, path: Path) -> None:
    played = [moves(play(70, 4, seed)) for seed in range(min(games, DISTINCT_GAMES))]
    write_journal(path, ((f"room-{n}", [played[n % len(played)]]) for n in range(games)))


if __name__ == "__main__":
    kind, count, target = sys.argv[1:]
    writers = {"year": year, "extra": extra, "replays": replays, "journal": journal}
    draft = Path(target).with_stem("draft-" + Path(target).stem)
    writers[kind](int(count), draft)
    draft.rename(target)
