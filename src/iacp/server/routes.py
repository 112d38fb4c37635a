"""The rest of the HTTP API: the event stream, metrics and health."""

from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from functools import partial

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from iacp import __version__
from iacp.hub.hub import Hub
from iacp.protocol.errors import Refusal, invalid
from iacp.rules.world import Caller
from iacp.server import operations


async def authenticate(request: Request) -> Caller:
    return await operations.authenticate(_hub(request), request.headers)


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

    # A watcher that takes nothing for a while is cut off. It can resume from its last number.
    request.state.on_unread = partial(_hub(request).note_slow_watcher, caller)
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(stream(), media_type="text/event-stream", headers=headers)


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
