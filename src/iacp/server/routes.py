"""The HTTP API: one route for all operations, the event stream, metrics and health."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import aclosing, suppress
from difflib import get_close_matches
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Send

from iacp import __version__
from iacp.hub.hub import Hub
from iacp.hub.jobs import check_permitted
from iacp.local import tracing
from iacp.protocol import limits
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.protocol.operations import OPERATIONS
from iacp.rules.world import Caller

T = TypeVar("T")

LONGEST_KEY = 255


async def authenticate(request: Request) -> Caller:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    secret = secret.strip() if scheme.lower() == "bearer" else ""
    return await _hub(request).access.authenticate(
        secret, request.headers.get("iacp-agent"), request.headers.get("iacp-as")
    )


async def operate(request: Request) -> Response:
    caller = await authenticate(request)
    name = request.path_params["operation"]
    if name not in OPERATIONS:
        near = "".join(f"Did you mean {each}? " for each in get_close_matches(name[:100], OPERATIONS, 1))
        raise not_found(f"operation {name[:100]!r}", f"{near}/openapi.json lists them all.")
    check_permitted(caller, OPERATIONS[name])
    key = request.headers.get("idempotency-key")
    if key is not None and not (0 < len(key) <= LONGEST_KEY and key.isprintable()):
        raise invalid("Idempotency-Key", f"it has 1 to {LONGEST_KEY} printable characters")
    call = OPERATIONS[name].parse(await body_of(request))
    with tracing.serving(name, request.headers, caller.id):
        answering = _hub(request).call(caller, call, key)
        answer = await (_while_connected(request, answering) if getattr(call.command, "wait", 0) else answering)
    return Response(answer.model_dump_json(), media_type="application/json")


async def events(request: Request) -> Response:
    caller = await authenticate(request)
    # On a reconnection the header is newer than the address.
    after = request.headers.get("last-event-id") or request.query_params.get("after")
    if after is not None and not (after.isdecimal() and len(after) < 19):
        raise invalid("after", "it is an event's number")
    runs = _hub(request).follow(caller, None if after is None else int(after))
    # Taken here, so that an expired cursor is a 410 and not a stream that ends.
    first: list[tuple[int, str]] = await anext(runs, [])

    async def stream() -> AsyncIterator[str]:
        async with aclosing(runs):
            yield _frames(first)
            with suppress(Refusal):
                async for run in runs:
                    yield _frames(run)

    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    response = _Stream(stream(), media_type="text/event-stream", headers=headers)
    response.hub, response.caller = _hub(request), caller
    return response


class _Stream(StreamingResponse):
    """A watcher that takes nothing for a while is dropped. It can resume from its last number."""

    hub: Hub
    caller: Caller

    async def stream_response(self, send: Send) -> None:
        patience = self.hub.config.recent().limits.slow_watcher
        try:
            await super().stream_response(lambda message: asyncio.wait_for(send(message), patience))
        except TimeoutError:
            self.hub.note_slow_watcher(self.caller)


async def metrics(request: Request) -> Response:
    return Response(await _hub(request).metrics(await authenticate(request)), media_type="text/plain; version=0.0.4")


async def health(request: Request) -> Response:
    await _hub(request).check_health()
    return JSONResponse({"status": "ok", "version": __version__})


def _hub(request: Request) -> Hub:
    hub: Hub = request.app.state.hub
    return hub


def _frames(run: list[tuple[int, str]]) -> str:
    return "".join(f"id: {seq}\ndata: {event}\n\n" for seq, event in run) or ":\n\n"


async def body_of(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.BODY_BYTES:
            raise Refusal("body_too_large", f"A request's body is at most {limits.BODY_BYTES} bytes.", "Send less.")
    return bytes(body)


async def _while_connected(request: Request, waiting: Awaitable[T]) -> T:
    """Stop waiting for a client that has hung up."""
    answer, hang_up = asyncio.ensure_future(waiting), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, hang_up], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise ClientDisconnect
        return answer.result()
    finally:
        answer.cancel()
        hang_up.cancel()
