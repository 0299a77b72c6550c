"""Spares a short-lived process most of the garbage collector's work."""

import atexit
import gc

OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""At Python's own 700, collecting takes a fifth of the time that imports take."""


def collect_seldom() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
