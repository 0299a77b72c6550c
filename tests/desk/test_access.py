"""Who is let in: the token, the sign-in, and other sites' pages."""

from urllib.parse import urlencode

import pytest

from diceaudit.desk import access, server
from diceaudit.errors import InputError
from tests.desk.support import BEARER, TOKEN

GUARDED = [
    *(("GET", path) for path in ("/", "/audit", "/openapi.json", "/healthz/../audit", "/nothing")),
    *(
        ("POST", f"/desk/{name}")
        for name in ("proposal", "answer", "evidence.pdf", "evidence.html")
    ),
    ("POST", "/api/tickets"),
]


def sign_in(desk, token=TOKEN, **headers):
    return desk.send("POST", "/sign-in", urlencode({"token": token}), headers)


def cookie_of(reply):
    return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_a_route_needs_the_token(locked, method, path):
    wrong = [f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer ", "Bearer é"]
    for headers in [{}, *({"Authorization": each} for each in wrong)]:
        reply = locked.send(method, path, None, headers)
        assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert locked.send(method, f"{path}?{urlencode({'token': TOKEN})}").status == 401
    assert locked.send(method, path, None, BEARER).status in (200, 404, 422)


def test_health_needs_none_and_tells_nothing(locked):
    assert locked.get("/healthz").json == {"status": "ok"}


def test_a_sign_in_gives_a_cookie_that_scripts_and_other_sites_cannot_use(locked):
    refused = sign_in(locked, "wrong é€")
    assert (refused.status, refused.headers["Set-Cookie"]) == (401, None)
    reply = sign_in(locked)
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["Set-Cookie"].split("; "))
    assert "staple" not in str(reply.headers)
    assert locked.get("/audit", cookie_of(reply)).status == 200
    proxied = sign_in(locked, Host="desk.example", Origin="https://desk.example")
    assert "Secure" in proxied.headers["Set-Cookie"]
    assert "Secure" not in reply.headers["Set-Cookie"]


def test_a_cookie_expires_and_cannot_be_forged(locked, monkeypatch):
    good = cookie_of(sign_in(locked))["Cookie"]
    monkeypatch.setattr(access, "SIGNED_IN_SECONDS", -1)
    values = ["", "é.é", TOKEN, access.DeskAccess(TOKEN).new_cookie()]
    cookies = [good.replace("=", "=9"), *(f"{access.COOKIE}={value}" for value in values)]
    for cookie in [cookie_of(sign_in(locked))["Cookie"], *cookies]:
        assert locked.get("/", {"Cookie": cookie}).status == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "["},
        {"X-Forwarded-For": "192.0.2.1"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_another_site_is_refused(desk, headers):
    for method, path in [*GUARDED, ("OPTIONS", "/api/tickets")]:
        reply = desk.send(method, path, None, headers)
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (403, None)


def test_another_site_cannot_use_a_sign_in(locked):
    foreign = {"Origin": "https://other.example"}
    assert locked.post({"game": "1042"}, headers=cookie_of(sign_in(locked)) | foreign).status == 403
    assert sign_in(locked, **foreign).status == 403


def test_another_site_may_link_to_the_empty_form_only(desk):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert desk.get("/", link).status == 200
    assert desk.get("/audit", link).status == 403
    assert desk.get("/", link | {"Sec-Fetch-Dest": "iframe"}).status == 403


def test_a_body_that_a_plain_form_could_send_is_refused(desk):
    assert desk.post({"game": "1042"}, headers={"Content-Type": "text/plain"}).status == 422


@pytest.mark.parametrize("host", ["localhost:9", "[::1]:9", "127.0.0.1"])
def test_any_loopback_name_will_do(desk, host):
    assert desk.get("/", {"Host": host, "Origin": f"http://{host}"}).status == 200


@pytest.mark.parametrize("path", ["/", "/audit", "/openapi.json", "/nothing"])
def test_nothing_is_framed_sniffed_or_cached(locked, path):
    for reply in (locked.get(path), locked.get(path, BEARER)):
        assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
        assert reply.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("path", ["/audit/../../data/audit.duckdb", "/reports/findings.json"])
def test_no_route_takes_a_path(desk, path):
    assert desk.get(path).status == 404


@pytest.mark.parametrize("host", ["0.0.0.0", "0", "::"])
def test_it_listens_beyond_loopback_only_with_a_token(host, monkeypatch):
    def bind(*_, **__):
        raise OSError(0, "As far as binding")

    monkeypatch.setattr(server.socket, "create_server", bind)
    for token, says in [(None, "only with a token"), ("", "only with"), (TOKEN, "As far as")]:
        with pytest.raises(InputError, match=says):
            server.listen(host, 0, token)


def test_a_port_in_use_is_a_message(desk):
    with pytest.raises(InputError, match=f"port {desk.port}: .* Choose another"):
        server.listen("127.0.0.1", desk.port, None)
