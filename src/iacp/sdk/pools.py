"""A link's connections. Waits have a pool apart, so that no number of them holds up a release or a renewal."""

import os
import resource
import ssl
from typing import Any, Generic, TypeVar

import httpx2

H = TypeVar("H", httpx2.Client, httpx2.AsyncClient)


class Pools(Generic[H]):
    """Each process opens its own, or after a fork two would read each other's answers.

    A child keeps its parent's untouched: closing one can deadlock, or take a socket out of the parent's event loop.
    """

    def __init__(self, http: type[H], url: str) -> None:
        self._http: type[H] = http
        self._is_secure = url.startswith("https:")
        self._pools: dict[tuple[int, bool], H] = {}

    def get(self, lingers: bool) -> H:
        key = os.getpid(), lingers
        return self._pools.get(key) or self._pools.setdefault(key, self._open(lingers))

    def opened(self) -> list[H]:
        return [pool for (process, _), pool in self._pools.copy().items() if process == os.getpid()]

    def _open(self, lingers: bool) -> H:
        options: dict[str, Any] = {}
        if lingers:
            # Waits must not use up the process's descriptors either.
            descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
            options["limits"] = httpx2.Limits(max_connections=descriptors // 2, max_keepalive_connections=20)
        if not self._is_secure:
            # A proxy named in the environment cannot reach this machine's loopback, and must not see its tokens.
            # Loading the system's certificates takes 30 ms, so a hub on plain HTTP gets a context that trusts none.
            options |= {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
        return self._http(**options)
