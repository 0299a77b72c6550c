"""Puts the desk together, and listens."""

import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from diceaudit.desk.access import TOKEN_VARIABLE, DeskAccess, is_loopback
from diceaudit.desk.api_routes import api_routes
from diceaudit.desk.guard import DeskGuard
from diceaudit.desk.limits import SECONDS, DeskError
from diceaudit.desk.page_routes import page_routes, sign_in_routes
from diceaudit.desk.refusals import invalid_body, refusal
from diceaudit.desk.workers import DeskWorkers
from diceaudit.errors import InputError
from diceaudit.version import __version__

MOST_CONNECTIONS = 500


def run_desk(
    workdir: Path,
    config: Path | None,
    host: str,
    port: int,
    count: int,
    token: str | None,
    ready: Callable[[str], object],
) -> None:
    """Serves until it is interrupted. `ready` gets the address, once `count` workers are warm."""
    workers = DeskWorkers(workdir, config, count)
    with listen(host, port, token) as listener:
        try:
            try:
                workers.start()
            except DeskError as error:
                raise InputError(error.message) from error
            server = desk_server(workers, workdir, token)
            ready(address_of(listener))
            server.run([listener])
        finally:
            workers.stop()


def desk_server(workers: DeskWorkers, workdir: Path, token: str | None) -> uvicorn.Server:
    app = FastAPI(
        title="diceaudit desk",
        version=__version__,
        description="Answers players' complaints about dice.",
        # These pages would load scripts from another host.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(
            (DeskError, HTTPException, RequestValidationError), _refuse
        ),
    )
    gate = DeskAccess(token)
    app.include_router(api_routes(workers))
    app.include_router(page_routes(workers, workdir, gate))
    if gate.has_token:
        app.include_router(sign_in_routes(gate))
    config = uvicorn.Config(
        DeskGuard(app, gate),
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        limit_concurrency=MOST_CONNECTIONS,
        timeout_graceful_shutdown=int(SECONDS),
    )
    return uvicorn.Server(config)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = invalid_body(error.errors())
    elif isinstance(error, HTTPException):
        # FastAPI's 400 is for JSON that is too deep, or not text.
        status = 422 if error.status_code == 400 else error.status_code
        error = DeskError(status, f"{error.detail}.")
    assert isinstance(error, DeskError)
    return refusal(request, error)


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """What is checked is the address that would be bound, whatever name it was given by."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    except (OSError, UnicodeError) as error:
        raise InputError(f"{host!r} is no address of this machine. Try 127.0.0.1.") from error
    if not token and not is_loopback(str(address[0])):
        raise InputError(
            f"The desk shows players' data, so it listens on {host} only with a token. "
            f"Set {TOKEN_VARIABLE} to a long random secret."
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"The desk cannot listen on {host}, port {port}: {reason}. Choose another."
        ) from error
    # Else each answer on a kept connection waits 40 ms between its headers and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
