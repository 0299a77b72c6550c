"""Who may use the desk: the token, the sign-in, and what tells another site's request."""

import hmac
import ipaddress
import secrets
import time
from collections.abc import Mapping
from urllib.parse import urlsplit

TOKEN_VARIABLE = "DICEAUDIT_TOKEN"
COOKIE = "diceaudit_desk"
SIGNED_IN_SECONDS = 12 * 3600


class DeskAccess:
    def __init__(self, token: str | None) -> None:
        self.has_token = bool(token)
        # Not made from the token, so a cookie gives no way to guess at it.
        self._key = secrets.token_bytes(32)
        self._token = self._digest((token or "").encode(errors="surrogateescape"))

    def is_token(self, given: bytes) -> bool:
        """Digests are compared, so that not even the length shows in the time taken."""
        return self.has_token and hmac.compare_digest(self._digest(given.strip()), self._token)

    def new_cookie(self) -> str:
        return self._signed(str(int(time.time()) + SIGNED_IN_SECONDS))

    def admits(self, headers: Mapping[str, str], cookie: str) -> bool:
        if not self.has_token:
            return True
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(given.encode("latin-1"))
        until = cookie.partition(".")[0]
        signed = hmac.compare_digest(cookie.encode(), self._signed(until).encode())
        return signed and time.time() < int(until)

    def _signed(self, until: str) -> str:
        return f"{until}.{self._digest(f'until {until}'.encode())}"

    def _digest(self, content: bytes) -> str:
        return hmac.new(self._key, content, "sha256").hexdigest()


def is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def is_local(headers: Mapping[str, str]) -> bool:
    """Not so for a site that points its own name at this machine, nor through a proxy."""
    try:
        name = urlsplit(f"//{headers.get('host', '')}").hostname or ""
    except ValueError:
        return False
    return is_loopback(name) and not any(h in headers for h in ("forwarded", "x-forwarded-for"))


def is_from_another_site(headers: Mapping[str, str]) -> bool:
    """Browsers send Sec-Fetch-Site only to https and loopback; elsewhere Origin has to do."""
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site not in (None, "none"):
        return site != "same-origin"
    return origin is not None and origin.partition("://")[2] != headers.get("host")
