"""`POST /v1/<operation>`. Nearly every request is one, so it is plain ASGI, ahead of the router."""

import asyncio
from collections.abc import Awaitable, Mapping
from difflib import get_close_matches
from http import HTTPStatus
from typing import TypeVar

from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from iacp.hub.hub import Hub
from iacp.hub.jobs import check_permitted
from iacp.local import tracing
from iacp.protocol import limits
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.protocol.operations import OPERATIONS
from iacp.protocol.records import Record
from iacp.rules.world import Caller

T = TypeVar("T")

LONGEST_KEY = 255
WEBHOOKS = "/v1/webhooks/"


class OperationsEndpoint:
    def __init__(self, others: ASGIApp, hub: Hub) -> None:
        self._others = others
        self._hub = hub

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not scope["path"].startswith("/v1/") or scope["path"].startswith(WEBHOOKS):
            return await self._others(scope, receive, send)
        try:
            answer = await self._answer(scope["path"][4:], headers_of(scope), receive)
        except Refusal as refusal:
            return await problem(refusal)(scope, receive, send)
        except ClientDisconnect:
            return None
        body = answer.__pydantic_serializer__.to_json(answer)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        return await send({"type": "http.response.body", "body": body})

    async def _answer(self, name: str, headers: dict[str, str], receive: Receive) -> Record:
        caller = await authenticate(self._hub, headers)
        if name not in OPERATIONS:
            near = "".join(f"Did you mean {each}? " for each in get_close_matches(name[:100], OPERATIONS, 1))
            raise not_found(f"operation {name[:100]!r}", f"{near}/openapi.json lists them all.")
        check_permitted(caller, OPERATIONS[name])
        key = headers.get("idempotency-key")
        if key is not None and not (0 < len(key) <= LONGEST_KEY and key.isprintable()):
            raise invalid("Idempotency-Key", f"it has 1 to {LONGEST_KEY} printable characters")
        call = OPERATIONS[name].parse(await body_from(receive))
        with tracing.serving(name, headers, caller.id):
            answering: Awaitable[Record] = self._hub.call(caller, call, key)
            return await (_while_connected(receive, answering) if call.waits else answering)


def headers_of(scope: Scope) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


async def authenticate(hub: Hub, headers: Mapping[str, str]) -> Caller:
    return await hub.access.authenticate(bearer_token(headers), headers.get("iacp-agent"), headers.get("iacp-as"))


def bearer_token(headers: Mapping[str, str]) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


async def body_from(receive: Receive, limit: int = limits.BODY_BYTES) -> bytes:
    body = b""
    while (message := await receive())["type"] == "http.request":
        body += bytes(message.get("body", b""))
        if len(body) > limit:
            raise Refusal("body_too_large", f"A request's body is at most {limit} bytes.", "Send less.")
        if not message.get("more_body"):
            return body
    raise ClientDisconnect


async def _while_connected(receive: Receive, waiting: Awaitable[T]) -> T:
    """Stop waiting for a client that has hung up."""
    answer, hang_up = asyncio.ensure_future(waiting), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([answer, hang_up], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise ClientDisconnect
        return answer.result()
    finally:
        answer.cancel()
        hang_up.cancel()


def problem(refusal: Refusal) -> Response:
    """As `application/problem+json`."""
    body = {
        "title": HTTPStatus(refusal.status).phrase,
        "status": refusal.status,
        "code": refusal.code,
        "detail": refusal.detail,
        "next_step": refusal.next_step,
        **refusal.facts,
    }
    headers = {"WWW-Authenticate": "Bearer"} if refusal.code == "unauthorized" else None
    if "retry_after" in refusal.facts:
        headers = {"Retry-After": str(refusal.facts["retry_after"])}
    return JSONResponse(body, refusal.status, headers, media_type="application/problem+json")
