"""The ASGI application: every endpoint of one hub."""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from iacp.hub.hub import Hub
from iacp.protocol.errors import Refusal, not_found
from iacp.server import console, logs, openapi, routes
from iacp.server.guard import HostGuard
from iacp.server.operations import OperationsEndpoint, problem
from iacp.server.webhooks import endpoint as webhooks

_PEOPLES_PATHS = ("/app/mcp", "/.well-known/{path:path}", "/register", "/authorize", "/consent", "/token", "/revoke")
# MCP endpoints load when asked, or else after this many seconds, so that a hub's first callers have it to themselves.
UNASKED_AFTER = 10

# Two threads that import one package can deadlock.
_importing = asyncio.Lock()


def create_app(hub: Hub, host_names: Iterable[str], public_url: str) -> ASGIApp:
    agents = LazyEndpoint("iacp.server.mcp")
    people = LazyEndpoint("iacp.server.people.endpoint", hub, public_url)
    app = Starlette(
        routes=[
            Route("/v1/events", routes.events),
            webhooks.ROUTE,
            Route("/mcp", _Authenticated(agents)),
            *(Route(path, people) for path in _PEOPLES_PATHS),
            *console.ROUTES,
            Route("/metrics", routes.metrics),
            Route("/healthz", routes.health),
            Route("/openapi.json", lambda _: JSONResponse(openapi.document())),
        ],
        exception_handlers=dict.fromkeys((Refusal, HTTPException, ClientDisconnect), _refuse),
        lifespan=lambda _: serving_all(agents, people),
    )
    app.state.hub = hub
    return HostGuard(OperationsEndpoint(app, hub), host_names, public_url)


class _Authenticated:
    def __init__(self, endpoint: ASGIApp) -> None:
        self._endpoint = endpoint

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.caller = await routes.authenticate(request)
        request.state.hub = request.app.state.hub
        await self._endpoint(scope, receive, send)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return problem(error)
    if request.url.path.startswith("/v1/") or (isinstance(error, HTTPException) and error.status_code == 405):
        return problem(Refusal("wrong_method", f"{request.method} is not served here.", "POST an operation."))
    return problem(not_found("such route", "/openapi.json lists them all."))


class LazyEndpoint:
    """What that module's `create_app` makes of these arguments, loaded late since FastMCP takes seconds."""

    def __init__(self, module: str, *arguments: object) -> None:
        self._requested = asyncio.Event()
        self._module = module
        self._arguments = arguments
        self._app: asyncio.Future[Starlette] = asyncio.get_running_loop().create_future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._requested.set()
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    async def serve(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._requested.wait(), UNASKED_AFTER)
        try:
            async with _importing:
                app = await asyncio.to_thread(
                    lambda: importlib.import_module(self._module).create_app(*self._arguments)
                )
        except Exception as error:
            self._app.set_exception(error)
            return
        logs.take_over("fastmcp")
        async with app.router.lifespan_context(app):
            # Without this, each full collection walks all of FastMCP and stalls the hub for 150 ms.
            gc.freeze()
            self._app.set_result(app)
            await asyncio.Future()


@asynccontextmanager
async def serving_all(*endpoints: LazyEndpoint) -> AsyncIterator[None]:
    serving = [asyncio.create_task(each.serve()) for each in endpoints]
    yield
    for task in serving:
        task.cancel()
    await asyncio.wait(serving)
