"""Keeps web pages out: a browser on this machine can reach loopback, and DNS can be pointed at it."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send

from iacp.protocol.errors import Refusal
from iacp.server.operations import problem


class HostGuard:
    """Lets a request in if it is for one of the hub's names or for an IP address, and is not cross-origin."""

    def __init__(self, app: ASGIApp, names: Iterable[str], public_url: str) -> None:
        self._app = app
        self._names = frozenset({"localhost", str(urlsplit(public_url).hostname), *(name.lower() for name in names)})
        self._public_url = public_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._judge(dict(scope["headers"])) if scope["type"] == "http" else None
        await (problem(refusal) if refusal else self._app)(scope, receive, send)

    def _judge(self, headers: dict[bytes, bytes]) -> Refusal | None:
        host, origin = (
            headers.get(b"host", b"").decode("latin-1").lower(),
            headers.get(b"origin", b"").decode("latin-1"),
        )
        if not _is_ours(host, self._names):
            return Refusal(
                "wrong_host",
                f"This hub does not answer to the Host {host[:200]!r}.",
                "If that is its name, start it with `iacp serve --allow-host NAME`.",
            )
        # A proxy may have rewritten the Host, so the public address counts too.
        if origin not in ("", self._public_url) and origin.lower().partition("://")[2] != host:
            return Refusal("wrong_host", "This hub takes no requests from another Origin.", "Call it directly.")
        return None


@lru_cache(maxsize=64)
def _is_ours(host: str, names: frozenset[str]) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        # An address cannot be rebound, so any is as good as a name.
        return name in names or bool(ip_address(name))
    except ValueError:
        return False
