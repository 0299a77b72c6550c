"""The errors that are shown to users as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the item, the place and the remedy."""


class NotFoundError(InputError):
    """A game or a player that the store does not hold."""


class RunError(Exception):
    """A failure that is not the input's fault."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest known word; else nothing."""
    nearest = get_close_matches(typed, list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
