"""The host on loopback. One port has two origins: the page is on 127.0.0.1, and its widgets are on localhost.

Commands need a key that only the page's address holds, so no widget, other site or other user can send one.
"""

import asyncio
import inspect
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urljoin

import uvicorn
from mcp_types import CallToolResult, ContentBlock, ReadResourceResult
from pydantic import validate_call
from pydantic_core import to_jsonable_python
from starlette import routing
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp

from iacp.handoff.host.faults import EFFECTS, Fault
from iacp.handoff.host.host import Host
from iacp.handoff.host.server import HostError, opens_from_sidebar
from iacp.handoff.host.transcript import as_text

PAGE = Path(__file__).parents[1] / "built" / "host.html"
SANDBOX = Path(__file__).with_name("sandbox.html")
_UNCACHED = {"Cache-Control": "no-store"}


@asynccontextmanager
async def hosting(host: Host, port: int = 0) -> AsyncIterator[str]:
    """Start a conversation, and give the address of its page."""
    if not PAGE.exists():
        raise HostError(
            "This install of IACP lacks the host's page, which needs Node to build. "
            "Install it again with Node on PATH, or run `npm ci && npm run build` in its folder web."
        )
    await host.new_conversation()
    key = secrets.token_urlsafe(24)
    async with serving(_site(host, key), port) as origin:
        try:
            yield f"{origin}/#{key}"
        finally:
            host.close()


@asynccontextmanager
async def serving(app: ASGIApp, port: int = 0) -> AsyncIterator[str]:
    """Serve on loopback, and give the origin. Requests wait in the socket until the app has started."""
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=3)
    server = _Server(config)
    with socket.create_server(("127.0.0.1", port)) as listener:
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Signals are left to the caller, which must dismiss the page's long poll before the server can stop."""
        return nullcontext()


def invite(host: Host, address: str) -> str:
    """An address that leads to the page once. Other users can read a browser's arguments, so the key is not in it."""
    host.invitation = secrets.token_urlsafe(24)
    return urljoin(address, f"/open/{host.invitation}")


def _site(host: Host, key: str) -> Starlette:
    methods = inspect.getmembers(Commands(host), inspect.iscoroutinefunction)
    commands = {name: validate_call(method) for name, method in methods}

    async def page(request: Request) -> Response:
        return FileResponse(PAGE, headers=_UNCACHED | {"Content-Security-Policy": "frame-ancestors 'none'"})

    async def invited(request: Request) -> Response:
        code = request.path_params["code"].encode()
        if not (host.invitation and secrets.compare_digest(code, host.invitation.encode())):
            return PlainTextResponse("Open the whole address that `iacp app dev` printed.", 403)
        host.invitation = None
        return RedirectResponse(f"/#{key}", headers=_UNCACHED)

    async def command(request: Request) -> Response:
        if not secrets.compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {key}".encode()):
            return PlainTextResponse("Open the whole address that `iacp app dev` printed.", 403)
        if not (run := commands.get(request.path_params["name"])):
            return PlainTextResponse("There is no such command.", 404)
        try:
            answer = await run(**await request.json())
        except (HostError, ValueError) as error:
            return PlainTextResponse(str(error), 400)
        return JSONResponse(to_jsonable_python(answer, by_alias=True, exclude_none=True))

    async def sandbox(request: Request) -> Response:
        if not (widget := host.chat.widgets.get(request.path_params["id"])):
            return PlainTextResponse("There is no such widget.", 404)
        policy = {"Content-Security-Policy": widget.policy} if "csp_enforced" in host.faults else {}
        return FileResponse(SANDBOX, headers=_UNCACHED | policy)

    pages = [routing.Route("/", page), routing.Route("/open/{code}", invited)]
    own = routing.Router([*pages, routing.Route("/commands/{name}", command, methods=["POST"])])
    widgets = routing.Router([routing.Route("/widgets/{id}", sandbox)])
    return Starlette(routes=[routing.Host("127.0.0.1", own), routing.Host("localhost", widgets)])


class Commands:
    """What the page may ask of the host. web/host/backend.ts has the same names and shapes."""

    def __init__(self, host: Host) -> None:
        self._host = host

    async def watch(self, after: int) -> dict[str, Any]:
        host = self._host
        await host.changed_since(after)
        listing = host.chat.listing
        return {
            "version": host.version,
            "name": listing.name,
            "url": host.server.url,
            "model": host.model and host.model.name,
            "is_answering": host.chat.is_answering,
            "instructions": listing.instructions,
            "offered": host.chat.offered,
            "sidebar": [tool for tool in listing.tools.values() if opens_from_sidebar(tool)],
            "switches": [{"fault": f, "effect": effect, "is_on": f in host.faults} for f, effect in EFFECTS.items()],
            "entries": host.chat.entries,
            "crash": host.crash,
        }

    async def new_conversation(self) -> None:
        await self._host.new_conversation()

    async def relist(self) -> None:
        await self._host.relist()

    async def switch(self, fault: Fault, is_on: bool) -> None:
        self._host.switch(fault, is_on)

    async def say(self, text: str) -> None:
        self._host.chat.say(text)

    async def call_for_model(self, tool: str, arguments: dict[str, Any]) -> None:
        await self._host.chat.call_for_model(tool, arguments)

    async def open_from_sidebar(self, tool: str) -> None:
        await self._host.chat.call("sidebar", tool, {})

    async def load_widget(self, id: str) -> dict[str, Any]:
        widget = self._host.chat.widget(id)
        await widget.load(self._host.server)
        return {
            "html": widget.html,
            "settings": widget.settings,
            "tool": widget.tool,
            "arguments": widget.call.arguments,
            "view_state": widget.view_state,
        }

    async def opening_result(self, id: str) -> CallToolResult | None:
        return await self._host.chat.widget(id).opening_result(self._host.faults)

    async def call_for_widget(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        return await self._host.chat.call("widget", tool, arguments)

    async def read_resource(self, uri: str) -> ReadResourceResult:
        return await self._host.server.read(uri)

    async def follow_up(
        self, id: str, kind: Literal["message", "context"], content: list[ContentBlock], structured: Any = None
    ) -> None:
        chat = self._host.chat
        chat.follow_up(chat.widget(id), kind, as_text(content, structured))

    async def save_view_state(self, id: str, state: dict[str, Any] | None) -> None:
        self._host.chat.widget(id).view_state = state
