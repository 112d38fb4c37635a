"""The ASGI application: every endpoint of one hub."""

from collections.abc import Iterable

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from iacp.hub.hub import Hub
from iacp.protocol.errors import Refusal, not_found
from iacp.server import console, openapi, routes
from iacp.server.guard import HostGuard
from iacp.server.lazy import LazyEndpoint, serving_all
from iacp.server.operations import OperationsEndpoint
from iacp.server.problems import problem

_PEOPLES_PATHS = ("/app/mcp", "/.well-known/{path:path}", "/register", "/authorize", "/consent", "/token", "/revoke")


def create_app(hub: Hub, host_names: Iterable[str], public_url: str) -> ASGIApp:
    agents = LazyEndpoint("iacp.server.mcp")
    people = LazyEndpoint("iacp.server.people.endpoint", hub, public_url)
    app = Starlette(
        routes=[
            Route("/v1/events", routes.events),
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
