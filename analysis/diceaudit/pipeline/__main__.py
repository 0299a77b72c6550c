"""Runs one job of the DAG: `python -m diceaudit.pipeline STEP RUN THREADS [ARGUMENT...]`."""

import os
import sys
from contextlib import suppress

from diceaudit.pipeline.job_client import run_on_server


def run_job(arguments: list[str]) -> None:
    status = run_on_server(arguments)
    if status is None:
        from diceaudit.pipeline.jobs import main

        status = main(*arguments)
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # On a full disk, a failed flush on the way out would change the status.


if __name__ == "__main__":
    run_job(sys.argv[1:])
