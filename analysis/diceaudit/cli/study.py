"""`diceaudit study`."""

import os
from pathlib import Path
from typing import Annotated

import typer

MOST_GAMES = 50_000  # Every game stays in memory: about a gigabyte at this size.


def study(
    workdir: Annotated[
        Path, typer.Option(metavar="DIR", help="Holds reports/, and the store if there is one.")
    ] = Path(),
    rule: Annotated[
        list[str] | None,
        typer.Option(
            "--rule",
            metavar="RULE",
            help="A rule to add, such as deck:draw=18, or with a name: mine=deck:draw=18. "
            "Repeatable.",
        ),
    ] = None,
    max_guess_rate: Annotated[
        str | None,
        typer.Option(
            metavar="RATE",
            help="Find the smoothest rule that a player can guess no better than this: 0.2 or 20%.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Fixes every simulation.")] = 2024,
    games: Annotated[
        int,
        typer.Option(min=100, max=MOST_GAMES, metavar="N", help="Games for each of ten seeds."),
    ] = 10_000,
    cores: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="All by default. The results do not depend on it."),
    ] = None,
) -> None:
    """Compare dice rules: how smooth each is, and how easy to guess.

    Writes reports/study.html, .pdf and .json.
    """
    from rich.console import Console

    from diceaudit.study.request import named_rules, parse_guess_limit

    rules = named_rules(rule or ())
    limit = None if max_guess_rate is None else parse_guess_limit(max_guess_rate)

    with Console(stderr=True).status("Starting") as status:
        from diceaudit.study.files import write_study
        from diceaudit.study.plan import StudyPlan
        from diceaudit.study.report.document import study_text

        plan = StudyPlan(seed=seed, games=games, cores=cores or os.cpu_count() or 1)
        results, paths = write_study(workdir, rules, plan, limit, status.update)
    print(study_text(results), "", *paths, sep="\n")
