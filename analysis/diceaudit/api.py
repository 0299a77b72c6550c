"""The Python API, which the command line uses too. Each function imports its work when called."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from numpy.typing import ArrayLike

    from diceaudit.tickets.result import TicketResult


def ticket(
    *,
    rolls: "str | ArrayLike | pd.DataFrame | pa.Table | None" = None,
    counts: "str | ArrayLike | None" = None,
    game: str | None = None,
    player: str | None = None,
    claims: str | Sequence[str] = (),
    rule: str | None = None,
    seat: int | None = None,
    players: int | None = None,
    excerpt: bool = False,
    workdir: str | PathLike[str] = ".",
    config: str | PathLike[str] | None = None,
) -> "TicketResult":
    """Answers one player's complaint, as `diceaudit ticket` does, but writes nothing.

    Give one of `rolls`, `counts`, `game` or `player`; only the last two go together.

    Args:
        rolls: One game. Text such as "6 8 3+4"; a sequence, array or Series of totals or of
            pairs of faces; or a DataFrame or Arrow table, which is read as a file would be.
        counts: How often each total came, lowest first, as text or a sequence.
        game: The id of a game in the store.
        player: A player in the store; with `game`, the one who is complaining.
        claims: What the player says, such as "drought:6=20". With none, the game is scanned.
        rule: The rule, if the record names none. Otherwise the config's, or `independent`.
        seat: The seat of the player who is complaining.
        players: How many took turns in `rolls` or `counts`.
        excerpt: Whether `rolls` or `counts` may start in the middle of a game.
        workdir: The work folder, whose store, latest audit and config are used if it has them.
        config: The settings, if not the work folder's.

    Raises:
        InputError: An argument cannot be used. The message gives the accepted form.

    Example:
        >>> import diceaudit
        >>> result = diceaudit.ticket(rolls=[6, 8, 8, 8, 7], claims="streak", rule="balanced")
        >>> result.verdict
        'insufficient'
        >>> result.to_dict()["claims"][0]["observed"]
        3
    """
    from diceaudit.tickets.intake.arguments import read_request
    from diceaudit.tickets.service import open_service

    request = read_request(rolls, counts, game, player, claims, rule, seat, players, excerpt)
    with open_service(workdir, config) as service:
        return service.answer(request)


@contextmanager
def ticket_batch(
    workdir: str | PathLike[str] = ".", config: str | PathLike[str] | None = None
) -> Iterator[Callable[..., "TicketResult"]]:
    """Gives `ticket` for one work folder, which is opened once. It is for one thread."""
    from diceaudit.tickets.intake.arguments import read_request
    from diceaudit.tickets.service import open_service

    with open_service(workdir, config) as service:
        yield lambda **arguments: service.answer(read_request(**arguments))
