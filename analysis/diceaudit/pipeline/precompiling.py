"""Compiles, on a second core, the kernels that an audit is going to need.

The job meets them in the order of `kernels.txt`. A copy of the job compiles them from the other
end, so that the rest are in Numba's cache by the time that the two meet.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from diceaudit.forking import forked
from diceaudit.pipeline.compiling import on_compiling

KERNELS = Path(__file__).with_name("kernels.txt")
"""A line for each: `module:name`, then its arguments' types. It decides only what is done early."""


@contextmanager
def precompiling() -> Iterator[None]:
    """The copy sleeps until the job has to compile.

    Made only then, it would compile with the options of the kernel that Numba was in the middle of.
    """

    def wake() -> None:
        with suppress(OSError):
            copy.send(None)

    with forked(_compile_from_the_end) as copy, on_compiling(wake):
        yield


def kernel_of(line: str) -> tuple[Any, tuple[Any, ...]]:
    from numba.core.sigutils import normalize_signature

    name, types = line.split(" ", 1)
    return resolve_name(name), normalize_signature(types)[0]


def _compile_from_the_end(job: Connection) -> None:
    job.recv()
    for line in reversed(KERNELS.read_text().splitlines()):
        job.send(None)  # Ends the copy once the job is over, but never in the middle of a write.
        with suppress(Exception):
            kernel, types = kernel_of(line)
            kernel.compile(types)
