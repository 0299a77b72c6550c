"""Holds readings back until their file is known to be whole."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

from diceaudit.sources.contract import Reading

_MEMORY_BYTES = 32 << 20


class Spool:
    """Readings kept in memory while they are few, and in a nameless scratch file after that."""

    def __init__(self, readings: Iterable[Reading] = ()) -> None:
        self._file = SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115 - closed by `drain`
        self._count = 0
        self.extend(readings)

    def extend(self, readings: Iterable[Reading]) -> None:
        """Add all of them or, if reading them fails, none."""
        start, count = self._file.tell(), self._count
        try:
            for reading in readings:
                pickle.dump(reading, self._file, pickle.HIGHEST_PROTOCOL)
                self._count += 1
        except BaseException:
            self._file.seek(start)
            self._count = count
            raise

    def drain(self) -> Iterator[Reading]:
        with self._file:
            self._file.seek(0)
            for _ in range(self._count):
                yield pickle.load(self._file)
