"""Every refusal, as JSON for a program or as a page for a person."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from diceaudit import wording
from diceaudit.desk.fields import FIELDS, field_at_fault, without_flags
from diceaudit.desk.limits import MOST_ID_CHARACTERS, DeskError
from diceaudit.desk.page.rendering import render
from diceaudit.errors import did_you_mean

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


class DeskProblem(BaseModel):
    detail: str = Field(description="What is wrong, and what to do.")
    field: str | None = Field(description="The field that it seems to be about.")


def refusal(request: Request, error: DeskError) -> Response:
    status, headers = error.status, _HEADERS.get(error.status)
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        page = (
            render("sign_in.html") if status == 401 else render("notice.html", text=error.message)
        )
        return HTMLResponse(page, status, headers)
    given = getattr(request.state, "given", {}) if status in (404, 422) else {}
    problem = {
        "detail": without_flags(error.message, request.scope["path"].startswith("/desk/")),
        "field": field_at_fault(error.message, given),
    }
    # As ASCII, since what is quoted from a request may not be valid text.
    return Response(json.dumps(problem), status, headers, "application/json")


def invalid_body(faults: Sequence[Mapping[str, Any]]) -> DeskError:
    """Pydantic's first complaint as a sentence, which does not repeat the input."""
    kind, place = faults[0]["type"], faults[0]["loc"]
    name = place[1] if len(place) > 1 else None
    if not isinstance(name, str):
        message = "The body must be one JSON object, sent with `Content-Type: application/json`."
    elif kind == "extra_forbidden" and name not in FIELDS:
        message = (
            f"There is no field {name[:40]!r}, or it is given under two names."
            f"{did_you_mean(name[:40], FIELDS)} The fields are {wording.listing(list(FIELDS))}."
        )
    elif kind == "string_too_long":
        message = f"`{name}` is over the limit of {MOST_ID_CHARACTERS:,} characters."
    else:
        meaning = f" {FIELDS[name].meaning}" if name in FIELDS else ""
        message = f"`{name}` cannot take that kind of value.{meaning}"
    return DeskError(422, message)
