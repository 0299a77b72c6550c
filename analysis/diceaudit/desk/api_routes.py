"""The routes for programs, which are those that /openapi.json describes."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from diceaudit.desk import jobs, limits
from diceaudit.desk.access import TOKEN_VARIABLE
from diceaudit.desk.fields import EXAMPLE, TicketQuestion
from diceaudit.desk.refusals import DeskProblem
from diceaudit.desk.workers import DeskWorkers
from diceaudit.tickets.model import Ticket

_REFUSALS = {
    401: "The desk has a token, and the request does not.",
    404: "The store has no such game or player.",
    413: f"The body is over {limits.MOST_BYTES // 1024} KB.",
    422: "The request is not understood, or would cost too much.",
    503: "The desk is busy, or cannot use its work folder.",
}
# It only describes the header. The guard is what checks it.
_BEARER = HTTPBearer(auto_error=False, description=f"Needed where {TOKEN_VARIABLE} is set.")


class DeskHealth(BaseModel):
    status: str = "ok"


async def _given(request: Request, question: TicketQuestion) -> dict[str, Any]:
    """Kept with the request too, so that a refusal can point to a field."""
    request.state.given = given = dict[str, Any](question)
    return given


Given = Annotated[dict[str, Any], Depends(_given)]


def api_routes(workers: DeskWorkers) -> APIRouter:
    routes = APIRouter()

    @routes.get("/healthz", operation_id="health")
    async def health() -> DeskHealth:
        """Whether the desk is up. It needs no token, and does not wait behind tickets."""
        return DeskHealth()

    @routes.post(
        "/api/tickets",
        operation_id="answer_ticket",
        dependencies=[Depends(_BEARER)],
        response_model=Ticket,
        response_description="The findings, with `reply` for the player and `notes` for the agent.",
        responses={
            status: {"model": DeskProblem, "description": why} for status, why in _REFUSALS.items()
        },
        openapi_extra={"requestBody": {"content": {"application/json": {"example": EXAMPLE}}}},
    )
    def answer_ticket(given: Given) -> Response:
        """Answers one complaint. Nothing is saved."""
        return Response(workers.do(jobs.as_json, given), media_type="application/json")

    return routes
