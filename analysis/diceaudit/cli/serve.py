"""`diceaudit serve`: the support desk."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from diceaudit.cli.record_options import ConfigOption

SHORT_TOKEN = 16


def serve(
    workdir: Annotated[Path, typer.Option(metavar="DIR", help="The work folder.")] = Path(),
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs DICEAUDIT_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    workers: Annotated[
        int, typer.Option(metavar="N", min=1, max=8, help="How many tickets are answered at once.")
    ] = 2,
    config: ConfigOption = None,
) -> None:
    """Answer tickets from a web page, and from POST /api/tickets.

    With DICEAUDIT_TOKEN set, agents sign in with it and programs send it as a bearer token.
    """
    from diceaudit.desk.access import TOKEN_VARIABLE
    from diceaudit.desk.server import run_desk
    from diceaudit.workspace import Workspace

    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None

    def ready(address: str) -> None:
        if token and len(token) < SHORT_TOKEN:
            print(f"diceaudit: {TOKEN_VARIABLE} is short enough to guess.", file=sys.stderr)
        if not Workspace.holding_games(workdir).store.exists():
            print(f"diceaudit: {workdir} has no store yet. Pastes need none.", file=sys.stderr)
        users = "whoever has the token" if token else "anyone on this machine"
        print(f"The desk is at {address} for {users}. Ctrl-C stops it.", flush=True)

    with suppress(KeyboardInterrupt):
        run_desk(workdir, config, host, port, workers, token, ready)
