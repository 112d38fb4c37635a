"""The way to a hub: calls that are retried, and an event stream that resumes.

The SDK's logic is written once, as coroutines over a `Link`. A `BlockingLink` never suspends them, so
`finish` can run them for synchronous callers with no event loop. To spare them its import,
asyncio is imported only where it is used.
"""

import copy
import math
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

import httpx2
from pydantic import ValidationError

from iacp.local import tracing
from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.answers import is_pending
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.identity import parse_member
from iacp.protocol.records import Event, Record
from iacp.sdk.endpoint import Settings, locate
from iacp.sdk.errors import HubUnavailable, unavailable
from iacp.sdk.pools import Pools

A = TypeVar("A", bound=Record)

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0
T = TypeVar("T")

# The hub sends a sign of life every 15 seconds.
_STREAM_SILENCE = 45.0
_STREAM_PATIENCE = 120.0


def _failure(url: str, response: httpx2.Response) -> IacpError:
    try:
        facts = dict(response.json())
        code, detail, next_step = (facts.pop(name) for name in ("code", "detail", "next_step"))
    except (ValueError, KeyError, TypeError):
        return unavailable(url, f"answered HTTP {response.status_code}")
    if code == "not_found" and detail.startswith("There is no operation"):
        next_step = "The hub is older than this program. Upgrade it; for a local one, run `iacp stop`."
    facts.pop("title", None)
    facts.pop("status", None)
    refusal = Refusal(code, detail, next_step, **facts)
    refusal.status = response.status_code  # A later hub may have codes that are not in our table.
    return refusal


def _pauses(patience: float) -> Iterator[float]:
    """How long to sleep before each retry. The first pause starts the clock."""
    until = time.monotonic() + patience
    pause = _FIRST_PAUSE
    while time.monotonic() + pause <= until:
        yield pause
        pause = min(2 * pause, _LONGEST_PAUSE)


def new_key() -> str:
    # The hub appends such keys to its index, where random ones would be scattered through it.
    return f"{time.time_ns():016x}{os.urandom(8).hex()}"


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
    async def send(self, request: dict[str, Any], lingers: bool) -> httpx2.Response: ...

    @abstractmethod
    def frames(self, address: str) -> AsyncGenerator[str]:
        """The data of each server-sent event, after an empty one that says the stream is open."""

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    async def call(self, call: ops.Call[A], /, idempotency_key: str | None = None, acting_as: str | None = None) -> A:
        headers = {} if call.operation.reads else {"Idempotency-Key": idempotency_key or new_key()}
        if acting_as is not None:
            headers["IACP-As"] = parse_member(acting_as)
        if self.endpoint.is_read_only and not (call.operation.reads and "viewer" in call.operation.roles):
            detail = "This runs inside a coding client, and cannot tell which agent it would act as."
            raise IacpError("unknown_agent", detail, "Use the iacp tools instead, or set IACP_AGENT.")
        # A long wait goes in equal parts. They are one request under one key, so the hub acts on it once.
        wait = getattr(call.command, "wait", 0)
        parts = math.ceil(wait / limits.LONGEST_SILENCE) or 1
        part = replace(call, command=call.command.model_copy(update={"wait": wait / parts})) if wait else call
        with tracing.calling(call.operation.name, headers):
            for _ in range(parts):
                due = time.monotonic() + 0.99 * wait / parts
                # Only a hub that is closing says "nothing yet" before it is due.
                if not is_pending(answer := await self._retried(part, headers)) or time.monotonic() < due:
                    break
        return answer

    def impatient(self) -> Self:
        """The same connections, with one try for each call."""
        link = copy.copy(self)
        link.settings = replace(self.settings, patience=0)
        return link

    async def clean_up(self, steps: Callable[["Link"], Awaitable[object]]) -> None:
        """Takes steps that may be repeated, as far as the hub allows. If that is cut short, a thread takes them.

        The caller may be cancelled at every await, or have closed its client. A process waits for the thread to end.
        """

        async def again() -> None:
            link = BlockingLink(self.settings)
            with suppress(IacpError):
                await steps(link)
            await link.close()

        try:
            with suppress(IacpError):
                await steps(self)
        except BaseException:
            threading.Thread(target=lambda: finish(again()), name="iacp-clean-up", daemon=False).start()
            raise

    async def _retried(self, call: ops.Call[A], headers: dict[str, str]) -> A:
        # An older hub refuses a field that it does not know, so only what was asked for is sent.
        body = call.command.model_dump_json(exclude_defaults=True)
        wait = getattr(call.command, "wait", 0)
        retries = _pauses(self.settings.patience)
        while True:
            try:
                content = await self.post(f"/v1/{call.operation.name}", headers, body, wait)
                return call.operation.answer.model_validate_json(content)
            except ValidationError:
                await self._pause(retries, unavailable(self.endpoint.url, "gave an answer that is not IACP's"))
            except (httpx2.TransportError, httpx2.InvalidURL, IacpError) as error:
                await self._pause(retries, error)

    async def post(self, path: str, headers: dict[str, str], body: str, wait: float) -> bytes:
        """`wait` is for how long the hub may hold its answer back."""
        headers = {**self.endpoint.headers, **headers, "Content-Type": "application/json"}
        request = {"url": self._url(path), "headers": headers, "content": body, "timeout": self.settings.timeout + wait}
        response = await self.send(request, lingers=wait >= 1)
        if not response.is_success:
            raise _failure(self.endpoint.url, response)
        return response.content

    async def events(self, after: int | None) -> AsyncGenerator[Event]:
        after = (await self.call(ops.agents_list(limit=1))).seq if after is None else after
        retries = _pauses(_STREAM_PATIENCE)
        while True:
            process = os.getpid()
            try:
                async with aclosing(self.frames(self._url(f"/v1/events?after={after}"))) as frames:
                    async for frame in frames:
                        retries = _pauses(_STREAM_PATIENCE)
                        if frame:
                            event = Event.model_validate_json(frame)
                            after = event.seq
                            yield event
                        if os.getpid() != process:  # A forked child must not read from its parent's socket.
                            break
                raise unavailable(self.endpoint.url, "closed the event stream")
            except (httpx2.TransportError, IacpError) as error:
                await self._pause(retries, error)

    def _url(self, path: str) -> str:
        if not self.endpoint.url:
            raise unavailable("", "")
        return self.endpoint.url + path

    async def _pause(self, retries: Iterator[float], error: Exception) -> None:
        """Raises the error, unless another try may mend it."""
        cause = error if isinstance(error, IacpError) else unavailable(self.endpoint.url, "does not answer")
        may_pass = isinstance(cause, HubUnavailable) or (isinstance(cause, Refusal) and cause.status in (429, 503))
        if not may_pass or (pause := next(retries, None)) is None:
            raise cause from None
        await self.sleep(pause)
        # A local hub may come back on another port.
        _, self.endpoint = locate(self.settings)


