"""Puts a second core to work on what a job could also do alone."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe


@contextmanager
def forked(work: Callable[[Connection], object]) -> Iterator[Connection]:
    """Runs `work` in a copy of this process, and gives the end of a pipe that it can send to.

    The copy ends with its work, or when it sends and the block is over or this process dead. The
    pipe ends early if the copy fails or there can be none: forking is safe only on Linux.
    """
    (ours, theirs), copy = Pipe(duplex=False), None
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
