"""What a worker can be asked. Each job takes the open service, and returns something to send."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from diceaudit.desk.fields import EXAMPLE, to_request
from diceaudit.desk.page.answer import answer_html
from diceaudit.desk.proposal.reading import Proposal, propose
from diceaudit.errors import InputError, NotFoundError
from diceaudit.store.mentions import any_game
from diceaudit.tickets.files import file_stem, json_text
from diceaudit.tickets.result import TicketResult
from diceaudit.tickets.service import TicketService

DeskJob = Callable[..., Any]


def as_json(service: TicketService, given: dict[str, Any]) -> str:
    return json_text(_answer(service, given))


def as_section(service: TicketService, given: dict[str, Any]) -> str:
    return answer_html(_answer(service, given))


def as_file(service: TicketService, given: dict[str, Any], suffix: str) -> tuple[str, bytes]:
    """The name that the command would give the evidence page, and its content."""
    result = _answer(service, given)
    content = result._pdf() if suffix == "pdf" else result._html()
    return f"{file_stem(result._request)}.{suffix}", content


def proposal(service: TicketService, complaint: str) -> Proposal:
    return propose(complaint, service.store)


def warm_up(service: TicketService) -> None:
    """Pays for the imports, the loading of kernels and the first look at the store."""
    result = _answer(service, EXAMPLE)
    answer_html(result)
    result._pdf()
    if service.store and (game := any_game(service.store)):
        with suppress(InputError):
            _answer(service, {"game": game})


def _answer(service: TicketService, given: dict[str, Any]) -> TicketResult:
    request = to_request(given)
    if service.store is None and (request.game or request.player):
        raise NotFoundError(
            "This desk has no stored games, so it cannot look up a game or a player. "
            "Give the rolls or the counts instead."
        )
    return service.answer(request)
