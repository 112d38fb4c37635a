"""The clients' connections: how many the process can afford, and when one is cut.

Each takes a descriptor, and a process with none left can answer nobody. So the last of them are kept for calls that
are over at once, such as the release that others are waiting for.
"""

import asyncio
import logging
import resource
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from iacp.protocol.errors import Refusal

log = logging.getLogger(__name__)

# For the database, the configuration, the console's files and modules that load late.
OWN_DESCRIPTORS = 64
# How long a client may take to send its next request, in seconds.
KEEP_ALIVE = 75
KEEP_ALIVE_WHEN_FULL = 2
WARN_EVERY = 60


def raise_descriptor_limit() -> int:
    """As far as is allowed, and gives the limit. macOS reports no hard limit, and has one all the same."""
    soft, hard = (1 << 20 if each < 0 else min(each, 1 << 20) for each in resource.getrlimit(resource.RLIMIT_NOFILE))
    for wanted in (hard, 65_536, 24_576, 10_240):
        if soft < wanted <= hard:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
                return wanted
    return soft


class _Stall(NamedTuple):
    """Since when a client has left the hub waiting: to read so many bytes, or to send the request after `cycle`."""

    since: float
    unread: int
    cycle: object


class Connections:
    """A handler that wants to know if its client is cut for not reading puts a function in `state["on_unread"]`."""

    def __init__(self, descriptors: int) -> None:
        self._descriptors = descriptors
        self._most = max(descriptors - OWN_DESCRIPTORS, descriptors // 2)
        self._most_lasting = self._most * 3 // 4
        self._open: Collection[Any] = ()
        self._stalls: dict[HttpToolsProtocol, _Stall] = {}
        self._warned_at = -float("inf")

    @property
    def protocol(self) -> type[asyncio.Protocol]:
        admit = self._admit

        class Admitted(HttpToolsProtocol):
            def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
                super().connection_made(transport)
                admit(self)

        return Admitted

    def check_room_to_wait(self) -> None:
        if self._is_full:
            raise Refusal(
                "overloaded",
                f"The hub has no room for another call that waits: it may open only {self._descriptors:,} files.",
                "Try again shortly, or call without `wait`. Its operator can raise the hard limit, `ulimit -Hn`.",
                retry_after=KEEP_ALIVE_WHEN_FULL,
            )

    def cut_the_stalled(self, patience: float) -> None:
        """Called once a second, so that a call pays nothing for it. `patience` is for a client that does not read."""
        now, keep_alive = time.monotonic(), KEEP_ALIVE_WHEN_FULL if self._is_full else KEEP_ALIVE
        earlier, self._stalls = self._stalls, {}
        for connection in list(self._open):
            cycle, unread = connection.cycle, connection.transport.get_write_buffer_size()
            if not (unread or cycle is None or cycle.response_complete or cycle.more_body):
                continue
            last = earlier.get(connection)
            since = last.since if last and last.cycle is cycle and _has_read_nothing(last.unread, unread) else now
            self._stalls[connection] = _Stall(since, unread, cycle)
            if now - since >= (patience if unread else keep_alive):
                # `close` would wait for the client to read what is left.
                connection.transport.abort()
                if unread and cycle and (tell := cycle.scope["state"].get("on_unread")):
                    tell()

    @property
    def _is_full(self) -> bool:
        return len(self._open) > self._most_lasting

    def _admit(self, connection: HttpToolsProtocol) -> None:
        self._open = connection.connections
        if len(self._open) > self._most:
            connection.transport.abort()
        elif self._is_full:
            connection.retire(within=0)
            self._warn()

    def _warn(self) -> None:
        if (now := time.monotonic()) - self._warned_at >= WARN_EVERY:
            self._warned_at = now
            log.warning(
                "Over %d connections are open, so calls that wait are refused. Raise the limit of %d open files.",
                self._most_lasting,
                self._descriptors,
            )


def _has_read_nothing(before: int, now: int) -> bool:
    return 0 < before <= now or before == now
