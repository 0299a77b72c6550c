"""Stands before every route, so that a new one is safe without asking to be."""

import asyncio

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diceaudit.desk import access
from diceaudit.desk.limits import MOST_BYTES, DeskError
from diceaudit.desk.page.rendering import content_policy
from diceaudit.desk.refusals import refusal

NEEDS_NO_TOKEN = ("/healthz", "/sign-in")
SECONDS_TO_SEND = 30
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class DeskGuard:
    def __init__(self, app: ASGIApp, gate: access.DeskAccess) -> None:
        self._app, self._gate = app, gate
        self._headers = HEADERS | {"Content-Security-Policy": content_policy()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        request = Request(scope, receive)
        try:
            self._check(request)
            unread = [{"type": "http.request", "body": await _body(request)}]
        except DeskError as error:
            await refusal(request, error)(scope, receive, send_guarded)
        except ClientDisconnect:
            pass
        else:
            await self._app(scope, receive_again, send_guarded)

    def _check(self, request: Request) -> None:
        headers, path = request.headers, request.scope["path"]
        if not self._gate.has_token and not access.is_local(headers):
            raise DeskError(
                403,
                "Without a token, the desk answers only at localhost or a loopback address, and "
                f"not through a proxy. Start it with {access.TOKEN_VARIABLE} set.",
            )
        # A link in a help-desk system may open the empty form.
        opens_form = (request.method, path, headers.get("sec-fetch-dest")) == (
            "GET",
            "/",
            "document",
        )
        if access.is_from_another_site(headers) and not opens_form:
            raise DeskError(403, "The desk takes no requests from other sites' pages.")
        cookie = request.cookies.get(access.COOKIE, "")
        if path not in NEEDS_NO_TOKEN and not self._gate.admits(headers, cookie):
            raise DeskError(401, "Send the header `Authorization: Bearer TOKEN`, or sign in.")


async def _body(request: Request) -> bytes:
    """Counted as it comes, since a request need not state its length."""
    body = bytearray()
    try:
        async with asyncio.timeout(SECONDS_TO_SEND):
            async for part in request.stream():
                body += part
                if len(body) > MOST_BYTES:
                    raise DeskError(
                        413,
                        f"That is more than the desk's limit of {MOST_BYTES // 1024} KB for one "
                        "request. Give only the part about the dice, or the counts.",
                    )
    except TimeoutError:
        raise DeskError(408, f"The request took over {SECONDS_TO_SEND} seconds to come.") from None
    return bytes(body)
