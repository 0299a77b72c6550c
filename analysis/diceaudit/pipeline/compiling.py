"""Tells when Numba compiles, which it does once for each loop and installation."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

NOTICE = "Compiling the loops that these records need, and keeping them for next time"


@contextmanager
def on_compiling(
    tell: Callable[[], object] = lambda: print(f"diceaudit: {NOTICE}.", file=sys.stderr),
) -> Iterator[None]:
    """Calls `tell` once, if a loop is not in the cache."""
    from numba.core import event

    class FirstCompilation(event.Listener):
        told = False

        def on_start(self, _event: object) -> None:
            if not self.told:
                self.told = True
                tell()

        def on_end(self, _event: object) -> None:
            pass

    with event.install_listener("numba:compile", FirstCompilation()):
        yield
