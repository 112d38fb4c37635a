"""One HTTP request, on CPython's bare socket module. Importing `http.client` would take five times as long."""

import _socket
import _thread
import time

from iacp.local import hubs, quickjson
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

    def __init__(self, locate: "Callable[[], hubs.Address]", identify: "Callable[[hubs.Address], str]") -> None:
        self._locate = locate
        self._identify = identify

    def post(self, path: str, body: object, deadline: float, may_start: bool = True) -> "dict[str, Any]":
        """The hub's answer by `deadline`, on the monotonic clock. Any failure is a `LocalError`."""
        while True:
            address = self._locate()
            try:
                return _post(address, self._identify(address), path, quickjson.dumps(body).encode(), deadline)
            except NotListening:
                if not (may_start and address.is_local) or time.monotonic() + 2 * _POLL > deadline:
                    raise
            from iacp.local import starting

            starting.start()
            time.sleep(_POLL)


def _post(address: hubs.Address, agent: str, path: str, body: bytes, deadline: float) -> "dict[str, Any]":
    if not address.url:
        raise NotListening("The hub is not running.")
    outcome: list[bytes | Exception] = []
    finished = _thread.allocate_lock()
    finished.acquire()

    def exchange() -> None:
        try:
            outcome.append(_exchange(address, agent, path, body, deadline))
        except Exception as error:
            outcome.append(error)
        finished.release()

    # In a thread, because a socket's timeout bounds neither a name lookup nor an answer that drips.
    _thread.start_new_thread(exchange, ())
    finished.acquire(timeout=max(0, deadline - time.monotonic()))
    response = outcome[0] if outcome else TimeoutError()
    if isinstance(response, ConnectionRefusedError):
        raise NotListening(f"The hub at {address.url} is not running.")
    if isinstance(response, Exception):
        raise LocalError(f"The hub at {address.url} does not answer.")
    return _read(address, response)


def _exchange(address: hubs.Address, agent: str, path: str, body: bytes, deadline: float) -> bytes:
    scheme, _, rest = address.url.partition("://")
    authority, slash, prefix = rest.partition("/")
    # HTTP/1.0, so that the answer is never chunked and ends with the connection.
    lines = [
        f"POST {slash}{prefix}{path} HTTP/1.0",
        f"Host: {authority}",
        f"Authorization: Bearer {address.token}",
        f"IACP-Agent: {agent}",
        "Accept: application/json, text/event-stream",
        "Content-Type: application/json",
        f"Content-Length: {len(body)}",
    ]
    if not all(line.isprintable() for line in lines):
        raise ValueError("a header holds a control character")
    connection = _connect(scheme, authority, max(0.01, deadline - time.monotonic()))
    try:
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        response = b""
        while len(response) < _LONGEST_ANSWER and (chunk := connection.recv(1 << 18)):
            response += chunk
        return response
    finally:
        connection.close()


def _connect(scheme: str, authority: str, timeout: float) -> _socket.socket:
    if scheme == "http" and authority.startswith("127.0.0.1:"):
        local = _socket.socket()
        local.settimeout(timeout)
        # As bytes, since a host given as text would load the IDNA codec.
        local.connect((b"127.0.0.1", int(authority.partition(":")[2])))
        return local
    from http import client

    remote = (client.HTTPSConnection if scheme == "https" else client.HTTPConnection)(authority, timeout=timeout)
    remote.connect()
    connected: _socket.socket = remote.sock
    return connected


def _read(address: hubs.Address, response: bytes) -> "dict[str, Any]":
    head, _, body = response.partition(b"\r\n\r\n")
    try:
        answer = quickjson.loads(body.decode())
    except ValueError:
        answer = {}
    if head[9:12] == b"200" and (answer or body == b"{}"):
        return answer
    if "next_step" in answer:
        raise LocalError(f"The hub at {address.url} refused: {str(answer.get('detail'))[:200]!r}.")
    raise LocalError(f"What answers at {address.url} is not a working hub.")
