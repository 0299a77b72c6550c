"""Writes the benchmark's records: `python -m benchmarks.scale.inputs KIND COUNT SHAPE PATH`."""

import gzip
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import orjson
import pyarrow as pa

from benchmarks.scale.growing import grow_store
from benchmarks.scale.seasons import SEASONS
from diceaudit.sources.export import write_rolls
from tests.sources.formats.catanova_journal import moves, write_journal
from tests.sources.formats.samples import colonist_replay
from tests.sources.formats.table_game import play

NARROW_COLUMNS = "1-5,7,9"
"""Game, index, seat, two dice, rule and time. The wide table adds total, player and completed."""
REPLAY_BYTES = 560_000
"""The mean size of real Colonist replays, unpacked."""
DISTINCT_GAMES = 500
"""Playing a game with its board is slow, so the other formats repeat these under new ids."""


def _write(games: Iterable[pa.Table], shape: str, path: Path) -> None:
    wide = path.with_stem("wide-" + path.stem)
    write_rolls(games, wide)
    if shape == "narrow":
        with path.open("w") as narrow:
            subprocess.run(["cut", "-d,", f"-f{NARROW_COLUMNS}", wide], stdout=narrow, check=True)
    wide.unlink() if shape == "narrow" else wide.rename(path)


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
    kind, count, shape, target = sys.argv[1:]
    draft = Path(target).with_stem("draft-" + Path(target).stem)
    if kind in SEASONS:
        _write(SEASONS[kind](int(count)), shape, draft)
    elif kind == "store":
        grow_store(int(count), shape, draft)
    else:
        {"replays": replays, "journal": journal}[kind](int(count), draft)
    draft.rename(target)