class BlockingLink(Link):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._pools = Pools(httpx2.Client, self.endpoint.url)

    async def send(self, request: dict[str, Any], lingers: bool) -> httpx2.Response:
        return self._pools.get(lingers).post(**request)

    async def frames(self, address: str) -> AsyncGenerator[str]:
        with self._pools.get(lingers=True).sse(
            address, headers=self.endpoint.headers, timeout=_STREAM_SILENCE
        ) as source:
            if not source.response.is_success:
                source.response.read()
                raise _failure(self.endpoint.url, source.response)
            yield ""
            for frame in source:
                yield frame.data

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        for pool in self._pools.opened():
            pool.close()


class AsyncLink(Link):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._pools = Pools(httpx2.AsyncClient, self.endpoint.url)
        self._streams: WeakKeyDictionary[AsyncGenerator[Event], int] = WeakKeyDictionary()

    def events(self, after: int | None) -> AsyncGenerator[Event]:
        stream = super().events(after)
        self._streams[stream] = os.getpid()
        return stream

    async def send(self, request: dict[str, Any], lingers: bool) -> httpx2.Response:
        return await self._pools.get(lingers).post(**request)

    async def frames(self, address: str) -> AsyncGenerator[str]:
        async with self._pools.get(lingers=True).sse(
            address, headers=self.endpoint.headers, timeout=_STREAM_SILENCE
        ) as source:
            if not source.response.is_success:
                await source.response.aread()
                raise _failure(self.endpoint.url, source.response)
            yield ""
            async for frame in source:
                yield frame.data

    async def sleep(self, seconds: float) -> None:
        import asyncio

        await asyncio.sleep(seconds)

    async def close(self) -> None:
        # Left to the loop's end, the generators inside a stream are all closed at once, and print their errors.
        for stream, process in list(self._streams.items()):
            if process == os.getpid():
                with suppress(RuntimeError):  # A task is reading it, and will see the pool close.
                    await stream.aclose()
        for pool in self._pools.opened():
            await pool.aclose()
