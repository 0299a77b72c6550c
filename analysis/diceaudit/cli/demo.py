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
    from diceaudit.cli.auditing import audit
    from diceaudit.pipeline.demo import demo_folder, stock_demo_store
    from diceaudit.pipeline.handover import Request
    from diceaudit.pipeline.lock import take_lock

    root = demo_folder(workdir)
    with take_lock(root) as lock:
        typer.echo("Simulating a season. These are not real games.")
        stock_demo_store(root)
        audit(root, Request(demo=True), lock, cores=None)
