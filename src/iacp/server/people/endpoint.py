"""The app and its sign-in, as one ASGI application."""

from functools import partial

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from iacp.hub.hub import Hub
from iacp.hub.throttle import Throttle
from iacp.protocol import limits
from iacp.protocol.errors import Refusal
from iacp.protocol.origins import is_safe_for_sign_in
from iacp.server.people import tools
from iacp.server.people.consent import consent
from iacp.server.people.keyvalue import HubStore
from iacp.server.people.oauth import PATH, PersonsToken, SignIns
from iacp.server.problems import problem


def create_app(hub: Hub, public_url: str) -> Starlette:
    auth = SignIns(hub, public_url) if is_safe_for_sign_in(public_url) else PersonsToken(hub)
    try:
        app = tools.create_app(auth, HubStore(hub), public_url).http_app(
            PATH,
            # The hub checks Host and Origin itself.
            host_origin_protection=False,
            max_request_body_size=limits.BODY_BYTES,
            middleware=[Middleware(_Entrance, hub=hub)],
        )
    except FileNotFoundError:
        unbuilt = Refusal("not_built", "This hub was installed without its widgets.", "Install it again, with Node.")
        return Starlette(routes=[Route("/{path:path}", problem(unbuilt))])
    if isinstance(auth, SignIns):
        app.add_route("/consent", partial(consent, auth), methods=["GET", "POST"])
    return app


class _Entrance:
    def __init__(self, app: ASGIApp, hub: Hub) -> None:
        self._app = app
        self._hub = hub
        self._strangers = Throttle("requests to sign in", per_minute=60)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope.setdefault("state", {})["hub"] = self._hub
        # Anyone may call these two, and each call stores something.
        if scope.get("path") in ("/register", "/authorize"):
            try:
                self._strangers.count()
            except Refusal as refusal:
                return await problem(refusal)(scope, receive, send)
        return await self._app(scope, receive, send)
