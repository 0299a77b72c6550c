"""What one request may cost, and the refusal that carries an HTTP status."""

MOST_BYTES = 256 * 1024
MOST_CLAIMS = 12
MOST_ID_CHARACTERS = 2_000
"""For any field but the rolls and the counts."""
SECONDS = 30.0
SECONDS_TO_COMPILE = 300.0
"""For warming up, and for the rare request that needs a loop which is not in Numba's cache."""
MOST_WAITING = 24
SECONDS_WAITING = 60.0


class DeskError(Exception):
    """A request that is not answered. It crosses from a worker, so it must pickle."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message
