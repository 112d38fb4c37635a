"""The synchronous client."""

import time
from collections.abc import Iterator
from typing import Self, TypeVar

import httpx2

from iacp.protocol.operations import Call
from iacp.protocol.records import Event, Record
from iacp.sdk.errors import HubUnavailable, unavailable
from iacp.sdk.exchange import Exchange, check_located, failure, pauses
from iacp.sdk.locating import locate
from iacp.sdk.namespaces import Operations

A = TypeVar("A", bound=Record)

# The hub sends a sign of life every 15 seconds.
_STREAM_SILENCE = 45.0
_STREAM_PATIENCE = 120.0


class Client(Operations):
    """A hub's operations as methods, such as `client.leases.acquire(resources=["deploy:production"])`.

    What is not given is found as the command line finds it. A call that gets no answer is sent again under
    the same idempotency key for `patience` seconds, and then raises `HubUnavailable`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        agent: str | None = None,
        *,
        timeout: float = 10,
        patience: float = 5,
    ) -> None:
        super().__init__(self)
        self._given = url, token, agent
        self._standing = locate(*self._given)
        self._timeout = timeout
        self._patience = patience
        # A proxy named in the environment cannot reach this machine's loopback, and must not see its tokens.
        is_remote = self.url.startswith("https:")
        self._http = httpx2.Client(trust_env=is_remote)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def url(self) -> str:
        return self._standing.url

    @property
    def agent(self) -> str | None:
        """The identity that it acts as, or None for a person."""
        return self._standing.agent

    @property
    def is_read_only(self) -> bool:
        """True inside a coding client whose agent cannot be told."""
        return self._standing.is_read_only

    def close(self) -> None:
        self._http.close()

    def call(self, call: Call[A], /, idempotency_key: str | None = None) -> A:
        exchange = Exchange(call, idempotency_key)
        retries = pauses(self._patience)
        while True:
            try:
                return exchange.answer(self.url, self._http.request(**exchange.request(self._standing, self._timeout)))
            except (httpx2.TransportError, httpx2.InvalidURL, HubUnavailable) as error:
                self._pause(retries, error)

    def events(self, after: int | None = None) -> Iterator[Event]:
        """Every event after that number, or from now on, with no gap or repeat across reconnections."""
        after = self.agents.list(limit=1).seq if after is None else after
        retries = pauses(_STREAM_PATIENCE)
        while True:
            try:
                check_located(self._standing)
                address, headers = f"{self.url}/v1/events?after={after}", self._standing.headers
                with self._http.sse(address, headers=headers, timeout=_STREAM_SILENCE) as source:
                    if not source.response.is_success:
                        source.response.read()
                        raise failure(self.url, source.response)
                    retries = pauses(_STREAM_PATIENCE)
                    for frame in source:
                        if frame.data:
                            event = Event.model_validate_json(frame.data)
                            after = event.seq
                            yield event
                raise unavailable(self.url, "closed the event stream")
            except (httpx2.TransportError, HubUnavailable) as error:
                self._pause(retries, error)

    def _pause(self, retries: Iterator[float], error: Exception) -> None:
        if (pause := next(retries, None)) is None:
            raise (error if isinstance(error, HubUnavailable) else unavailable(self.url, "does not answer")) from None
        time.sleep(pause)
        # A local hub may come back on another port.
        self._standing = locate(*self._given)
