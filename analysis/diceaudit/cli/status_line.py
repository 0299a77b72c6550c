"""Shows what a run is doing."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from diceaudit.pipeline.dag import Progress

_PLAIN_REPEAT_SECONDS = 30


@contextmanager
def status_line() -> Iterator[Callable[[Progress], None]]:
    """A spinner on a terminal; elsewhere a line for each stage, repeated if it is long.

    Those lines go to standard output, so that a nightly job's standard error holds only trouble.
    """
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        from rich.console import Console
        from rich.text import Text

        started = time.monotonic()
        spinner = Console(stderr=True).status("")

        def spin(progress: Progress) -> None:
            spinner.start()
            spinner.update(Text(f"{progress} ({time.monotonic() - started:.0f} s)"))

        try:
            yield spin
        finally:
            spinner.stop()
        return
    last_stage, last_time = "", 0.0

    def show(progress: Progress) -> None:
        nonlocal last_stage, last_time
        stage, now = progress.stage, time.monotonic()
        if stage != last_stage or now - last_time > _PLAIN_REPEAT_SECONDS:
            print(progress, flush=True)
            last_stage, last_time = stage, now

    yield show
