"""`diceaudit simulate`: write games from a rule, with or without a planted defect."""

import hashlib
import re
import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from diceaudit.cli.own_rules import RulesConfig
from diceaudit.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

USUAL_GAMES_A_DAY = 100
LONGEST_SEASON = 350


def simulate(
    rule: Annotated[
        str, typer.Option(metavar="RULE", help="The rule to play by. See `diceaudit rules`.")
    ],
    games: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="How many games.")],
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="The roll table: .csv, .parquet or .jsonl.")
    ],
    defect: Annotated[
        str | None, typer.Option(metavar="DEFECT", help="A fault to plant. See `diceaudit rules`.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Change it for other games.")] = 0,
    declare: Annotated[
        str | None,
        typer.Option(metavar="RULE", help="The rule that the file names, if another; or `none`."),
    ] = None,
    players: Annotated[
        str | None,
        typer.Option(
            metavar="N[-M]", help="Players at a table, or a range. 4, or 2 in backgammon."
        ),
    ] = None,
    rolls: Annotated[str, typer.Option(metavar="N[-M]", help="Rolls in a game.")] = "50-90",
    start: Annotated[str, typer.Option(metavar="DATE", help="The first day.")] = "2026-01-01",
    games_a_day: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="By default 100, or enough to fit in one year."),
    ] = None,
    commit: Annotated[
        bool, typer.Option("--commit", help="Deal from seeds, for `diceaudit verify`.")
    ] = False,
    _config: RulesConfig = None,
) -> None:
    """Write simulated games, to rehearse an audit or an alarm.

    Example: diceaudit simulate --rule balanced --games 200 --defect naive-shuffle --output a.csv
    """
    import numpy as np

    from diceaudit.rules import parse_rule, rule_name
    from diceaudit.rules.pairs import BackgammonDice
    from diceaudit.simulation.games import simulate_chunks
    from diceaudit.simulation.scene import Scene

    played = parse_rule(rule)
    declare = declare or rule
    mode = None if declare.strip().lower() == "none" else rule_name(parse_rule(declare))
    for_two = isinstance(played.dice, BackgammonDice)
    players = players or ("2" if for_two else "4")
    fewest, most = _span("--players", players)
    if for_two and (fewest, most) != (2, 2):
        raise InputError(f"Backgammon is for two players, not {players}.")
    scene = Scene(
        table_sizes=tuple(range(fewest, most + 1)),
        lengths=_span("--rolls", rolls),
        start=_day(start),
        games_a_day=games_a_day or max(USUAL_GAMES_A_DAY, -(-games // LONGEST_SEASON)),
        committed=commit,
    )
    # Files made in different ways must share neither ids nor rolls, or they would pass for twins.
    arguments = (seed, rule_name(played), mode, defect, games, players, rolls, start, games_a_day)
    key = repr(arguments) + " committed" * commit
    rng = np.random.default_rng(int.from_bytes(hashlib.sha256(key.encode()).digest()))
    chunks = simulate_chunks(played, games, rng, scene=scene, defect=defect, mode=mode)
    written = _write(chunks, games, output)
    print(
        f"Wrote {written:,} simulated game{'s' * (written != 1)} to {output}, dated {scene.start} "
        f"to {scene.last_day(games)} and declaring {mode or 'no rule'}.",
        file=sys.stderr,
    )


def _span(option: str, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", text.strip())
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise InputError(f"{option} {text!r} must be a number, or a rising range such as 2-4.")
    return int(match[1]), int(match[2] or match[1])


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f"--start {text!r} must be a date written YYYY-MM-DD.") from None


def _write(chunks: Iterator["pa.Table"], games: int, output: Path) -> int:
    """Write beside `output` and then move, so that a stopped run leaves no half of a file."""
    from rich.console import Console
    from rich.progress import Progress

    from diceaudit.sources.export import SUFFIXES, write_rolls

    if output.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell how to write {output}. End it in {', '.join(SUFFIXES)}.")
    console, written = Console(stderr=True), 0
    progress = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = progress.add_task("Simulating", total=games)

    def counted() -> Iterator["pa.Table"]:
        nonlocal written
        for chunk in chunks:
            yield chunk
            written += len(chunk)
            progress.update(task, completed=written)

    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with progress, TemporaryDirectory(prefix=".simulate-", dir=output.parent) as folder:
            write_rolls(counted(), Path(folder, output.name))
            Path(folder, output.name).replace(output)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror or error}.") from error
    return written
