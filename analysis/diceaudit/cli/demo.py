"""`diceaudit demo`."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    workdir: Annotated[
        Path,
        typer.Option("--workdir", metavar="DIR", help="Where to work. Real data is left alone."),
    ] = Path("demo"),
) -> None:
    """Audit a simulated season, with one sound rule and one quietly faulty one."""
    from diceaudit import api
    from diceaudit.cli.auditing import tell
    from diceaudit.cli.status_line import status_line

    typer.echo("Simulating a season. These are not real games.")
    with status_line() as show:
        outcome = api.demo(workdir, show)
    tell(outcome)
