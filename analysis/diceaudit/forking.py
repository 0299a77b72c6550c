"""Puts a second core to work on what a job could also do alone."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe


@contextmanager
def forked(work: Callable[[Connection], object]) -> Iterator[Connection]:
    """Runs `work` in a copy of this process, with a pipe between the two.

    The copy ends with its work, or if it uses the pipe once the block is over or this process dead.
    The pipe ends early if the copy fails or there can be none: forking is safe only on Linux.
    """
    (ours, theirs), copy = Pipe(), None
    with suppress(OSError):
        copy = os.fork() if sys.platform == "linux" else None
    if copy == 0:
        try:
            ours.close()
            work(theirs)
        finally:
            os._exit(0)
    theirs.close()
    try:
        with ours:
            yield ours
    finally:
        if copy:
            os.waitpid(copy, 0)
