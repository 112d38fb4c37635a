"""One HTTP request, on CPython's bare socket module. Importing `http.client` would take five times as long."""

import _socket
import time

from iacp.local import quickjson
from iacp.local.endpoints import Endpoint
from iacp.local.home import LocalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LONGEST_ANSWER = 8 * 1024 * 1024
_POLL = 0.03


class NotListening(LocalError):
    """Nothing took the request, so it is safe to send it again."""


class Connection:
    """An agent's way to its hub. `locate` is asked again after a start, since the port may be new."""

    def __init__(self, locate: "Callable[[], Endpoint]") -> None:
        self.locate = locate

    def post(self, path: str, body: object, deadline: float, may_start: bool = True) -> "dict[str, Any]":
        """The hub's answer by `deadline`, on the monotonic clock. Any failure is a `LocalError`."""
        while True:
            endpoint = self.locate()
            try:
                return _post(endpoint, path, quickjson.dumps(body).encode(), deadline)
            except NotListening:
                if not (may_start and endpoint.is_local) or time.monotonic() + 2 * _POLL > deadline:
                    raise
            from iacp.local import autostart

            autostart.start()
            time.sleep(_POLL)


def _post(endpoint: Endpoint, path: str, body: bytes, deadline: float) -> "dict[str, Any]":
    if not endpoint.url:
        raise NotListening("The hub is not running.")
    try:
        response = _exchange(endpoint, path, body, deadline)
    except ConnectionRefusedError:
        raise NotListening(f"The hub at {endpoint.url} is not running.") from None
    except Exception:  # A wrong address fails in more ways than OSError.
        raise LocalError(f"The hub at {endpoint.url} does not answer.") from None
    return _read(endpoint, response)


def _exchange(endpoint: Endpoint, path: str, body: bytes, deadline: float) -> bytes:
    scheme, _, rest = endpoint.url.partition("://")
    authority, slash, prefix = rest.partition("/")
    # HTTP/1.0, so that the answer is never chunked and ends with the connection.
    lines = [
        f"POST {slash}{prefix}{path} HTTP/1.0",
        f"Host: {authority}",
        *(f"{name}: {value}" for name, value in endpoint.headers.items()),
        "Accept: application/json, text/event-stream",
        "Content-Type: application/json",
        f"Content-Length: {len(body)}",
    ]
    if not all(line.isprintable() for line in lines):
        raise ValueError("a header holds a control character")
    connection = _connect(scheme, authority, deadline)
    try:
        connection.settimeout(_left(deadline))
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        response = b""
        while len(response) < _LONGEST_ANSWER and (chunk := connection.recv(1 << 16)):
            response += chunk
            connection.settimeout(_left(deadline))
        return response
    finally:
        connection.close()


def _connect(scheme: str, authority: str, deadline: float) -> _socket.socket:
    if scheme == "http" and authority.startswith("127.0.0.1:"):
        local = _socket.socket()
        local.settimeout(_left(deadline))
        # As bytes, since a host given as text would load the IDNA codec.
        local.connect((b"127.0.0.1", int(authority.partition(":")[2])))
        return local
    from concurrent.futures import ThreadPoolExecutor
    from http.client import HTTPConnection, HTTPSConnection

    remote = (HTTPSConnection if scheme == "https" else HTTPConnection)(authority, timeout=_left(deadline))
    # In a thread, because no socket's timeout bounds a name lookup.
    ThreadPoolExecutor(1).submit(remote.connect).result(_left(deadline))
    connected: _socket.socket = remote.sock
    return connected


def _left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _read(endpoint: Endpoint, response: bytes) -> "dict[str, Any]":
    head, _, body = response.partition(b"\r\n\r\n")
    try:
        answer = quickjson.loads(body.decode())
    except ValueError:
        answer = {}
    if head[9:12] == b"200" and (answer or body == b"{}"):
        return answer
    if "next_step" in answer:
        raise LocalError(f"The hub at {endpoint.url} refused: {str(answer.get('detail'))[:200]!r}.")
    raise LocalError(f"What answers at {endpoint.url} is not a working hub.")
