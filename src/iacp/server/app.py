"""The ASGI application: every door of one hub."""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from iacp.hub.hub import Hub
from iacp.protocol.errors import Refusal, not_found
from iacp.server import openapi, routes
from iacp.server.guard import HostGuard
from iacp.server.problems import problem


class _McpDoor:
    """FastMCP takes seconds to import, so it loads behind the open API, and early callers wait here."""

    def __init__(self) -> None:
        self._app: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.caller = routes.authenticate(request)
        request.state.hub = request.app.state.hub
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        serving = asyncio.create_task(self._serve())
        yield
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving

    async def _serve(self) -> None:
        try:
            module = await asyncio.to_thread(importlib.import_module, "iacp.server.mcp")
            app = module.create_app()
        except Exception as error:
            self._app.set_exception(error)
            raise
        async with app.lifespan(app):
            # Without this, each full collection walks all of FastMCP and stalls the hub for 150 ms.
            gc.freeze()
            self._app.set_result(app)
            await asyncio.Future()


def create_app(hub: Hub, host_names: Iterable[str]) -> Starlette:
    mcp = _McpDoor()
    app = Starlette(
        routes=[
            Route("/v1/{operation}", routes.operate, methods=["POST"]),
            Route("/v1/events", routes.events),
            Route("/mcp", mcp),
            Route("/healthz", routes.health),
            Route("/openapi.json", lambda _: JSONResponse(openapi.document())),
        ],
        middleware=[Middleware(HostGuard, names=host_names)],
        exception_handlers=dict.fromkeys((Refusal, HTTPException, ClientDisconnect), _refuse),
        lifespan=mcp.lifespan,
    )
    app.state.hub = hub
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return problem(error)
    if isinstance(error, HTTPException) and error.status_code == 405:
        return problem(Refusal("wrong_method", f"{request.method} is not served here.", "POST an operation."))
    return problem(not_found("such route", "/openapi.json lists them all."))
