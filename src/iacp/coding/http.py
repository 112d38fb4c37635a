"""One request to the hub. On loopback it is written by hand, since importing a library would triple a hook's time."""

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
_LOOPBACK = "http://127.0.0.1:"


class NotListening(LocalError):
    """Nothing took the request, so it is safe to send it again."""


class Refused(LocalError):
    """The hub said no."""

    def __init__(self, url: str, problem: "dict[str, Any]") -> None:
        self.code = problem.get("code")
        self.detail, self.next_step = str(problem.get("detail")), str(problem["next_step"])
        super().__init__(f"The hub at {url} refused: {self.detail[:200]!r}.")


class Connection:
    """An agent's way to its hub. `locate` is asked again after a start, since the port may be new."""

    def __init__(self, locate: "Callable[[], Endpoint]") -> None:
        self.locate = locate

    def post(self, path: str, body: object, deadline: float, may_start: bool = True) -> "dict[str, Any]":
        """The hub's answer by `deadline`, on the monotonic clock. Any failure is a `LocalError`."""
        while True:
            endpoint = self.locate()
            try:
                return request(endpoint, "POST", path, quickjson.dumps(body).encode(), deadline)
            except NotListening:
                if not (may_start and endpoint.is_local) or time.monotonic() + 2 * _POLL > deadline:
                    raise
            from iacp.local import autostart

            autostart.start()
            time.sleep(_POLL)


def request(endpoint: Endpoint, method: str, path: str, body: bytes, deadline: float) -> "dict[str, Any]":
    """One try. Any failure is a `LocalError`."""
    if not endpoint.url:
        raise NotListening("The hub is not running.")
    url = endpoint.url + path
    headers = endpoint.headers | {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    try:
        if not "".join([url, *headers.values()]).isprintable():
            raise ValueError("a header holds a control character")
        status, content = (_by_hand if url.startswith(_LOOPBACK) else _by_library)(method, url, headers, body, deadline)
    except ConnectionRefusedError as error:
        why = "is not running" if url.startswith(_LOOPBACK) else f"cannot be reached: {error}"
        raise NotListening(f"The hub at {endpoint.url} {why}.") from None
    except Exception:  # A wrong address fails in more ways than OSError.
        raise LocalError(f"The hub at {endpoint.url} does not answer.") from None
    return _read(endpoint, status, content)


def _by_library(method: str, url: str, headers: dict[str, str], body: bytes, deadline: float) -> tuple[int, bytes]:
    from iacp.coding import remote

    return remote.exchange(method, url, headers, body, _left(deadline), _LONGEST_ANSWER)


def _by_hand(method: str, url: str, headers: dict[str, str], body: bytes, deadline: float) -> tuple[int, bytes]:
    port, _, path = url.removeprefix(_LOOPBACK).partition("/")
    lines = [
        f"{method} /{path} HTTP/1.1",
        f"Host: 127.0.0.1:{port}",
        "Connection: close",
        f"Content-Length: {len(body)}",
        *(f"{name}: {value}" for name, value in headers.items()),
    ]
    connection = _socket.socket()
    try:
        connection.settimeout(_left(deadline))
        # As bytes, since a host given as text would load the IDNA codec.
        connection.connect((b"127.0.0.1", int(port)))
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        response = b""
        while len(response) < _LONGEST_ANSWER and (chunk := connection.recv(1 << 16)):
            response += chunk
            connection.settimeout(_left(deadline))
    finally:
        connection.close()
    head, _, content = response.partition(b"\r\n\r\n")
    is_chunked = b"\ntransfer-encoding:chunked" in head.lower().replace(b" ", b"")
    return int(head[9:12]) if head[9:12].isdigit() else 0, _joined(content, deadline) if is_chunked else content


def _joined(chunks: bytes, deadline: float) -> bytes:
    """The hub sends none, but a proxy on this machine may."""
    parts, at = [], 0
    while _left(deadline):
        start = chunks.index(b"\r\n", at) + 2
        if (size := int(chunks[at:start].partition(b";")[0], 16)) <= 0:
            break
        parts.append(chunks[start : start + size])
        at = start + size + 2
    return b"".join(parts)


def _left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _read(endpoint: Endpoint, status: int, body: bytes) -> "dict[str, Any]":
    try:
        answer = quickjson.loads(body.decode())
    except ValueError:
        answer = {}
    if status == 200 and (answer or body == b"{}"):
        return answer
    if "next_step" in answer:
        raise Refused(endpoint.url, answer)
    given = f": it gave HTTP status {status}" if status not in (0, 200) else ""
    raise LocalError(f"What answers at {endpoint.url} is not a working hub{given}.")
