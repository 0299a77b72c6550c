"""The agent's page, and the routes that only it uses."""

from pathlib import Path
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from diceaudit.desk import jobs
from diceaudit.desk.access import COOKIE, SIGNED_IN_SECONDS, DeskAccess
from diceaudit.desk.api_routes import Given
from diceaudit.desk.fields import FIELDS
from diceaudit.desk.limits import DeskError
from diceaudit.desk.page.claim_help import claim_examples
from diceaudit.desk.page.rendering import render
from diceaudit.desk.proposal.reading import Proposal
from diceaudit.desk.workers import DeskWorkers
from diceaudit.rules.catalogue import CATALOGUE
from diceaudit.workspace import Workspace

# The report has a policy of its own. This one also keeps it from acting as the signed-in agent.
REPORT_POLICY = "sandbox allow-scripts allow-downloads allow-popups; frame-ancestors 'none'"


def page_routes(workers: DeskWorkers, workdir: Path, gate: DeskAccess) -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    form = render(
        "form.html",
        fields=FIELDS,
        claims=claim_examples(),
        rules=list(CATALOGUE),
        signed_in=gate.has_token,
    )

    @routes.get("/")
    async def page() -> Response:
        return HTMLResponse(form)

    @routes.post("/desk/proposal")
    def proposal(complaint: Annotated[str, Body(embed=True)]) -> Proposal:
        found: Proposal = workers.do(jobs.proposal, complaint)
        return found

    @routes.post("/desk/answer")
    def answer(given: Given) -> Response:
        return HTMLResponse(workers.do(jobs.as_section, given))

    @routes.post("/desk/evidence.pdf")
    def evidence_pdf(given: Given) -> Response:
        return _attachment(workers.do(jobs.as_file, given, "pdf"), "application/pdf")

    @routes.post("/desk/evidence.html")
    def evidence_html(given: Given) -> Response:
        return _attachment(workers.do(jobs.as_file, given, "html"), "text/html")

    @routes.get("/audit")
    def audit() -> Response:
        try:
            report = (Workspace(workdir).reports / "audit.html").read_bytes()
        except FileNotFoundError:
            raise DeskError(404, "There is no audit yet. `diceaudit run` makes one.") from None
        except OSError as error:
            raise DeskError(503, f"The audit cannot be read: {error.strerror}.") from None
        return HTMLResponse(report, headers={"Content-Security-Policy": REPORT_POLICY})

    return routes


def sign_in_routes(gate: DeskAccess) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/sign-in")
    async def ask() -> Response:
        return HTMLResponse(render("sign_in.html"))

    @routes.post("/sign-in")
    async def sign_in(request: Request) -> Response:
        typed = parse_qs((await request.body()).decode("latin-1"), encoding="latin-1")
        if not gate.is_token(typed.get("token", [""])[0].encode("latin-1")):
            return HTMLResponse(render("sign_in.html", wrong=True), 401)
        response = RedirectResponse("./", 303)
        # Behind a proxy, only the browser knows that it is on https.
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            COOKIE,
            gate.new_cookie(),
            SIGNED_IN_SECONDS,
            secure=secure,
            httponly=True,
            samesite="lax",
        )
        return response

    @routes.post("/sign-out")
    async def sign_out() -> Response:
        response = RedirectResponse("sign-in", 303)
        response.delete_cookie(COOKIE)
        return response

    return routes


def _attachment(file: tuple[str, bytes], kind: str) -> Response:
    name, content = file
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, kind)
