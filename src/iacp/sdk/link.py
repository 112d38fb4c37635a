"""The way to a hub: calls that are retried, and an event stream that resumes.

The SDK's logic is written once, as coroutines over a `Link`. A `BlockingLink` never suspends them, so
`finish` can run them for synchronous callers with no event loop. To spare them its import,
asyncio is imported only where it is used.
"""

import ssl
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Iterator
from contextlib import aclosing
from typing import Any, TypeVar

import httpx2

from iacp.local import tracing
from iacp.protocol import operations as ops
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.records import Event, Record
from iacp.sdk.endpoint import Settings, locate
from iacp.sdk.errors import HubUnavailable, unavailable
from iacp.sdk.exchange import Exchange, check_located, failure, pauses

A = TypeVar("A", bound=Record)
T = TypeVar("T")

# The hub sends a sign of life every 15 seconds.
_STREAM_SILENCE = 45.0
_STREAM_PATIENCE = 120.0


def finish(steps: Awaitable[T]) -> T:
    try:
        next(steps.__await__())
    except StopIteration as done:
        result: T = done.value
        return result
    raise RuntimeError("something suspended a coroutine that runs on a blocking link")


class Link(ABC):
    def __init__(self, settings: Settings) -> None:
        self.settings, self.endpoint = locate(settings)

    @abstractmethod
    async def send(self, request: dict[str, Any]) -> httpx2.Response: ...

    @abstractmethod
    def frames(self, address: str) -> AsyncGenerator[str]:
        """The data of each server-sent event, after an empty one that says the stream is open."""

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    async def call(self, call: ops.Call[A], /, idempotency_key: str | None = None, acting_as: str | None = None) -> A:
        exchange = Exchange(call, idempotency_key, acting_as)
        retries = pauses(self.settings.patience)
        with tracing.calling(call.operation.name, exchange.headers):
            while True:
                try:
                    response = await self.send(exchange.request(self.endpoint, self.settings.timeout))
                    return exchange.answer(self.endpoint.url, response)
                except (httpx2.TransportError, httpx2.InvalidURL, IacpError) as error:
                    await self._pause(retries, error)

    async def events(self, after: int | None) -> AsyncGenerator[Event]:
        after = (await self.call(ops.agents_list(limit=1))).seq if after is None else after
        retries = pauses(_STREAM_PATIENCE)
        while True:
            try:
                check_located(self.endpoint)
                async with aclosing(self.frames(f"{self.endpoint.url}/v1/events?after={after}")) as frames:
                    async for frame in frames:
                        retries = pauses(_STREAM_PATIENCE)
                        if frame:
                            event = Event.model_validate_json(frame)
                            after = event.seq
                            yield event
                raise unavailable(self.endpoint.url, "closed the event stream")
            except (httpx2.TransportError, IacpError) as error:
                await self._pause(retries, error)

    async def _pause(self, retries: Iterator[float], error: Exception) -> None:
        """Raises the error, unless another try may mend it."""
        cause = error if isinstance(error, IacpError) else unavailable(self.endpoint.url, "does not answer")
        may_pass = isinstance(cause, HubUnavailable) or (isinstance(cause, Refusal) and cause.status in (429, 503))
        if not may_pass or (pause := next(retries, None)) is None:
            raise cause from None
        await self.sleep(pause)
        # A local hub may come back on another port.
        _, self.endpoint = locate(self.settings)

    @property
    def _http_options(self) -> dict[str, Any]:
        if self.endpoint.url.startswith("https:"):
            return {}
        # A proxy named in the environment cannot reach this machine's loopback, and must not see its tokens.
        # Loading the system's certificates takes 30 ms, so a hub on plain HTTP gets a context that trusts none.
        return {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


class BlockingLink(Link):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._http = httpx2.Client(**self._http_options)

    async def send(self, request: dict[str, Any]) -> httpx2.Response:
        return self._http.request(**request)

    async def frames(self, address: str) -> AsyncGenerator[str]:
        with self._http.sse(address, headers=self.endpoint.headers, timeout=_STREAM_SILENCE) as source:
            if not source.response.is_success:
                source.response.read()
                raise failure(self.endpoint.url, source.response)
            yield ""
            for frame in source:
                yield frame.data

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        self._http.close()


class AsyncLink(Link):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._http = httpx2.AsyncClient(**self._http_options)

    async def send(self, request: dict[str, Any]) -> httpx2.Response:
        return await self._http.request(**request)

    async def frames(self, address: str) -> AsyncGenerator[str]:
        async with self._http.sse(address, headers=self.endpoint.headers, timeout=_STREAM_SILENCE) as source:
            if not source.response.is_success:
                await source.response.aread()
                raise failure(self.endpoint.url, source.response)
            yield ""
            async for frame in source:
                yield frame.data

    async def sleep(self, seconds: float) -> None:
        import asyncio

        await asyncio.sleep(seconds)

    async def close(self) -> None:
        await self._http.aclose()
