"""Times whole runs on ever longer chat logs: `python -m benchmarks.logs`."""

import json
import random
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.scale.__main__ import size
from benchmarks.scale.timing import Timing, timed

LENGTHS = (4_000, 40_000, 400_000)
"""In messages. The first is a little over the longest real sample."""
PER_SESSION = 200
THROWS = [(1, 20)] * 6 + [(2, 20), (2, 6), (8, 6), (1, 4), (1, 8), (1, 10), (1, 12), (1, 100)]


class Roll(NamedTuple):
    number: int
    who: str
    at: datetime
    sides: int
    faces: list[int]


def rolls(messages: int) -> Iterator[Roll]:
    rng = random.Random(messages)
    for number in range(messages):
        session, minute = divmod(number, PER_SESSION)
        count, sides = rng.choice(THROWS)
        at = datetime(2019, 1, 1, 18) + timedelta(session, minutes=minute)
        faces = [rng.randint(1, sides) for _ in range(count)]
        yield Roll(number, f"player{rng.randrange(6)}", at, sides, faces)


def roll20(roll: Roll) -> str:
    dice = "".join(
        f'<div class="diceroll d{roll.sides}"><div class="didroll">{face}</div></div>'
        for face in roll.faces
    )
    return (
        f'<div class="message rollresult" data-messageid="m{roll.number}">'
        f'<span class="tstamp">{roll.at:%B %d, %Y %I:%M%p}</span>'
        f'<span class="by">{roll.who}:</span>'
        f'<div class="formula">rolling {len(roll.faces)}d{roll.sides}</div>'
        f'<div class="formula formattedformula"><div class="dicegrouping">({dice})</div></div>'
        f'<div class="rolled">{sum(roll.faces)}</div></div>'
    )


def foundry(roll: Roll) -> str:
    results = [{"result": face, "active": True} for face in roll.faces]
    term = {"class": "Die", "number": len(results), "faces": roll.sides, "results": results}
    return json.dumps(
        {
            "_id": f"{roll.number:016}",
            "user": roll.who,
            "timestamp": int(roll.at.timestamp() * 1000),
            "speaker": {"alias": roll.who},
            "content": str(sum(roll.faces)),
            "rolls": [json.dumps({"class": "Roll", "terms": [term], "total": sum(roll.faces)})],
        }
    )


def run(path: Path, thrown: int) -> Timing:
    workdir = Path(tempfile.mkdtemp(dir=path.parent))
    timing = timed("-m", "diceaudit", "run", path, "--workdir", workdir)
    audited = json.loads((workdir / "reports/findings.json").read_text())["records"]["rolls"]
    if audited != thrown:
        sys.exit(f"{audited:,} dice were audited, not {thrown:,}.")
    return timing


def main() -> None:
    print("| Log | Messages | Dice | Size | Whole run | Peak memory |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, write in (("Roll20 page", roll20), ("Foundry database", foundry)):
            before = None
            for messages in LENGTHS:
                path = Path(scratch, f"{write.__name__}-{messages}")
                with path.open("w") as log:
                    log.writelines(f"{write(roll)}\n" for roll in rolls(messages))
                thrown = sum(len(roll.faces) for roll in rolls(messages))
                if before is None:
                    run(path, thrown)  # Numba compiles once for each installation.
                now = run(path, thrown)
                seconds, memory = f"{now.seconds:.0f} s", f"{now.megabytes:,.0f} MB"
                if before:
                    seconds += f", {now.seconds / before.seconds:.1f} ×"
                    memory += f", {now.megabytes / before.megabytes:.1f} ×"
                print(
                    f"| {name} | {messages:,} | {thrown:,} | {size(path)} | {seconds} | {memory} |"
                )
                before = now


if __name__ == "__main__":
    main()
