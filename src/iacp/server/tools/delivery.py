"""Whether a tool's result reaches its client, and what the hub does in either case.

The MCP server keeps no sessions, so by itself it would hear of no cancellation, and run every call to its end.
"""

import asyncio
import json
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from iacp.handoff import Failure
from iacp.protocol.errors import Refusal
from iacp.protocol.mcp import CANCELLED, IF_UNWRITTEN, IF_WRITTEN, RELAYED
from iacp.protocol.operations import Call
from iacp.server.operations import body_from, problem

T = TypeVar("T")


class Abandoned(Failure):
    def __init__(self) -> None:
        super().__init__("cancelled", "This call was cancelled.", "Go on without it.")


class Delivery:
    """Of one request's result. A tool leaves here the calls that depend on whether that is written."""

    def __init__(self, name: object) -> None:
        self.name = name
        self.abandoned = asyncio.Event()
        self.if_written: list[Call[Any]] = []
        self.if_unwritten: list[Call[Any]] = []

    async def while_wanted(self, waiting: Awaitable[T]) -> T:
        answer, abandoned = asyncio.ensure_future(waiting), asyncio.ensure_future(self.abandoned.wait())
        try:
            # A call that is abandoned already is not even begun.
            if not self.abandoned.is_set():
                await asyncio.wait([answer, abandoned], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise Abandoned
            return answer.result()
        finally:
            answer.cancel()
            abandoned.cancel()


class Deliveries:
    """ASGI middleware. A client abandons a call by hanging up or, before MCP 2026-07-28, with a notification."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open: set[Delivery] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        try:
            body = await body_from(receive)
        except Refusal as refusal:
            return await problem(refusal)(scope, receive, send)
        except ClientDisconnect:
            return None
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        request = Request(scope, receive)
        # Each client numbers its own requests, and can cancel no other's.
        client = request.state.caller.token.digest, request.state.caller.id
        match _parsed(body):
            case {"method": "tools/call", "id": id}:
                return await self._call_tool(request, Delivery((client, id)), receive_again, send)
            case {"method": method, "params": {"requestId": id}} if method == CANCELLED:
                for delivery in (each for each in self._open if each.name == (client, id)):
                    delivery.abandoned.set()
        return await self._app(scope, receive_again, send)

    async def _call_tool(self, request: Request, delivery: Delivery, receive: Receive, send: Send) -> None:
        parts: asyncio.Queue[Message] = asyncio.Queue()
        request.state.delivery = delivery
        hang_up = asyncio.ensure_future(request.receive())
        hang_up.add_done_callback(lambda _: delivery.abandoned.set())
        self._open.add(delivery)
        try:
            await self._app(request.scope, receive, parts.put)
        finally:
            self._open.remove(delivery)
            hang_up.cancel()
        start, *rest = (parts.get_nowait() for _ in range(parts.qsize()))
        due = delivery.if_unwritten if delivery.abandoned.is_set() else delivery.if_written
        if RELAYED in request.query_params and start["status"] == 200 and not delivery.abandoned.is_set():
            # The relay has yet to write it, so it is the one to know.
            both = {IF_WRITTEN: _listed(delivery.if_written), IF_UNWRITTEN: _listed(delivery.if_unwritten)}
            reply = json.loads(b"".join(part["body"] for part in rest))
            return await JSONResponse(reply | both)(request.scope, receive, send)
        for part in (start, *rest):
            await send(part)
        for call in due:
            with suppress(Refusal):  # Then the mail is shown again, or the lease runs out.
                await request.state.hub.call(request.state.caller, call)
        return None


def _parsed(body: bytes) -> object:
    """What is no JSON is for the MCP server to refuse."""
    with suppress(ValueError, RecursionError):
        return json.loads(body)
    return None


def _listed(calls: list[Call[Any]]) -> list[tuple[str, object]]:
    return [(call.operation.name, call.command.model_dump(mode="json", exclude_defaults=True)) for call in calls]
